"""Tables inside a point's text: a run of `| a | b |` lines, the headings first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\|(?:\s*:?-{2,}:?\s*\|)+")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """One line of prose. Here and below, `start` and `end` are offsets into the point's text."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class TableRow:
    start: int
    end: int
    cells: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Table:
    """Every row has as many cells as the heading."""

    start: int
    end: int
    heading: TableRow
    rows: tuple[TableRow, ...]


def blocks(text: str) -> list[Paragraph | Table]:
    """The paragraphs and tables of a text, in order. Blank lines and Markdown's `|---|` are passed over."""
    runs: list[list[re.Match[str]]] = []
    for line in _LINE.finditer(text):
        previous = runs[-1][-1] if runs else None
        adjacent = previous and text.count("\n", previous.end(), line.start()) == 1
        if previous and adjacent and is_row(previous[0]) and is_row(line[0]):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [_table(run) if len(run) > 1 else Paragraph(*run[0].span(), run[0][0]) for run in runs]


def is_row(line: str) -> bool:
    return len(line) > 2 and line[0] == line[-1] == "|"


def split_row(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(line[1:-1])]


def format_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _table(lines: list[re.Match[str]]) -> Table:
    kept = [line for index, line in enumerate(lines) if index != 1 or not _RULE.fullmatch(line[0])]
    cells = [split_row(line[0]) for line in kept]
    width = max(map(len, cells))
    heading, *rows = (
        TableRow(*line.span(), (*row, *[""] * (width - len(row))))
        for line, row in zip(kept, cells, strict=True)
    )
    return Table(lines[0].start(), lines[-1].end(), heading, tuple(rows))
