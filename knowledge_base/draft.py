"""The points as they will be after a change, worked out in memory and then written in one step."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.clauses import clause_key
from knowledge_base.database import today
from knowledge_base.journal import write_change
from knowledge_base.point import Point
from knowledge_base.records import Record, grouped, load_records, unexpired


class Draft:
    """Starts from the points that apply today, or the first day of a coming edition."""

    def __init__(self, connection: sa.Connection, effective: str = schema.ALWAYS) -> None:
        self._connection = connection
        self._effective = effective
        self._day = max(effective, today())
        records = load_records(connection, unexpired())
        self._stored = {record.point.id: record for record in records if record.applies_on(self._day)}
        self._later = [record for record in records if record.valid_from > self._day]
        self._ids = {record.point.id for record in records}
        self._end = max((record.position for record in records), default=0.0)
        self._id_starts = {
            r.point.id: r.valid_from for r in sorted(self._later, key=lambda r: r.valid_from)[::-1]
        }
        self.records = dict(self._stored)

    def documents(self) -> dict[str, list[Record]]:
        ordered = sorted(self.records.values(), key=lambda record: record.position)
        return grouped((record.point.document, record) for record in ordered)

    def next_edition_day(self, document: str) -> str:
        return min(
            (r.valid_from for r in self._later if r.point.document == document), default=schema.FOREVER
        )

    def reserve(self, ids: Sequence[str]) -> None:
        self._ids.update(ids)

    def new_id(self, point: Point) -> str:
        """An id that depends on the point alone, so that every home gives a clause the same one."""
        key = clause_key(point.clause) or _digest(f"{point.section}\n{point.title}\n{point.text}", 8)
        wanted = f"{_digest(point.document, 6)}-{key}"
        point_id = wanted if wanted not in self._ids else f"{wanted}_{_digest(point.section + point.text, 6)}"
        while point_id in self._ids:
            point_id += "_"
        self._ids.add(point_id)
        return point_id

    def put(self, points: Sequence[Point], stored: Sequence[Record]) -> None:
        """Put points of one document. New ones go after the known point that precedes them in `points`."""
        positions = [record.position for record in stored]
        following = dict(pairwise(positions))
        last: float | None = None
        run: list[Point] = []
        for point in points:
            old = self.records.get(point.id)
            if old is None:
                run.append(point)
                continue
            if last is None:
                earlier = (position for position in positions if position < old.position)
                self._insert(run, max(earlier, default=old.position - 1), old.position)
            else:
                self._insert(run, last, following.get(last))
            if point != old.point:
                self.records[point.id] = replace(old, point=point)
            last, run = old.position, []
        self._insert(run, last, following.get(last) if last is not None else None)

    def put_edition(self, points: Sequence[Point], stored: Sequence[Record]) -> None:
        """Replace a whole document."""
        start = stored[0].position if stored else self._end + 1
        until = self.next_edition_day(points[0].document)
        for record in stored:
            del self.records[record.point.id]
        for index, point in enumerate(points):
            self.records[point.id] = Record(
                point, start + index, self._effective, min(until, self._until(point))
            )
        self._end = max(self._end, start + len(points))

    def write(self, summary: str, author: str) -> int | None:
        def same(first: Record | None, second: Record | None) -> bool:
            return first is second or bool(first and second and first.values() == second.values())

        gone = [record for id, record in self._stored.items() if not same(record, self.records.get(id))]
        come = [record for id, record in self.records.items() if not same(record, self._stored.get(id))]
        if self._day > today():
            # What a coming edition replaces stays in force until its day.
            come += [
                replace(record, valid_until=self._day) for record in gone if record.valid_from < self._day
            ]
        add, retire = [record.values() for record in come], [record.number for record in gone]
        return write_change(self._connection, schema.points, summary, add=add, retire=retire, author=author)

    def _insert(self, points: Sequence[Point], after: float | None, before: float | None) -> None:
        if after is None or before is None:
            after, before = self._end, self._end + len(points) + 1
            self._end += len(points)
        step = (before - after) / (len(points) + 1)
        for index, point in enumerate(points, 1):
            self.records[point.id] = Record(point, after + step * index, valid_until=self._until(point))

    def _until(self, point: Point) -> str:
        """Two states of one point never apply on the same day."""
        return self._id_starts.get(point.id, schema.FOREVER)


def _digest(text: str, length: int) -> str:
    # The leading letter keeps Excel from reading an id such as 12e345 as a number.
    return "k" + hashlib.sha256(text.encode()).hexdigest()[: length - 1]
