"""Which stored point each incoming point is a new state of. A wrong match would overwrite a rule."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

from rapidfuzz import fuzz, process

from knowledge_base.clauses import clause_key
from knowledge_base.entries import Entry, squeezed
from knowledge_base.point import Point
from knowledge_base.records import grouped

# Likeness of two texts, from 0 to 100, above which one is taken for a rewording of the other.
LIKENESS_MOVED = 60
LIKENESS_IN_PLACE = 35
LIKENESS_UNNUMBERED = 75
LIKENESS_ROW = 85
# A reworded clause is sought among this many unmatched ones on either side, which keeps the work linear.
NEARBY = 200

Key = Callable[[Point], Hashable]


class Matcher:
    """Matches within one document, in passes from the surest to the least sure. Each point is used once."""

    def __init__(self, entries: Sequence[Entry], stored: Sequence[Point]) -> None:
        self._given = frozenset().union(*(entry.given for entry in entries))
        self._new = {index: entry.point for index, entry in enumerate(entries)}
        self._old = {point.id: point for point in stored}
        self._matches: dict[int, Point] = {}
        # An appendix or a commentary counts its own clauses.
        self._key = cache(
            lambda clause: ("" if clause.startswith(("附", "条文")) else clause_key(clause)) or clause
        )

    def edition(self) -> dict[int, Point]:
        """A whole new edition, in which any clause may have moved."""
        self._same_text()
        self._pair(lambda point: squeezed(point.text))
        self._pair_alike(lambda point: True, LIKENESS_MOVED)
        self._pair_alike(lambda point: self._number(point) or point.title or None, LIKENESS_IN_PLACE)
        return self._matches

    def excerpt(self) -> dict[int, Point]:
        """Part of a document. A stored clause can have moved only if the file uses its number."""
        numbers = {self._number(point) for point in self._new.values()}
        self._same_text()
        self._pair_alike(lambda point: self._number(point) in numbers - {""} or None, LIKENESS_MOVED)
        self._pair(lambda point: (point.section, self._number(point)) if point.clause else None, alone=True)
        self._pair(lambda point: self._number(point) or None, alone=True)
        self._pair_alike(
            lambda point: None if point.clause else (point.section, point.title), LIKENESS_UNNUMBERED
        )
        return self._matches

    def rows(self) -> dict[int, Point]:
        """Rows without ids. Several may share a clause, so its number alone proves nothing."""
        shared = {
            key
            for key, group in grouped((self._label(p), p) for p in self._old.values()).items()
            if group[1:]
        }

        def label(point: Point) -> Hashable:
            return None if self._label(point) in shared else self._label(point)

        self._pair(lambda point: (self._label(point), squeezed(point.text)))
        self._pair(
            lambda point: (self._number(point) if "clause" in self._given else "", squeezed(point.text))
        )
        if "title" in self._given:
            self._pair(lambda point: label(point) if point.title else None, alone=True)
        if "clause" in self._given:
            self._pair_alike(lambda point: label(point) if point.clause else None, LIKENESS_ROW)
        # A table that repeats most of the stored rows is their source, edited, and no supplement to them.
        if len(self._matches) >= max(len(self._old), 1):
            self._pair_alike(lambda point: self._label(point) if point.clause else None, LIKENESS_MOVED)
            self._pair_alike(self._label, LIKENESS_UNNUMBERED)
        return self._matches

    def _number(self, point: Point) -> str:
        return self._key(point.clause)

    def _label(self, point: Point) -> Hashable:
        return tuple(getattr(point, name) for name in ("section", "clause", "title") if name in self._given)

    def _same_text(self) -> None:
        self._pair(lambda point: (point.section, self._number(point), squeezed(point.text)))
        self._pair(lambda point: (self._number(point), squeezed(point.text)))

    def _groups(self, key: Key) -> list[tuple[list[int], list[Point]]]:
        """The unmatched points of both sides that share a key other than None."""
        if not self._new or not self._old:
            return []
        new = grouped((key(point), index) for index, point in self._new.items())
        old = grouped((key(point), point) for point in self._old.values())
        return [(indexes, old[value]) for value, indexes in new.items() if value is not None and value in old]

    def _pair(self, key: Key, alone: bool = False) -> None:
        for indexes, points in self._groups(key):
            if not alone or len(indexes) == len(points) == 1:
                for index, point in zip(indexes, points, strict=False):
                    self._take(index, point)

    def _pair_alike(self, key: Key, likeness: int) -> None:
        for indexes, points in self._groups(key):
            texts = [point.text for point in points]
            candidates = []
            for rank, index in enumerate(indexes):
                new = self._new[index]
                low = max(0, min(rank * len(points) // len(indexes), len(points) - NEARBY) - NEARBY)
                nearby = texts[low : low + 2 * NEARBY]
                for _, score, at in process.extract(
                    new.text, nearby, scorer=fuzz.ratio, score_cutoff=likeness
                ):
                    # Between near twins, the one that kept its number wins.
                    bonus = 10 * (self._number(new) == self._number(points[low + at]))
                    candidates.append((-score - bonus, index, low + at))
            for _, index, at in sorted(candidates):
                if index in self._new and points[at].id in self._old:
                    self._take(index, points[at])

    def _take(self, index: int, point: Point) -> None:
        self._matches[index] = point
        del self._new[index], self._old[point.id]
