"""One PDF page: its printed lines and its ruled tables, from the top down."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any

from knowledge_base.files import clean
from knowledge_base.readers.grid import Cell, Grid, cell_text
from knowledge_base.readers.scripts import shifted

Character = dict[str, Any]
# Gaps between characters, in multiples of the type size.
WORD_GAP, WIDE_GAP, COLUMN_GAP = 0.15, 0.45, 1.6
RULE_THICKNESS = 2.5
_UNREADABLE = re.compile(r"\(cid:\d+\)|[\ue000-\uf8ff\ufffd\0]")
# What a line cannot be broken inside: an opening bracket, a character or a Latin word, and closing marks.
_FIRST_WORD = re.compile(r"[(（《“]*(?:[!-~]+|.)[，。、；：！？）》”),.;:]*")


@dataclass(frozen=True, slots=True)
class Printed:
    """A printed line, or a table if it has a grid. Places are in points from the page's top left corner."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float = 0.0
    first_word: float = 0.0
    grid: Grid = field(default_factory=list)


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    items: list[Printed]
    # The share of the page under its largest picture.
    picture: float
    drawn: bool
    unreadable: int
    slanted: str


def read_page(page: Any) -> Page:
    upright = [c for c in page.chars if abs(c["matrix"][1]) <= 0.1 * abs(c["matrix"][0])]
    slanted = "".join(c["text"] for c in page.chars if abs(c["matrix"][1]) > 0.1 * abs(c["matrix"][0]))
    unreadable = sum(bool(_UNREADABLE.search(character["text"])) for character in upright)
    items: list[Printed] = []
    if unreadable <= len(upright) / 3:
        for table in page.filter(_is_rule).find_tables():
            if len(table.rows) > 1 or len(table.cells) > 1:
                inside, upright = _divide(upright, table.bbox)
                left, top, right, bottom = table.bbox
                items.append(Printed("", left, right, top, bottom, grid=_grid(table.cells, inside)))
        items = sorted(items + _lines(upright), key=lambda item: item.top)
    largest = max((image["width"] * image["height"] for image in page.images), default=0)
    area = page.width * page.height
    return Page(
        page.page_number,
        page.width,
        page.height,
        items,
        largest / area,
        len(page.curves) > 50,
        unreadable,
        slanted,
    )


def _is_rule(item: dict[str, Any]) -> bool:
    """Shading behind a line of text is a rectangle too, but no border of a cell."""
    if item["object_type"] not in ("line", "rect", "curve"):
        return False
    return item["stroke"] or min(item["width"], item["height"]) < RULE_THICKNESS


def _divide(characters: list[Character], box: tuple[float, ...]) -> tuple[list[Character], list[Character]]:
    left, top, right, bottom = box
    inside: list[Character] = []
    outside: list[Character] = []
    for c in characters:
        within = left <= (c["x0"] + c["x1"]) / 2 < right and top <= _middle(c) < bottom
        (inside if within else outside).append(c)
    return inside, outside


def _grid(boxes: list[tuple[float, ...]], characters: list[Character]) -> Grid:
    lefts, tops = sorted({box[0] for box in boxes}), sorted({box[1] for box in boxes})
    grid = [[Cell() for _ in lefts] for _ in tops]
    for box in boxes:
        inside, characters = _divide(characters, box)
        cell = Cell(cell_text([line.text for line in _lines(inside)]))
        for row in (row for row, top in zip(grid, tops, strict=True) if box[1] <= top < box[3]):
            row[:] = [cell if box[0] <= left < box[2] else old for left, old in zip(lefts, row, strict=True)]
    return grid


def _middle(character: Character) -> float:
    return (character["top"] + character["bottom"]) / 2


def _lines(characters: list[Character]) -> list[Printed]:
    rows: list[list[Character]] = []
    for character in sorted(characters, key=_middle):
        last = rows[-1][-1] if rows else None
        if last and _middle(character) - _middle(last) < 0.55 * max(character["size"], last["size"]):
            rows[-1].append(character)
        else:
            rows.append([character])
    return [_line(row) for row in rows if any(character["text"].strip() for character in row)]


def _line(row: list[Character]) -> Printed:
    row.sort(key=lambda character: character["x0"])
    inked = [character for character in row if character["text"].strip()]
    size, baseline = median(c["size"] for c in inked), median(c["matrix"][5] for c in inked)
    row = row[row.index(inked[0]) :]
    pieces = [row[0]["text"]]
    for previous, character in pairwise(row):
        # Some programs make bold type by printing each character twice.
        if character["text"] == previous["text"] and character["x0"] - previous["x0"] < 0.1 * size:
            continue
        rise = (character["matrix"][5] - baseline) / size if character["size"] < 0.85 * size else 0
        alignment = "superscript" if rise > 0.15 else "subscript" if rise < -0.05 else None
        pieces += [_gap(previous, character, size), shifted(character["text"], alignment)]
    text = re.sub(r" *\t[ \t]*", "\t", clean(_UNREADABLE.sub("□", "".join(pieces))).replace("\n", " "))
    word = _FIRST_WORD.match(text)
    word_end = row[min(word.end() if word else 1, len(row)) - 1]["x1"]
    left, right = inked[0]["x0"], inked[-1]["x1"]
    middle = median(map(_middle, inked))
    return Printed(text, left, right, middle - size / 2, middle + size / 2, size, word_end - left)


def _gap(previous: Character, character: Character, size: float) -> str:
    """Typesetters leave a little room between Chinese and digits, which is no space in the text."""
    gap = (character["x0"] - previous["x1"]) / size
    pair = previous["text"] + character["text"]
    if gap > COLUMN_GAP:
        return "\t"
    return " " if gap > (WORD_GAP if pair.isascii() else WIDE_GAP) and not any(map(str.isspace, pair)) else ""
