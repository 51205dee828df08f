"""The record of changes, and undoing them."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from common.errors import InputError
from knowledge_base import schema
from knowledge_base.journal import apply_flips, flipped, open_change
from knowledge_base.point import Point
from knowledge_base.records import grouped, load_records
from knowledge_base.report import Action, Outcome, outcome_of
from knowledge_base.store import Store

_c, _flips, _points = schema.changes.c, schema.flips.c, schema.points.c


@dataclass(frozen=True, slots=True)
class Change:
    number: int
    time: datetime
    author: str
    summary: str
    undoes: int | None
    undone: bool

    def line(self) -> str:
        parts = (
            f"#{self.number}",
            f"{self.time:%Y-%m-%d %H:%M}",
            self.author,
            self.summary,
            "（已撤销）" * self.undone,
        )
        return " ".join(filter(None, parts))


def list_changes(store: Store, point_id: str = "", offset: int = 0, limit: int = 50) -> list[Change]:
    """Newest first: all changes, or those to one point."""
    query = sa.select(schema.changes).order_by(_c.number.desc()).offset(offset).limit(limit)
    if point_id:
        query = query.where(
            _c.number.in_(_changes_to(sa.select(_points.number).where(_points.id == point_id)))
        )
    with store.database.reading() as connection:
        return _changes(connection, query)


def change_details(store: Store, number: int) -> list[Outcome]:
    """What a change did to each point."""
    with store.database.reading() as connection:
        _change(connection, number)
        old, new = (load_records(connection, flipped(schema.points, number, live)) for live in (False, True))
    # A coming edition also stores the old texts again, with an earlier last day. Those are not the news.
    latest = max((record.valid_from for record in [*old, *new]), default=schema.ALWAYS)
    before, after = ({r.point.id: r.point for r in rs if r.valid_until > latest} for rs in (old, new))
    outcomes = [_outcome(before.get(point.id), point) for point in after.values()]
    return outcomes + [Outcome(Action.WITHDRAWN, point) for point in before.values() if point.id not in after]


def undo(store: Store, number: int | None = None, author: str = "") -> Change:
    """Reverse a change, by default the last that still stands. Undoing an undo brings the change back."""
    with store.database.writing() as connection:
        standing = sa.select(sa.func.max(_c.number)).where(~_c.undone, _c.undoes.is_(None))
        number = connection.scalar(standing) if number is None else number
        if number is None:
            raise InputError("没有可以撤销的改动。")
        target = _change(connection, number)
        if target.undone:
            raise InputError(f"改动 #{number} 已经撤销过了。用 railqa history 可以查看现状。")
        _refuse_if_overtaken(connection, number)
        change = open_change(connection, f"撤销 #{number}", author, undoes=number)
        reverse = sa.select(sa.literal(change), _flips.target, _flips.number, ~_flips.live).where(
            _flips.change == number
        )
        connection.execute(schema.flips.insert().from_select(list(_flips), reverse))
        for table in (schema.points, schema.pairs):
            apply_flips(connection, table, change)
        _mark(connection, target)
        return target


def _outcome(before: Point | None, after: Point) -> Outcome:
    if (
        before
        and before.edition != after.edition
        and (before.clause, before.text) == (after.clause, after.text)
    ):
        return Outcome(Action.UNCHANGED, after, before)
    return outcome_of(before, after)


def _changes(connection: sa.Connection, query: sa.Executable) -> list[Change]:
    return [Change(row[0], datetime.fromisoformat(row[1]), *row[2:]) for row in connection.execute(query)]


def _change(connection: sa.Connection, number: int) -> Change:
    found = (
        _changes(connection, sa.select(schema.changes).where(_c.number == number))
        if 0 < number < 2**31
        else []
    )
    if not found:
        raise InputError(f"没有编号为 {number} 的改动。用 railqa history 可以查看编号。")
    return found[0]


def _changes_to(rows: sa.SelectBase) -> sa.SelectBase:
    return sa.select(_flips.change).where(_flips.target == schema.points.name, _flips.number.in_(rows))


def _refuse_if_overtaken(connection: sa.Connection, number: int) -> None:
    """Later work on the same points would be lost, so they must still be as this change left them."""
    touched = sa.select(_points.id).where(
        flipped(schema.points, number, True) | flipped(schema.points, number, False)
    )
    rows = sa.select(_points.number).where(_points.id.in_(touched))
    later = sa.select(_flips.number, _flips.change).where(
        _flips.change > number, _flips.target == schema.points.name, _flips.number.in_(rows)
    )
    flips = grouped((row, change) for row, change in connection.execute(later.order_by(_flips.change)))
    # A row that was flipped an even number of times is back where it was.
    if blocking := {changes[-1] for changes in flips.values() if len(changes) % 2}:
        raise InputError(
            f"改动 #{number} 涉及的知识点后来又被改动 #{max(blocking)} 改过。请先撤销后来的改动。"
        )


def _mark(connection: sa.Connection, change: Change, undone: bool = True) -> None:
    connection.execute(schema.changes.update().where(_c.number == change.number).values(undone=undone))
    if change.undoes is not None:
        _mark(connection, _change(connection, change.undoes), not undone)
