"""Points as the database holds them: with a place in their document and the days on which they apply."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import today
from knowledge_base.point import Point

_c = schema.points.c
_POINT_COLUMNS = (
    _c.id,
    _c.text,
    _c.document,
    _c.section,
    _c.clause,
    _c.title,
    _c.questions,
    _c.edition,
    _c.page,
)
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Record:
    point: Point
    position: float
    valid_from: str = schema.ALWAYS
    valid_until: str = schema.FOREVER
    number: int = 0

    def applies_on(self, day: str) -> bool:
        return self.valid_from <= day < self.valid_until

    def values(self) -> dict[str, Any]:
        values = {column.name: getattr(self.point, column.name) for column in _POINT_COLUMNS}
        return values | {
            "questions": "\n".join(self.point.questions),
            "position": self.position,
            "valid_from": self.valid_from,
            "valid_until": self.valid_until,
        }


def unexpired() -> sa.ColumnElement[bool]:
    """In force today, or waiting for its day."""
    return _c.live & (_c.valid_until > today())


def in_force() -> sa.ColumnElement[bool]:
    return unexpired() & (_c.valid_from <= today())


def load_records(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Record]:
    query = sa.select(*_POINT_COLUMNS, _c.position, _c.valid_from, _c.valid_until, _c.number)
    rows = connection.execute(query.where(*conditions).order_by(_c.position, _c.number))
    return [Record(_point(*row[:9]), *row[9:]) for row in rows]


def load_points(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Point]:
    """The points in force that meet the conditions, document by document, each in its own order."""
    query = sa.select(*_POINT_COLUMNS).where(in_force(), *conditions).order_by(_c.position, _c.number)
    points = [_point(*row) for row in connection.execute(query).all()]
    return [
        point for group in grouped((point.document, point) for point in points).values() for point in group
    ]


def grouped(items: Iterable[tuple[Any, _T]]) -> dict[Any, list[_T]]:
    """The items under their keys, in the order met."""
    groups: dict[Any, list[_T]] = {}
    for key, item in items:
        groups.setdefault(key, []).append(item)
    return groups


def _point(
    id: str,
    text: str,
    document: str,
    section: str,
    clause: str,
    title: str,
    asked: str,
    edition: str,
    page: int | None,
) -> Point:
    return Point(
        id, text, document, section, clause, title, tuple(asked.split("\n")) if asked else (), edition, page
    )
