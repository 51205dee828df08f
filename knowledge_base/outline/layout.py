"""Undoing the ways of laying a text out that hide where its clauses start."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowledge_base.clauses import NUMBER
from knowledge_base.outline.markers import DIVISION, numbered
from knowledge_base.readers.lines import Line
from knowledge_base.text_tables import split_row

_HASHES = re.compile(r"(#{1,6}) +(?=\S)")
# Text copied from a web page may run from one article into the next.
_RUN_ON = re.compile(rf"(?<=。)\s*(?=第{NUMBER}条(?:之{NUMBER})?\s)")
_CLAUSE_HEADING = re.compile("条[款文]?编?号|条[款文目次]")


def plainly_laid_out(lines: Sequence[Line]) -> list[Line]:
    plain = [piece for line in lines for piece in _pieces(line)]
    if any(numbered(line.text) for line in plain):
        return plain
    return [row for line in plain for row in _clause_rows(line)]


def _pieces(line: Line) -> Iterator[Line]:
    # Markdown that was saved in another format keeps its # marks as text.
    if marks := _HASHES.match(line.text):
        line = replace(line, text=line.text[marks.end() :], level=len(marks[1]))
    if line.text.startswith("· ") and (start := numbered(line.text[2:])) and start.spaced and start.is_deep:
        line = replace(line, text=line.text[2:])
    if line.is_table or "“" in line.text or not _RUN_ON.search(line.text):
        yield line
    else:
        yield from (replace(line, text=text) for text in _RUN_ON.split(line.text))


def _clause_rows(line: Line) -> list[Line]:
    """Rules that are written as a table of numbers and wordings are clauses all the same."""
    rows = [split_row(row) for row in line.text.split("\n")] if line.is_table else []
    if not rows or len(rows[0]) != 2:
        return [line]
    headed = bool(_CLAUSE_HEADING.fullmatch(rows[0][0]))
    starts = [numbered(row[0]) for row in rows[headed:] if row[1] or not DIVISION.match(row[0])]
    if not all(start and not start.rest and (headed or start.is_deep) for start in starts):
        return [line]
    return [Line(" ".join(row).strip(), line.page) for row in rows[headed:]]
