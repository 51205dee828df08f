"""PDF files with a text layer: printed lines are joined into paragraphs again, across page breaks too."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdftypes import resolve1
from pdfplumber.utils.exceptions import PdfminerException

from common.progress import Progress
from knowledge_base import limits
from knowledge_base.files import damaged, encrypted, parsing, too_large
from knowledge_base.outline.markers import CAPTION, numbered, opens_paragraph
from knowledge_base.readers.grid import Cell, Grid, cell_text, table_lines
from knowledge_base.readers.lines import (
    LEADER,
    NUMBERED_MEMBER,
    SENTENCE_ENDS,
    Body,
    Line,
    struck_notes,
    unwrapped,
)
from knowledge_base.readers.pdf_furniture import remove_furniture
from knowledge_base.readers.pdf_page import Page, Printed, read_page
from knowledge_base.readers.pdf_unruled import with_unruled_tables
from knowledge_base.readers.plain import with_tables
from knowledge_base.records import grouped

SHORTEST_CUT_CELL = 8
_CONTINUED = re.compile(r"[(（]?续\s*上?表.{0,12}|表.{0,40}[(（]续[)）]")
_TWO_COLUMNS = re.compile(r"[^\t]{10,}\t[^\t]{10,}")
_MIDWAY = re.compile(r"[，。][^，。）)”]*$|、$")
# It warns in English of oddities that it copes with.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pdf(path: Path, data: bytes, progress: Progress) -> Body:
    pages = _pages(path, data, progress)
    lines = [item for page in pages for item in page.items if not item.grid]
    size = median(line.size for line in lines) if lines else 10.0
    leading = _leading(pages, size)
    furniture = remove_furniture(pages, leading, size)
    notes = [*_page_notes(pages), *struck_notes(sum(page.struck for page in pages))]
    for page in pages:
        page.items = list(with_unruled_tables(page.items))
    if furniture:
        notes.append(
            f"去掉了页眉页脚：{'、'.join(text[:30] for text in furniture[:5])}{'等' * (len(furniture) > 5)}。"
        )
    return Body(with_tables(list(_Flow(pages, leading, size).lines())), notes)


def _pages(path: Path, data: bytes, progress: Progress) -> list[Page]:
    # A reader can recover the first pages of a cut file, and the rest would vanish unnoticed.
    if b"%%EOF" not in data.rstrip(b"\0")[-2048:]:
        raise damaged(path)
    with parsing(path):
        try:
            pdf = pdfplumber.open(io.BytesIO(data[data.index(b"%PDF-") :]))
        except PdfminerException as error:
            raise (encrypted if isinstance(error.args[0], PDFEncryptionError) else damaged)(path) from error
        if (
            resolve1(resolve1(pdf.doc.catalog["Pages"]).get("Count", 0)) > limits.PAGES
            or len(pdf.pages) > limits.PAGES
        ):
            raise too_large(path, f" {limits.PAGES} 页")
        pages = []
        for page in pdf.pages:
            pages.append(read_page(page))
            page.close()
            progress(f"读取 {path.name}", len(pages), len(pdf.pages))
        return pages


def _leading(pages: Sequence[Page], size: float) -> float:
    """The distance between the lines of one paragraph."""
    steps = Counter(
        round(second.top - first.top)
        for page in pages
        for first, second in pairwise(page.items)
        if first.text and second.text and _is_broken_off(first, page)
    )
    return steps.most_common(1)[0][0] if steps else 2 * size


def _is_broken_off(line: Printed, page: Page) -> bool:
    text = line.text.rstrip()
    return (
        line.right - line.left > page.width / (4 if line.column else 2)
        and not text.endswith(SENTENCE_ENDS)
        and not LEADER.search(text)
    )


def _page_notes(pages: Sequence[Page]) -> Iterator[str]:
    def trouble(page: Page) -> str:
        if page.unreadable:
            return (
                "有认不出的字符，已写作“□”，请核对"
                if page.items
                else "的文字认不出（字体缺少编码，显示为 (cid:…)），没有导入"
            )
        if not page.items and (page.picture or page.drawn):
            return "是扫描件或图片，没有文字，没有导入。请先做文字识别（OCR）"
        if sum(bool(_TWO_COLUMNS.fullmatch(item.text)) for item in page.items) > max(5, len(page.items) / 2):
            return "像是分两栏排版，两栏的文字可能混在一起。请核对，或改用 Word 原稿"
        if any(item.column for item in page.items):
            return "分两栏排版，已按先左后右读取，请核对"
        return "有图片，其中的内容没有导入" if page.picture > 0.03 else ""

    for message, numbers in grouped((trouble(page), page.number) for page in pages).items():
        if message:
            yield f"第 {_ranges(numbers)} 页{message}。"
    if slanted := [page for page in pages if page.slanted.strip()]:
        where = _ranges([page.number for page in slanted])
        yield f"第 {where} 页有倾斜或侧排的文字（如水印“{slanted[0].slanted[:15]}”），没有导入。"


def _ranges(numbers: Sequence[int]) -> str:
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    return "、".join(f"{run[0]}～{run[-1]}" if len(run) > 2 else "、".join(map(str, run)) for run in runs)


class _Flow:
    def __init__(self, pages: Sequence[Page], leading: float, size: float) -> None:
        self._pages = pages
        self._leading = leading
        self._size = size
        alike = grouped((self._layout(page, item), (page, item)) for page in pages for item in page.items)
        self._margins = {layout: self._find_margins(group) for layout, group in alike.items()}

    def lines(self) -> Iterator[Line]:
        runs: list[list[tuple[Page, Printed]]] = []
        for page in self._pages:
            for item in page.items:
                after_table = bool(runs and runs[-1][-1][1].grid)
                if after_table and item is page.items[0] and _CONTINUED.fullmatch(item.text.strip()):
                    continue
                if runs and self._continues(runs[-1], page, item):
                    runs[-1].append((page, item))
                else:
                    runs.append([(page, item)])
        for (page, first), *rest in runs:
            text, grid = first.text, first.grid
            for _, item in rest:
                text, grid = unwrapped(text, item.text), _extended(grid, item.grid)
            yield from table_lines(grid, page.number) if grid else [Line(text.strip(), page.number)]

    def _continues(self, run: list[tuple[Page, Printed]], page: Page, item: Printed) -> bool:
        last_page, last = run[-1]
        if page.number > last_page.number + 1:
            return False
        if last.grid or item.grid:
            return (
                bool(last.grid and item.grid)
                and (page is not last_page or item.column > last.column > 0)
                and len(last.grid[0]) == len(item.grid[0])
            )
        leading = self._leading * max(1, last.size / self._size)
        spaced = page is last_page and item.top - last.top > 1.15 * leading + 1
        text = last.text.rstrip()
        has_columns = "\t" in text[12:] or text.count("\t") > 1
        if spaced or has_columns or abs(item.size - last.size) > 0.2 * last.size or LEADER.search(text):
            return False
        room = self._margins[self._layout(last_page, last)][1] - last.right - item.first_word
        indent, last_indent = self._indent(page, item), self._indent(last_page, last) if len(run) > 1 else 0
        indented = indent > last_indent + last.size
        if text.endswith(SENTENCE_ENDS):
            # After a full line that ends a sentence, only an indent or a number shows a new paragraph.
            return room < 0.1 * last.size and not indented and not opens_paragraph(item.text)
        start = numbered(item.text)
        as_first_line = indented and abs(indent - self._indent(*run[0])) < last.size / 2
        opens = (start and start.is_article and start.spaced) or (
            as_first_line and opens_paragraph(item.text)
        )
        # A sentence that stops midway goes on, however short its line.
        midway = _MIDWAY.search(text) and not opens_paragraph(item.text) and not CAPTION.match(item.text)
        # Findings are listed one a line, often with no full stop.
        midway = midway and (text[-1] in "、，" or not NUMBERED_MEMBER.match(item.text))
        return (room < 2 * last.size or bool(midway)) and not opens

    def _indent(self, page: Page, item: Printed) -> float:
        return item.left - self._margins[self._layout(page, item)][0]

    @staticmethod
    def _layout(page: Page, item: Printed) -> tuple[int, int, int]:
        return round(page.width), page.number % 2, item.column

    def _find_margins(self, items: Sequence[tuple[Page, Printed]]) -> tuple[float, float]:
        lines = [(page, item) for page, item in items if item.text]
        lefts = sorted(item.left for _, item in lines) or [0.0]
        rights = sorted(item.right for page, item in lines if _is_broken_off(item, page))
        if not rights:
            return lefts[0], items[0][0].width - lefts[0]
        # Not the extremes: punctuation may hang in the margin.
        return lefts[len(rights) // 4], rights[len(rights) * 2 // 3]


def _is_rest_of_row(upper: list[Cell], lower: list[Cell]) -> bool:
    """A row that the page cut goes on only in its long cells, where a new row would fill the short ones."""
    going_on = [above.text for above, below in zip(upper, lower, strict=True) if below.text]
    return (
        not lower[0].text
        and all(len(text) >= SHORTEST_CUT_CELL for text in going_on)
        and (len(upper) > 2 or not "".join(going_on).endswith("。"))
    )


def _extended(grid: Grid, more: Grid) -> Grid:
    """A table with its part on the next page, less the repeated headings."""
    repeated = 0
    while repeated < min(len(grid), len(more)) and [c.text for c in grid[repeated]] == [
        c.text for c in more[repeated]
    ]:
        repeated += 1
    rows = more[repeated:]
    if rows and _is_rest_of_row(grid[-1], rows[0]):
        for upper, lower in dict.fromkeys(zip(grid[-1], rows[0], strict=True)):
            upper.text = cell_text([upper.text, lower.text])
        same = dict(zip(rows[0], grid[-1], strict=True))
        return grid + [[same.get(cell, cell) for cell in row] for row in rows[1:]]
    # A cell that is merged across the page break has its text on the first page only.
    merged: dict[Cell, Cell] = {}
    for column, cell in enumerate(rows[0] if rows else []):
        if not cell.text and (
            len(merged) == column or grid[-1][column] is grid[max(len(grid) - 2, 0)][column]
        ):
            merged[cell] = grid[-1][column]
    return grid + [[merged.get(cell, cell) for cell in row] for row in rows]
