"""Word documents, as they read once every tracked change is accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from knowledge_base import limits
from knowledge_base.files import clean, parsing
from knowledge_base.readers.grid import Cell, Grid, cell_text, table_lines
from knowledge_base.readers.lines import Body, Line, struck_notes
from knowledge_base.readers.plain import with_tables
from knowledge_base.readers.scripts import SYMBOLS, shifted
from knowledge_base.readers.word_numbers import (
    Element,
    Numbering,
    Styles,
    attribute,
    child,
    indexed,
    is_on,
    setting,
)
from knowledge_base.text_tables import split_row

# Fallback repeats a drawing for older programs, and rt is the pinyin above a character.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "instrText", "Fallback", "rt", "txbxContent"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FORMULAS = {
    "f": "({})/({})",
    "sSup": "{}^{}",
    "sSub": "{}_{}",
    "sSubSup": "{}_{}^{}",
    "rad": "{}√({})",
    "d": "({})",
}


def read_word(path: Path, data: bytes) -> Body:
    with parsing(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _Reader(archive).read()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The children with these names, looking through wrappers such as content controls."""
    for inner in element:
        if _name(inner) in names:
            yield inner
        elif _name(inner) not in _UNSEEN - set(names):
            yield from _within(inner, *names)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)

        def part(name: str) -> Element:
            found = [member for member in archive.namelist() if re.fullmatch(rf"word/{name}\d*\.xml", member)]
            return etree.fromstring(archive.read(found[0]), parser) if found else None

        self._root = child(part("document"), "body")
        self._styles = Styles(part("styles"))
        self._numbering = Numbering(part("numbering"), self._styles)
        self._notes = {
            f"{kind}Reference": indexed(part(f"{kind}s"), kind, "id") for kind in ("footnote", "endnote")
        }
        self._body = Body()
        self._pictures = self._struck = 0

    def read(self) -> Body:
        self._body.lines = with_tables(list(self._lines(self._root)))
        if self._pictures:
            self._body.notes.append(f"有 {self._pictures} 个图片或嵌入对象，其中的内容没有导入。")
        self._body.notes += struck_notes(self._struck)
        return self._body

    def _lines(self, container: Element) -> Iterator[Line]:
        carried = ""
        for element in _within(container, "p", "tbl"):
            if _name(element) == "tbl":
                yield from [Line(carried)] if carried.strip() else []
                yield from self._table(element)
                carried = ""
                continue
            carried += self._text(element)
            # A paragraph whose mark is deleted runs into the next, and takes no number.
            if all(child(element, f"pPr/rPr/{mark}") is None for mark in ("del", "moveFrom")):
                yield from self._paragraph(element, carried)
                carried = ""
        yield from [Line(carried)] if carried.strip() else []

    def _paragraph(self, paragraph: Element, text: str) -> Iterator[Line]:
        style, label = self._styles.name(paragraph), self._numbering.label(paragraph)
        if style.startswith(("toc ", "目录 ", "contents ")):
            return
        if style == "title" and not self._body.title:
            self._body.title = " ".join(clean(text).split())
        level = self._styles.heading_level(paragraph)
        # In a standard's list of terms, the number has a paragraph to itself.
        shown = label and (text.strip() or label[-1].isdigit())
        for line in clean(f"{label} {text}" if shown else text).split("\n"):
            if line.strip():
                yield Line(line.strip(), level=level)
        for box in _within(paragraph, "txbxContent"):
            yield from self._lines(box)

    def _text(self, element: Element) -> str:
        name = _name(element)
        if name == "t":
            return (element.text or "").translate(SYMBOLS)
        if name in _UNSEEN or (name == "r" and is_on(element, "rPr/vanish")):
            return ""
        if name == "r" and (is_on(element, "rPr/strike") or is_on(element, "rPr/dstrike")):
            self._struck += child(element, "t") is not None
            return ""
        if name == "sym":
            return SYMBOLS.get(int(attribute(element, "char") or "0", 16) | 0xF000, "□")
        if name in self._notes:
            # Taken out as it is read, so that a note which cites itself ends.
            note = self._notes[name].pop(attribute(element, "id"), ())
            return f"（注：{''.join(map(self._text, note)).strip()}）"
        self._pictures += name in ("blip", "imagedata", "chart")
        parts = [self._text(inner) for inner in element if not _name(inner).endswith("Pr")]
        if name in _FORMULAS and len(parts) == _FORMULAS[name].count("{}"):
            return _FORMULAS[name].format(*parts)
        text = _CHARACTERS.get(name) or "".join(parts)
        return shifted(text, setting(element, "rPr/vertAlign")) if name == "r" else text

    def _table(self, table: Element) -> list[Line]:
        rows = [row for row in _within(table, "tr") if child(row, "trPr/del") is None]
        if all(len(list(_within(row, "tc"))) == 1 for row in rows):
            # A frame around ordinary paragraphs.
            return [line for row in rows for cell in _within(row, "tc") for line in self._lines(cell)]
        grid: Grid = []
        for row in rows:
            cells = [Cell() for _ in range(_span(row, "trPr/gridBefore", 0))]
            for element in _within(row, "tc"):
                above = grid[-1][len(cells) : len(cells) + 1] if grid else []
                cell = Cell(cell_text([*map(_in_cell, self._lines(element))]))
                if above and _continues(element, "vMerge"):
                    cell = above[0]
                elif cells and _continues(element, "hMerge"):
                    cell = cells[-1]
                cells += [cell] * _span(element, "tcPr/gridSpan", 1)
            grid.append(cells)
        return table_lines(grid)


def _in_cell(line: Line) -> str:
    """A cell's paragraphs are kept apart, unless they are the pieces of a word: 作业 above 验收."""
    if line.is_table:
        return "".join(f"{' '.join(split_row(row))}；" for row in line.text.split("\n"))
    return f"{line.text} " if len(line.text) > 3 and line.text[-1].isalnum() else line.text


def _continues(cell: Element, merge: str) -> bool:
    return child(cell, f"tcPr/{merge}") is not None and setting(cell, f"tcPr/{merge}") != "restart"


def _span(element: Element, path: str, default: int) -> int:
    return min(int(setting(element, path) or default), limits.COLUMNS)
