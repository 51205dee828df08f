"""Tables without upright rules, whose columns show only in how the text lines up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowledge_base.outline.markers import CAPTION, DIVISION, numbered, opens_paragraph
from knowledge_base.readers.grid import Cell, cell_text
from knowledge_base.readers.lines import LEADER
from knowledge_base.readers.pdf_page import COLUMN_GAP, Printed

Span = tuple[float, float]


def with_unruled_tables(items: Sequence[Printed]) -> Iterator[Printed]:
    """The items, with each run of lines that keep to the columns of its first made into a table."""
    index = 0
    while index < len(items):
        first, end = items[index], index + 1
        heading = _heading(first)
        while heading[1:] and end < len(items) and _fits(items[end], items[end - 1], heading):
            end += 1
        rows = _rows(items[index:end], heading) if end > index + 1 else []
        if len(rows) > 1:
            grid = [[Cell(cell_text(lines)) for lines in row] for row in rows]
            yield replace(first, text="", bottom=items[end - 1].bottom, grid=grid)
            index = end
        else:
            yield first
            index += 1


def _heading(line: Printed) -> list[Span]:
    """Where the columns would be if this were the first row of a table."""
    # A tab also follows the number of a clause or an item, and leads to a page number or a symbol's meaning.
    opening, tab, rest = line.text.partition("\t")
    if not tab or opens_paragraph(f"{opening} ") or LEADER.search(rest) or "。" in rest or "——" in rest:
        return []
    spans: list[Span] = []
    for left, right, _ in line.pieces:
        joins = spans and left - spans[-1][1] <= COLUMN_GAP * line.size
        spans.append((spans.pop()[0] if joins else left, right))
    return spans


def _cells(line: Printed, heading: Sequence[Span]) -> dict[int, str]:
    """The line's text by column. Empty if a piece of it lies under two headings."""
    cells: dict[int, str] = {}
    for left, right, text in line.pieces:
        overlaps = [min(right, end) - max(left, start) for start, end in heading]
        if sum(overlap > 0 for overlap in overlaps) > 1:
            return {}
        column = overlaps.index(max(overlaps))
        cells[column] = f"{cells.get(column, '')} {text}".strip()
    return cells


def _fits(line: Printed, above: Printed, heading: Sequence[Span]) -> bool:
    cells = _cells(line, heading)
    if not cells or not 0 < line.top - above.top < 4 * line.size or DIVISION.match(line.text):
        return False
    if (start := numbered(line.text)) and (start.is_deep or not start.rest[:1].isascii()):
        return False
    if len(cells) > 1:
        return "\t" in line.text or not opens_paragraph(line.text)
    # Alone in the first column, or set apart, it is a paragraph below the table.
    is_apart = line.top - above.top > 1.9 * line.size or abs(line.size - above.size) > 0.1 * line.size
    return not (0 in cells or is_apart or CAPTION.match(line.text))


def _rows(lines: Sequence[Printed], heading: Sequence[Span]) -> list[list[list[str]]]:
    """Each cell's lines. A line with one cell, or with only units, goes on from the row above."""
    rows: list[list[list[str]]] = []
    for line in lines:
        cells = _cells(line, heading)
        if not rows or (len(cells) > 1 and not all(text.startswith(("(", "（")) for text in cells.values())):
            rows.append([[] for _ in heading])
        for column, text in cells.items():
            rows[-1][column].append(text)
    return rows
