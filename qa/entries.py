"""What is indexed for each point: its own words, labelled questions, and the clauses that it cites."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from knowledge_base.clauses import clause_key, references
from knowledge_base.point import Point

_MOST_CITED = 12


class Entry(NamedTuple):
    point: Point
    # The title, other phrasings and labelled questions.
    statements: tuple[str, ...]
    # The texts of the clauses that the point names only by number.
    cited: tuple[str, ...]

    def fingerprint(self) -> int:
        point = self.point
        parts = (
            point.id,
            point.document,
            point.section,
            point.title,
            point.text,
            *self.statements,
            "",
            *self.cited,
        )
        return int.from_bytes(hashlib.blake2b("\0".join(parts).encode("utf-16-le"), digest_size=8).digest())


cached_clause_key = lru_cache(maxsize=1 << 14)(clause_key)


@lru_cache(maxsize=1 << 16)
def _cited_clauses(text: str) -> tuple[str, ...]:
    return tuple(key for cited in references(text) if not cited.document for key in cited.clauses)


def make_entries(points: Sequence[Point], links: Iterable[tuple[str, str]] = ()) -> list[Entry]:
    linked = defaultdict(list)
    for question, point_id in links:
        linked[point_id].append(question)
    by_clause = defaultdict(list)
    for point in points:
        by_clause[point.document, cached_clause_key(point.clause)].append(point)

    entries = []
    for point in points:
        keys = _cited_clauses(point.text) if "条" in point.text or "." in point.text else ()
        cited = [
            other.text for key in keys for other in by_clause.get((point.document, key), ()) if other != point
        ]
        statements = filter(None, (point.title, *point.questions, *linked.get(point.id, ())))
        entries.append(Entry(point, tuple(statements), tuple(dict.fromkeys(cited))[:_MOST_CITED]))
    return entries
