"""One PDF page: its printed lines and its ruled tables, from the top down."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from pdfplumber.table import merge_edges

from knowledge_base.files import clean
from knowledge_base.readers.grid import Cell, Grid, cell_text
from knowledge_base.readers.pdf_columns import Character, find_gutter, spans_of
from knowledge_base.readers.scripts import SYMBOLS, shifted

Edge = dict[str, Any]
# Gaps between characters, in multiples of the type size.
WORD_GAP, WIDE_GAP, CELL_GAP, COLUMN_GAP = 0.15, 0.45, 0.7, 1.6
RULE_THICKNESS = 2.5
# A zero-width space, which `clean` takes out.
_STRUCK = "\u200b"
_UNREADABLE = re.compile(r"\(cid:\d+\)|[\ue000-\uf8ff\ufffd\0]")
# What a line cannot be broken inside: an opening bracket, a character or a Latin word, and closing marks.
_FIRST_WORD = re.compile(r"[(（《“]*(?:[!-~]+|.)[，。、；：！？）》”),.;:]*")


class Piece(NamedTuple):
    left: float
    right: float
    text: str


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
    # The stretches of text that could be cells of a table.
    pieces: tuple[Piece, ...] = ()
    # 1 or 2 on a page in two columns.
    column: int = 0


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
    struck: int


def read_page(page: Any) -> Page:
    upright = [c for c in page.chars if c["size"] and abs(c["matrix"][1]) <= 0.1 * abs(c["matrix"][0])]
    for character in upright:
        if "Symbol" in str(character["fontname"]):
            character["text"] = character["text"].translate(SYMBOLS)
    slanted = "".join(c["text"] for c in page.chars if abs(c["matrix"][1]) > 0.1 * abs(c["matrix"][0]))
    unreadable = sum(bool(_UNREADABLE.search(character["text"])) for character in upright)
    items: list[Printed] = []
    rules = page.filter(_is_rule)
    upright, struck = _unstruck(upright, rules.horizontal_edges)
    if unreadable <= len(upright) / 3:
        for table in rules.find_tables({"explicit_vertical_lines": _open_sides(rules)}):
            # With one column it is a frame around text, or a table whose columns are not ruled.
            if len(table.cells) > len(table.rows):
                inside, upright = _divide(upright, table.bbox)
                left, top, right, bottom = table.bbox
                items.append(Printed("", left, right, top, bottom, grid=_grid(table.cells, inside)))
        items = _in_reading_order(items, _rows(upright), page.width)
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
        struck,
    )


def _is_rule(item: dict[str, Any]) -> bool:
    """Shading behind a line of text is a rectangle too, but no border of a cell."""
    if item["object_type"] not in ("line", "rect", "curve"):
        return False
    return item["stroke"] or min(item["width"], item["height"]) < RULE_THICKNESS


def _unstruck(characters: list[Character], edges: list[Edge]) -> tuple[list[Character], int]:
    """The characters that no line strikes, and the number of such lines. One ends where its text does."""
    ordered = sorted(characters, key=_middle)
    struck: set[int] = set()
    places = 0
    for edge in edges:
        low, high = (bisect_left(ordered, edge["top"] + reach, key=_middle) for reach in (-5, 5))
        run = [c for c in ordered[low:high] if edge["x0"] < (c["x0"] + c["x1"]) / 2 < edge["x1"]]
        run = [
            c for c in run if 0.15 < (_baseline(c) - edge["top"]) / c["size"] < 0.55 and id(c) not in struck
        ]
        if run and max(min(c["x0"] for c in run) - edge["x0"], edge["x1"] - max(c["x1"] for c in run)) < 3:
            struck.update(map(id, run))
            places += 1
    # They stay as blanks, so that the text on both sides closes up and the line keeps its length.
    return [c | {"text": _STRUCK} if id(c) in struck else c for c in characters], places


def _open_sides(rules: Any) -> list[Edge]:
    """The side borders that a table was drawn without. Its outer columns would be no cells."""
    across = merge_edges(rules.horizontal_edges, 3, 3, 3, 3)
    sides = set()
    for upright in merge_edges(rules.vertical_edges, 3, 3, 3, 3):
        met = [
            edge
            for edge in across
            if edge["x0"] + 3 < upright["x0"] < edge["x1"] - 3
            and upright["top"] - 3 <= edge["top"] <= upright["bottom"] + 3
        ]
        if len(met) > 1:
            for x in (min(edge["x0"] for edge in met), max(edge["x1"] for edge in met)):
                sides.add((x, upright["top"], upright["bottom"]))
    return [
        {
            "object_type": "line",
            "x0": x,
            "x1": x,
            "top": top,
            "bottom": bottom,
            "width": 0,
            "height": bottom - top,
        }
        for x, top, bottom in sides
    ]


def _in_reading_order(tables: list[Printed], rows: list[list[Character]], width: float) -> list[Printed]:
    """From the top down. Between lines that cross the whole page, a left column comes before the right."""
    gutter = find_gutter(rows, width)
    if gutter is None:
        return sorted([*tables, *map(_line, rows)], key=lambda item: item.top)
    whole = [row for row in rows if any(a < gutter < b for a, b in spans_of(row, row[0]["size"]))]
    crossing = set(map(id, whole))
    parted = [character for row in rows if id(row) not in crossing for character in row]
    sides = [c for c in parted if c["x0"] < gutter], [c for c in parted if c["x0"] >= gutter]
    items = [
        replace(item, column=1 if item.right <= gutter else 2 if item.left >= gutter else 0)
        for item in (*tables, *map(_line, whole), *_lines(sides[0]), *_lines(sides[1]))
    ]
    ordered: list[Printed] = []
    for _, band in groupby(sorted(items, key=lambda item: item.top), lambda item: bool(item.column)):
        ordered += sorted(band, key=lambda item: item.column)
    return ordered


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


def _baseline(character: Character) -> float:
    return character["bottom"] - character["matrix"][5] + character["y0"]


def _lines(characters: list[Character]) -> list[Printed]:
    return [_line(row) for row in _rows(characters)]


def _rows(characters: list[Character]) -> list[list[Character]]:
    rows: list[list[Character]] = []
    for character in sorted(characters, key=_middle):
        last = rows[-1][-1] if rows else None
        if last and _middle(character) - _middle(last) < 0.55 * max(character["size"], last["size"]):
            rows[-1].append(character)
        else:
            rows.append([character])
    return [row for row in rows if clean("".join(character["text"] for character in row)).strip()]


def _line(row: list[Character]) -> Printed:
    row.sort(key=lambda character: character["x0"])
    inked = [character for character in row if character["text"].strip()]
    size, baseline = median(c["size"] for c in inked), median(c["matrix"][5] for c in inked)
    row = row[row.index(inked[0]) :]
    text = _text(row, size, baseline)
    word = _FIRST_WORD.match(text)
    word_end = row[min(word.end() if word else 1, len(row)) - 1]["x1"]
    left, right = inked[0]["x0"], inked[-1]["x1"]
    middle = median(map(_middle, inked))
    spans = spans_of(inked, CELL_GAP * size)
    pieces = tuple(
        Piece(a, b, _text([c for c in row if a <= c["x0"] <= b], size, baseline) if spans[1:] else text)
        for a, b in spans
    )
    return Printed(
        text, left, right, middle - size / 2, middle + size / 2, size, word_end - left, pieces=pieces
    )


def _text(row: list[Character], size: float, baseline: float) -> str:
    parts = [character["text"] for character in row[:1]]
    for previous, character in pairwise(row):
        # Some programs make bold type by printing each character twice.
        if character["text"] == previous["text"] and character["x0"] - previous["x0"] < 0.1 * size:
            continue
        rise = (character["matrix"][5] - baseline) / size if character["size"] < 0.85 * size else 0
        alignment = "superscript" if rise > 0.15 else "subscript" if rise < -0.05 else None
        parts += [_gap(previous, character, size), shifted(character["text"], alignment)]
    return re.sub(r" *\t[ \t]*", "\t", clean(_UNREADABLE.sub("□", "".join(parts))).replace("\n", " "))


def _gap(previous: Character, character: Character, size: float) -> str:
    """Typesetters leave a little room between Chinese and digits, which is no space in the text."""
    gap = (character["x0"] - previous["x1"]) / size
    pair = previous["text"] + character["text"]
    if gap > COLUMN_GAP:
        return "\t"
    return " " if gap > (WORD_GAP if pair.isascii() else WIDE_GAP) and not any(map(str.isspace, pair)) else ""
