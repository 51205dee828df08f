"""Looking through the knowledge: documents, their contents, neighbours and plain search."""

from dataclasses import dataclass

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import today
from knowledge_base.editing import unknown_id
from knowledge_base.point import Point
from knowledge_base.records import grouped, load_points, unexpired
from knowledge_base.store import Store

MOST_SEARCH_WORDS = 20
_c = schema.points.c


@dataclass(frozen=True, slots=True)
class Document:
    """`coming` holds (edition, first day) for each edition that is loaded but not yet in force."""

    name: str
    edition: str
    points: int
    coming: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Listing:
    """One page of points, and the number on all pages."""

    points: list[Point]
    total: int


def documents(store: Store) -> list[Document]:
    keys = (_c.document, _c.edition, _c.valid_from)
    query = sa.select(*keys, sa.func.count().label("points")).where(unexpired()).group_by(*keys)
    with store.database.reading() as connection:
        rows = connection.execute(query.order_by(sa.func.min(_c.position))).all()
    found = []
    for name, group in grouped((row.document, row) for row in rows).items():
        current = [row for row in group if row.valid_from <= today()]
        coming = sorted((row.valid_from, row.edition) for row in group if row.valid_from > today())
        count = sum(row.points for row in current)
        found.append(
            Document(name, current[0].edition if current else "", count, tuple((e, d) for d, e in coming))
        )
    return found


def contents(store: Store, document: str) -> list[Point]:
    with store.database.reading() as connection:
        return load_points(connection, _c.document == document)


def get_point(store: Store, point_id: str) -> Point:
    with store.database.reading() as connection:
        found = load_points(connection, _c.id == point_id)
    if not found:
        raise unknown_id(point_id)
    return found[0]


def neighbours(store: Store, point_id: str) -> tuple[Point | None, Point | None]:
    """The points before and after one in its document."""
    points = [None, *contents(store, get_point(store, point_id).document), None]
    index = next((index for index, point in enumerate(points) if point and point.id == point_id), None)
    return (points[index - 1], points[index + 1]) if index else (None, None)


def search(
    store: Store, words: str = "", document: str | None = None, offset: int = 0, limit: int = 50
) -> Listing:
    """The points that contain every word, in any field."""
    fields = (_c.id, _c.document, _c.section, _c.clause, _c.title, _c.questions, _c.text)
    conditions = [
        sa.or_(*(field.icontains(word, autoescape=True) for field in fields))
        for word in words[:1000].split()[:MOST_SEARCH_WORDS]
    ]
    if document is not None:
        conditions.append(_c.document == document)
    with store.database.reading() as connection:
        points = load_points(connection, *conditions)
    start = max(offset, 0)
    return Listing(points[start : start + max(limit, 0)], len(points))
