"""Markdown, with the HTML tables that converters leave in it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import lxml.html
from markdown_it import MarkdownIt
from markdown_it.token import Token

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.files import parsing
from knowledge_base.readers.grid import Cell, Grid, cell_text, table_lines
from knowledge_base.readers.lines import Body, Line, struck_notes
from knowledge_base.readers.plain import unwrap, with_tables
from knowledge_base.readers.scripts import shifted

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -] .*\n)+---\n")
_UNDERLINED = re.compile(r"^(\S[^\n]*)\n={3,} *$", re.MULTILINE)
# After a number or a unit, ~~ marks a range.
_STRUCK = re.compile(r"(?<![0-9A-Za-z~%‰])~~[^~\n|]+~~|<(del|s)>[^<\n]*</\1>")
_SCRIPTS = {"sup": "superscript", "sub": "subscript"}
_SCRIPT = re.compile(r"<(su[pb])>([^<]*)</\1>")
# Anything else in angle brackets is text, as in a<b或c>d.
_TAG = re.compile(r"<!--|</?(?:a|b|i|u|p|em|strong|span|font|div|center|img)(?:\s[^<>]*=[^<>]*)?/?>")
# Chinese puts no space after **, which CommonMark then leaves in the text.
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


def read_markdown(path: Path, text: str) -> Body:
    text, struck = _STRUCK.subn("", _UNDERLINED.sub(r"# \1", text))
    text = _SCRIPT.sub(lambda found: shifted(found[2], _SCRIPTS[found[1]]), _FRONT_MATTER.sub("", text))
    # An indented paragraph is not code here, and a line above --- is seldom meant as a heading.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING}).enable("table")
    tokens = parser.disable(["code", "lheading", "reference"]).parse(text)
    # The parser drops what lies deeper, without a word.
    if any(token.level >= limits.NESTING - 1 for token in tokens):
        raise InputError(f"{path.name} 里的列表或引用嵌套得太深。请减少嵌套的层数。")
    with parsing(path):
        body = Body(with_tables(list(_lines(tokens))))
    if pictures := sum(child.type == "image" for token in tokens for child in token.children or ()):
        body.notes.append(f"有 {pictures} 张图片，其中的内容没有导入。")
    body.notes += struck_notes(struck)
    return body


def _lines(tokens: Sequence[Token]) -> Iterator[Line]:
    level, number = 0, ""
    grid: Grid | None = None
    # The number last written, and last shown, at each depth of list.
    counts: dict[int, tuple[str, int]] = {}
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "ordered_list_open":
            counts.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            # A list written 1. 1. 1. is shown as 1. 2. 3.
            written, shown = counts.get(token.level, ("", 0))
            counts[token.level] = token.info, shown + 1 if token.info == written else int(token.info)
            number = f"{counts[token.level][1]}{token.markup} "
        elif token.type == "list_item_open":
            number = "· "
        elif token.type == "tr_open":
            grid = grid or []
            grid.append([])
        elif token.type == "table_close":
            yield from table_lines(grid or [])
            grid = None
        elif token.type == "inline" and grid:
            grid[-1].append(Cell(cell_text(_inline(token).split("\n"))))
        elif token.type in ("inline", "fence"):
            text = _inline(token) if token.type == "inline" else token.content
            yield from (Line(line, level=level) for line in unwrap(f"{number}{text}".split("\n")))
            number = ""
        elif token.type == "html_block":
            yield from _html_lines(token.content)


def _inline(token: Token) -> str:
    pieces = [""]
    for child in token.children or ():
        if child.type in ("softbreak", "hardbreak") or child.content in ("<br>", "<br/>", "<br />"):
            pieces.append("\n")
        elif child.tag == "em":
            # The stars of 2*3*4 are signs, not emphasis.
            if child.nesting > 0:
                is_sign = pieces[-1][-1:].isalnum() and pieces[-1][-1:].isascii()
            pieces.append(child.markup * is_sign)
        elif child.type != "image" and not (child.type == "html_inline" and _TAG.match(child.content)):
            pieces.append(child.content)
    return _BOLD.sub(r"\1", "".join(pieces))


def _html_lines(html: str) -> Iterator[Line]:
    root = lxml.html.fragment_fromstring(f"<div>{html}</div>", create_parent=True)
    tables = []
    for table in root.xpath("//table[not(ancestor::table)]"):
        captions = [Line(caption.text_content().strip()) for caption in table.findall("caption")]
        tables.append(captions + table_lines(_html_grid(table)))
        table.clear(keep_tail=True)
        table.text = "\n\ufffc\n"
    for line in unwrap(root.text_content().split("\n")):
        yield from tables.pop(0) if line == "\ufffc" and tables else [Line(line)]


def _html_grid(table: Any) -> Grid:
    rows = table.xpath("tr|*/tr")
    places: list[dict[int, Cell]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        for element in row.xpath("td|th"):
            while column in places[index]:
                column += 1
            down, across = (_span(element.get(name, "")) for name in ("rowspan", "colspan"))
            covered = dict.fromkeys(range(column, column + across), Cell(cell_text(list(element.itertext()))))
            for below in places[index : index + down]:
                below.update(covered)
    return [[row.get(column) or Cell() for column in range(max(row, default=-1) + 1)] for row in places]


def _span(value: str) -> int:
    return min(max(int(value), 1), limits.COLUMNS) if value.isdecimal() and len(value) < 9 else 1
