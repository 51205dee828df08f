"""Plain text, which may be wrapped at a fixed width and may hold tables as tabbed or barred lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from knowledge_base.outline.markers import DIVISION, numbered, opens_paragraph
from knowledge_base.readers.grid import Cell, table_lines
from knowledge_base.readers.lines import LEADER, SENTENCE_ENDS, Body, Line, unwrapped
from knowledge_base.text_tables import is_row, split_row

# Left behind in text that was copied from a PDF.
_PAGE_NUMBER = re.compile(
    r"^[ \t]*(?:[-—–] ?\d{1,4} ?[-—–]|第 ?\d{1,4} ?页(?:[ ，,/]*共 ?\d{1,4} ?页)?) *$\n?", re.MULTILINE
)
_RULE = re.compile(r"[|:\s-]+")


def read_plain(text: str) -> Body:
    return Body(with_tables([Line(line) for line in unwrap(_PAGE_NUMBER.sub("", text).split("\n"))]))


def unwrap(lines: Sequence[str]) -> list[str]:
    """Paragraphs, with the lines of a text that was wrapped at one width joined again."""
    width = _wrap_width(lines)
    paragraphs: list[list[str]] = []
    previous = ""
    for line in lines:
        full = columns(previous) >= width and not LEADER.search(previous[-20:]) and not _cells(previous)
        fresh = previous.endswith(SENTENCE_ENDS) and (line[:1].isspace() or opens_paragraph(line))
        if line.strip() and full and not fresh and not _cells(line):
            last = paragraphs[-1].pop()
            paragraphs[-1] += [last[:-1], unwrapped(last[-1:], line.strip())]
        elif line.strip():
            paragraphs.append([line.strip()])
        previous = line.rstrip()
    return ["".join(parts) for parts in paragraphs]


def with_tables(lines: Sequence[Line]) -> list[Line]:
    """The lines, with each run that has the same number of cells made into a table."""
    runs: list[tuple[int, list[Line]]] = [(0, [])]
    for line in lines:
        cells = [] if line.is_table else _cells(line.text)
        # A tab also follows an item's number. Such a line is a row only below the headings of a table.
        if len(cells) == 2 and runs[-1][0] != 2 and opens_paragraph(f"{cells[0]} "):
            cells = []
        if len(cells) != runs[-1][0]:
            runs.append((len(cells), []))
        runs[-1][1].append(line)
    result: list[Line] = []
    for count, run in runs:
        if count and len(run) > 1:
            rows = [_cells(line.text) for line in run if not _RULE.fullmatch(line.text)]
            result += table_lines([[Cell(cell.strip()) for cell in row] for row in rows], run[0].page)
        else:
            result += [replace(line, text=line.text.replace("\t", " ")) for line in run]
    return result


def _cells(line: str) -> list[str]:
    line = line.strip()
    if is_row(line):
        return split_row(line)
    if "\t" not in line or line.endswith(SENTENCE_ENDS) or DIVISION.match(line):
        return []
    start = numbered(line)
    is_clause = start and (start.is_deep or not start.rest[:1].isascii())
    return [] if is_clause else line.split("\t")


def columns(line: str) -> int:
    # GBK spends two bytes on just the characters that are two columns wide.
    return len(line.encode("gbk", "replace"))


def _wrap_width(lines: Sequence[str]) -> float:
    """The least width of a full line, or infinity if each line is a paragraph."""
    texts = [line.rstrip() for line in lines if line.strip() and not _cells(line)]
    broken = Counter(
        columns(line) for line in texts if not line.endswith(SENTENCE_ENDS) and columns(line) >= 36
    )
    if not broken:
        return float("inf")
    usual = broken.most_common(1)[0][0]
    near = sum(count for width, count in broken.items() if abs(width - usual) <= 4)
    longer = sum(columns(line) > usual + 24 for line in texts)
    return usual - 6 if near >= max(2, len(texts) / 10, longer * 5) else float("inf")
