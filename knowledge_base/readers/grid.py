"""Tables with merged cells, flattened so that every row can be read alone."""

import re
from dataclasses import dataclass
from itertools import pairwise

from knowledge_base.readers.lines import Line, unwrapped
from knowledge_base.text_tables import format_row

MOST_HEADING_ROWS = 4
_UNIT = re.compile(r"[(（][^()（）]+[)）]|[mck]?m|km/h|[%‰℃]|k?N|MPa")
_VALUE = re.compile(r"[+\-−±≤≥<>]?\s*[\d.]+")


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, standing at every place that it covers."""

    text: str = ""


Grid = list[list[Cell]]


def cell_text(paragraphs: list[str]) -> str:
    text = ""
    for paragraph in filter(None, map(str.lstrip, paragraphs)):
        # +2 above -1 must not become one number.
        apart = text[-1:].isdigit() and _VALUE.match(paragraph)
        text = f"{text} {paragraph}" if apart else unwrapped(text, paragraph)
    return text.strip()


def table_lines(grid: Grid, page: int | None = None) -> list[Line]:
    """The table, between the titles and notes that span all of its columns."""
    width = max(map(len, grid), default=0)
    rows = [row + [Cell() for _ in range(width - len(row))] for row in grid if any(cell.text for cell in row)]
    split = [index for index, row in enumerate(rows) if len(set(row)) > 1]
    if len(split) < 2:
        return [Line(" ".join(_texts(row)), page) for row in rows]
    above, below = rows[: split[0]], rows[split[-1] + 1 :]
    columns = dict.fromkeys(zip(*rows[split[0] : split[-1] + 1], strict=True))
    rows = [list(row) for row in zip(*(c for c in columns if any(cell.text for cell in c)), strict=True)]
    depth = _heading_depth(rows)
    heading = [" ".join(_texts(list(column))) for column in zip(*rows[:depth], strict=True)]
    body = _body(rows[depth:])
    table = "\n".join([format_row(heading), *(format_row(texts) for texts, _ in body)])
    merged = frozenset(
        (number, column)
        for number, ((_, upper), (_, lower)) in enumerate(pairwise(body), 1)
        for column, cell in enumerate(lower)
        if cell is upper[column]
    )
    titles, notes = ([Line(row[0].text, page) for row in part] for part in (above, below))
    return [*titles, Line(table, page, is_table=True, merged=merged), *notes]


def _texts(cells: list[Cell]) -> list[str]:
    return [cell.text for cell in dict.fromkeys(cells) if cell.text]


def _body(rows: Grid) -> list[tuple[list[str], list[Cell]]]:
    """A row that is one cell names the group of rows below it, so it goes into the first cell of each."""
    group = ""
    body = []
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        if len(set(row)) > 1:
            body.append(([f"{group} {row[0].text}", *(cell.text for cell in row[1:])], row))
        elif len(set(following)) > 1 and len(row[0].text) <= 20:
            group = row[0].text
        else:
            body.append(([row[0].text, *[""] * (len(row) - 1)], row))
    return body


def _heading_depth(rows: Grid) -> int:
    depth = 1
    while depth < min(MOST_HEADING_ROWS, len(rows) - 1):
        upper, lower = rows[depth - 1], rows[depth]
        reaches_down = any(a is b for a, b in zip(upper, lower, strict=True))
        divided = [
            i for i in range(1, len(upper)) if upper[i] is upper[i - 1] and lower[i] is not lower[i - 1]
        ]
        # 项目 over two columns of row names is a whole heading, so the row below must hold no values.
        wordy = not any(_VALUE.match(cell.text) for cell in lower) and divided[-1:] != [1]
        # Words above more words are a row like the rest.
        wordy = wordy and any(_VALUE.match(cell.text) for row in rows[depth + 1 :] for cell in row[1:])
        units = all(_UNIT.fullmatch(text) for text in _texts(lower))
        if not (reaches_down or units or (divided and (wordy or not lower[0].text))):
            break
        depth += 1
    return depth
