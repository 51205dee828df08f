"""A table's rows as sentences that a tagger can read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge_base.outline.markers import tidy_title
from knowledge_base.readers.lines import Line
from knowledge_base.text_tables import split_row

SUM_ROW = "合计"
_FIGURES = re.compile(r"[<>≤≥＜＞约]?\d[\d\s.,~～×xX*、/-]*")
_HEADING_UNIT = re.compile(r"(.*?)\s*(?:[(（](.+)[)）]|/\s*([A-Za-z㎡%°].*|.))")
_UNREAD_COLUMN = re.compile("序号|照片|图片|图号|(?:建议|措施|对策|意见|标度|等级)$")
_MEMBER_COLUMN = re.compile("构件|部件|[孔跨墩台梁编]号|孔跨")
_NUMBERED_COLUMN = re.compile("(.+?)[编序]?号")
_EMPTY_CELL = re.compile(r"[-—–/／\s]*")
_DITTO = re.compile("同上|同前|〃")
_SUM_CELL = re.compile(r"[合总小]\s*计")


class Row(NamedTuple):
    """`merged` are the parts of the text that come from cells which began in a row above."""

    text: str
    merged: tuple[str, ...]


def rows_of(table: Line) -> Iterator[Row]:
    heading, *rows = map(split_row, table.text.split("\n"))
    first = 0
    # A table may have no headings, and then its first row is a finding like the others.
    if any(re.search(r"\d\s*[#＃处条]|^\d+$", cell) for cell in heading):
        heading, rows, first = [""] * len(heading), [heading, *rows], -1
    heading = list(map(tidy_title, heading))
    above = [""] * len(heading)
    for number, row in enumerate(rows, first):
        if is_sum := any(map(_SUM_CELL.fullmatch, row)):
            above = [""] * len(heading)
        row = [
            upper if _DITTO.fullmatch(cell) or (not cell and _MEMBER_COLUMN.search(name)) else cell
            for name, cell, upper in zip(heading, row, above, strict=False)
        ]
        cells = {
            column: _cell_text(name, cell).rstrip("。；;")
            for column, (name, cell) in enumerate(zip(heading, row, strict=False))
            if not (_UNREAD_COLUMN.search(name) or _EMPTY_CELL.fullmatch(cell) or _SUM_CELL.fullmatch(cell))
        }
        # A cell that is merged across columns stands in each of them.
        text = "，".join(dict.fromkeys([SUM_ROW] * is_sum + [*cells.values()]))
        yield Row(text, tuple(cell for column, cell in cells.items() if (number, column) in table.merged))
        above = row


def _cell_text(heading: str, cell: str) -> str:
    """A bare number takes its name and unit from the heading: 1.2 under 长度(m) is 长度1.2m."""
    named = _HEADING_UNIT.fullmatch(heading)
    name, unit = (named[1], named[2] or named[3]) if named else (heading, "")
    if (owner := _NUMBERED_COLUMN.fullmatch(name)) and (number := re.fullmatch(r"(\d[\d-]*)[#＃号]?", cell)):
        # 3-2 under 支座编号 is 3-2#支座. A column that is just 编号 may number the rows.
        if owner[1] in ("孔", "跨"):
            return f"第{number[1]}{owner[1]}"
        if not re.search("编|病害|缺陷|裂[缝纹]", owner[1]):
            return f"{number[1]}#{owner[1]}"
    if not _FIGURES.fullmatch(cell):
        is_measure = re.fullmatch(rf"{_FIGURES.pattern}[cm]?[m㎡][²2]?", cell) and name.endswith(("度", "积"))
        return name + cell if is_measure else cell
    if counted := re.search("数量|([处条个])数", name):
        # 裂缝数量 names the defect as well.
        subject = re.sub("病害|缺陷|总", "", name[: counted.start()]).strip()
        return subject + cell + (unit or counted[1] or "处")
    return name + cell + unit
