"""Pages that are set in two columns, whose lines must not be read straight across."""

from collections.abc import Sequence
from statistics import median
from typing import Any

Character = dict[str, Any]
# In multiples of the type size: the least room between columns, and the least width of one.
GUTTER, COLUMN = 1.2, 12
FEWEST_FULL_LINES = 4


def find_gutter(rows: Sequence[Sequence[Character]], width: float) -> float | None:
    """The place between two columns of running text, if the page has them. Rows are in reading order."""
    if len(rows) < FEWEST_FULL_LINES:
        return None
    size = median(row[0]["size"] for row in rows)
    places = [width * share / 100 for share in sorted(range(44, 57), key=lambda share: abs(share - 50))]
    spans = [spans_of(row, GUTTER * size) for row in rows]
    crossings = [sum(left < x < right for row in spans for left, right in row) for x in places]
    if min(crossings) > len(rows) / 3:
        return None
    gutter = places[crossings.index(min(crossings))]
    sides = (
        [span for row in spans for span in row if span[1] <= gutter],
        [span for row in spans for span in row if span[0] >= gutter],
    )
    return gutter if all(_is_running_text(side, size) for side in sides) else None


def spans_of(row: Sequence[Character], gap: float) -> list[tuple[float, float]]:
    """The stretches of ink in a row, parted wherever more than `gap` is blank."""
    spans: list[tuple[float, float]] = []
    for character in sorted((c for c in row if c["text"].strip()), key=lambda c: c["x0"]):
        joins = spans and character["x0"] - spans[-1][1] <= gap
        spans.append((spans.pop()[0] if joins else character["x0"], character["x1"]))
    return spans


def _is_running_text(spans: Sequence[tuple[float, float]], size: float) -> bool:
    """Many of its lines are long and end at one margin, which the cells of a table do not."""
    ends = [right for left, right in spans if right - left >= COLUMN * size]
    margin = sorted(ends)[len(ends) * 3 // 4] if ends else 0
    full = sum(abs(end - margin) < 1.1 * size for end in ends)
    return full >= max(FEWEST_FULL_LINES, len(spans) / 3)
