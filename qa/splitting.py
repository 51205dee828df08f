"""Splits a point into sentences, and sentences into the pieces that a short answer is made of."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from knowledge_base.text_tables import Table, blocks
from qa.entries import Entry

LONGEST_PIECE = 56
CONTEXT_PIECES = 3
_BRACKETED = r"[（(][^（()）]{0,40}[)）]"
_SENTENCE = re.compile(rf"(?:{_BRACKETED}|[^。；;！？])+[。；;！？]*[”’）)]*")
# A comma between digits is part of a number or of a list of sizes.
_PIECE = re.compile(rf"(?:{_BRACKETED}|(?<=\d)[,:](?=\d)|(?<=mm)[,，](?=\d)|[^，,：:])+[，,：:]*")
# Where an overlong piece may be cut, best first.
_CUTS = (
    re.compile(r"(?<=[\d/—])(?=[一-鿿]{2,6}[（(])"),  # between a value and the next label
    re.compile(r"(?<=、)"),
    re.compile(r"(?<=\s)(?=[一-鿿])"),
    re.compile(r"(?<=\s)"),
    # Between characters, clear of a negation or a number.
    re.compile("(?<=[一-鿿])(?=[一-鿿])" + "".join(rf"(?<![不未无非禁严\d].{{{gap}}})" for gap in range(4))),
)


class Kind(IntEnum):
    CONTEXT = 0
    STATEMENT = 1
    PROSE = 2
    ROW = 3
    CITED = 4


class Piece(NamedTuple):
    """`text` is what is matched. `start` and `end` locate what is quoted in the point's text."""

    text: str
    start: int = 0
    end: int = 0


class Sentence(NamedTuple):
    kind: Kind
    pieces: list[Piece]


def split_entry(entry: Entry) -> list[Sentence]:
    """The first sentence is always the context: the document, the section and any inherited subject."""
    point = entry.point
    sentences = [Sentence(Kind.CONTEXT, [Piece(point.document), Piece(point.section), Piece(entry.subject)])]
    body: list[Sentence] = []
    for block in blocks(point.text):
        if isinstance(block, Table):
            body += _rows(block)
        else:
            found = _SENTENCE.finditer(point.text, block.start, block.end)
            body += [Sentence(Kind.PROSE, list(_pieces(point.text, *sentence.span()))) for sentence in found]
    whole = Sentence(Kind.PROSE, [Piece(point.text, 0, min(len(point.text), LONGEST_PIECE))])
    sentences += [sentence for sentence in body if sentence.pieces] or [whole]
    sentences += [Sentence(Kind.STATEMENT, [Piece(text)]) for text in entry.statements]
    return sentences + [Sentence(Kind.CITED, [Piece(text)]) for text in entry.cited]


def _rows(table: Table) -> Iterator[Sentence]:
    for row in table.rows:
        cells = zip(table.heading.cells, row.cells, strict=True)
        yield Sentence(Kind.ROW, [Piece(f"{heading},{cell}", row.start, row.end) for heading, cell in cells])


def _pieces(text: str, start: int, end: int) -> Iterator[Piece]:
    for found in _PIECE.finditer(text, start, end):
        left, right = found.span()
        while left < right:
            cut = right if right - left <= LONGEST_PIECE else _cut(text, left)
            if text[left:cut].strip():
                yield Piece(text[left:cut], left, cut)
            left = cut


def _cut(text: str, start: int) -> int:
    limit = start + LONGEST_PIECE
    for pattern in _CUTS:
        places = [found.start() for found in pattern.finditer(text, start + 10, limit)]
        if places:
            return places[0] if pattern is _CUTS[0] else places[-1]
    return limit
