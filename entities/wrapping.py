"""A plain text's paragraphs. Hard-wrapped lines are joined, but not those that each hold a finding."""

import re
from collections.abc import Callable, Iterator, Sequence

from knowledge_base.outline.markers import CAPTION, opens_paragraph
from knowledge_base.readers.lines import NUMBERED_MEMBER, SENTENCE_ENDS, Line
from knowledge_base.readers.plain import columns
from knowledge_base.text_tables import format_row, is_row

_NARROWEST = 36
_CUT_SHORT = re.compile(r"[\d，,、于在至第距与和及-]$")


def paragraphs_of(text: str) -> list[Line]:
    """A paragraph's `page` is the number of its first line."""
    lines = list(_barred(text.split("\n")))
    prose = [line for line in lines if _is_prose(line)]
    full = max(_full_lines(prose, len), _full_lines(prose, columns), key=len)
    paragraphs: list[Line] = []
    start = 0
    for end, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if line in full and _goes_on(line, following):
            continue
        # Only prose that comes to a full stop is known to have been wrapped.
        if line.endswith(SENTENCE_ENDS):
            paragraphs.append(
                Line("".join([lines[start], *map(str.strip, lines[start + 1 : end])]), start + 1)
            )
        else:
            paragraphs += [Line(lines[index], index + 1) for index in range(start, end)]
        start = end
    return paragraphs


def _barred(lines: Sequence[str]) -> Iterator[str]:
    """The tabbed rows that Excel saves, in a form that keeps their empty cells at either end."""
    width = 0
    for line in lines:
        cells = line.split("\t")
        if len(cells) != width:
            width = len(cells) if sum(bool(cell.strip()) for cell in cells) > 2 else 0
        yield format_row(cells) if width else line.rstrip()


def _is_prose(line: str) -> bool:
    return bool(line) and "\t" not in line.strip() and not is_row(line.strip())


def _full_lines(lines: Sequence[str], size: Callable[[str], int]) -> set[str]:
    """The lines that reach the margin, if most of those that break off in mid-sentence do."""
    broken = sorted(size(line) for line in lines if not line.endswith(SENTENCE_ENDS) and columns(line) > 30)
    margin = broken[len(broken) // 2] if broken else 0
    full = {line for line in lines if abs(size(line) - margin) <= margin / 10 and columns(line) >= _NARROWEST}
    near = sum(abs(each - margin) <= margin / 10 for each in broken)
    longer = sum(size(line) > margin * 1.1 for line in lines)
    return full if near >= max(len(broken) * 0.6, longer * 10) else set()


def _goes_on(line: str, following: str) -> bool:
    if not _is_prose(following):
        return False
    if NUMBERED_MEMBER.match(following.strip()):
        return bool(_CUT_SHORT.search(line))
    is_new = opens_paragraph(following.strip()) or CAPTION.match(following) or following[0].isspace()
    return not (is_new and line.endswith(SENTENCE_ENDS))
