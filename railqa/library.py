"""A clause in its surroundings: its neighbours, and the clauses that it cites."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from knowledge_base.clauses import clause_key, references
from knowledge_base.editing import unknown_id
from knowledge_base.names import known_name
from knowledge_base.point import Point
from knowledge_base.records import grouped

MOST_CITED = 12


@dataclass(frozen=True)
class Surroundings:
    point: Point
    before: Point | None
    after: Point | None
    cited: list[Point]


class _Shelves:
    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self.documents = grouped((point.document, point) for point in points)
        self.places = {
            point.id: (shelf, place) for shelf in self.documents.values() for place, point in enumerate(shelf)
        }


class Library:
    """`points` returns the same list until the knowledge changes, so look-ups need not read the store."""

    def __init__(self, points: Callable[[], Sequence[Point]]) -> None:
        self._points = points
        self._shelves = _Shelves([])

    def documents(self) -> dict[str, list[Point]]:
        return self._current().documents

    def around(self, point_id: str) -> Surroundings:
        shelves = self._current()
        if point_id not in shelves.places:
            raise unknown_id(point_id)
        shelf, place = shelves.places[point_id]
        before, after = (shelf[n] if 0 <= n < len(shelf) else None for n in (place - 1, place + 1))
        return Surroundings(shelf[place], before, after, _cited(shelf[place], shelves.documents))

    def _current(self) -> _Shelves:
        points, shelves = self._points(), self._shelves
        if shelves.points is not points:
            shelves = self._shelves = _Shelves(points)
        return shelves


def _cited(point: Point, documents: dict[str, list[Point]]) -> list[Point]:
    """The first point of each clause that the text cites, other than its own."""
    found: dict[tuple[str, str], Point] = {}
    keys = grouped((cited.document, key) for cited in references(point.text) for key in cited.clauses)
    for written, wanted in keys.items():
        name = known_name(written, documents) if written else point.document
        for other in documents.get(name, []):
            if (key := clause_key(other.clause)) in wanted:
                found.setdefault((name, key), other)
    found.pop((point.document, clause_key(point.clause)), None)
    return list(found.values())[:MOST_CITED]
