"""Finds the points that have a question as their very title, phrasing or labelled question."""

import re

from knowledge_base.records import grouped
from qa.atoms import BREAK, to_atoms
from qa.index import Index
from qa.normalise import normalise
from qa.query import Query
from qa.repeal import repeal_note

_MOST_ALIKE = 50
# Atoms leave these out, yet -2mm and +2mm are different questions.
_SIGNS = re.compile(r"[-+±<>≤≥](?=\d)")


class Statements:
    def __init__(self, index: Index) -> None:
        self._index = index
        pairs = [(text, row) for row, entry in enumerate(index.entries) for text in entry.statements]
        keys = (atoms.replace(BREAK, "") for atoms in index.layout.statement_atoms())
        self._by_atoms = grouped(zip(keys, pairs, strict=True))

    def rows_stating(self, query: Query) -> list[int]:
        alike = self._by_atoms.get(to_atoms(query.normalised).replace(BREAK, ""), [])[:_MOST_ALIKE]
        signs = _SIGNS.findall(query.normalised)
        rows = dict.fromkeys(row for text, row in alike if _SIGNS.findall(normalise(text)) == signs)
        return [row for row in rows if not repeal_note(self._index.point(row))]
