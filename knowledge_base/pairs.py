"""Sets of text pairs: labelled questions (question, id), glossary (spoken, formal), terms (term, type)."""

from collections.abc import Iterable

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import Database
from knowledge_base.journal import write_change

Pair = tuple[str, str]


class Pairs:
    def __init__(self, database: Database, kind: str, label: str) -> None:
        self._database = database
        self._kind = kind
        self._label = label

    def all(self) -> list[Pair]:
        """Every pair, oldest first. A link may name a point that is no longer in force."""
        with self._database.reading() as connection:
            return list(dict.fromkeys(self._rows(connection).values()))

    def add(self, pairs: Iterable[Pair], author: str = "") -> int:
        """Add the pairs that are new, and count them."""
        wanted = dict.fromkeys(pairs)
        with self._database.writing() as connection:
            known = set(self._rows(connection).values())
            rows = [{"kind": self._kind, "first": a, "second": b} for a, b in wanted if (a, b) not in known]
            write_change(
                connection, schema.pairs, f"添加{self._label} {len(rows)} 条", add=rows, author=author
            )
        return len(rows)

    def remove(self, pairs: Iterable[Pair], author: str = "") -> int:
        """Remove the pairs that are there, and count them."""
        unwanted = set(pairs)
        with self._database.writing() as connection:
            numbers = [number for number, pair in self._rows(connection).items() if pair in unwanted]
            summary = f"删除{self._label} {len(numbers)} 条"
            write_change(connection, schema.pairs, summary, retire=numbers, author=author)
        return len(numbers)

    def _rows(self, connection: sa.Connection) -> dict[int, Pair]:
        c = schema.pairs.c
        query = sa.select(c.number, c.first, c.second).where(c.live, c.kind == self._kind).order_by(c.number)
        return {number: (first, second) for number, first, second in connection.execute(query)}
