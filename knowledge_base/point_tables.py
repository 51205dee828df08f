"""Points in rows: the columns, and their import, export and template."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from knowledge_base.bulk import collector_paused
from knowledge_base.entries import Entry, Reading, problem_with
from knowledge_base.outline.markers import DIVISION
from knowledge_base.outline.splitter import SECTION_SEPARATOR
from knowledge_base.point import Point
from knowledge_base.tables import Row, scan_table, split_values, write_table

# In the order of an export. A 问题 column is the title, unless there is a 标题 column too.
COLUMNS = {
    "id": ("编号", "知识点编号"),
    "document": (
        "文件",
        "文件名称",
        "文件名",
        "文档",
        "文档名称",
        "规章",
        "规章名称",
        "规范",
        "规范名称",
        "标准名称",
        "来源",
        "出处",
        "source",
    ),
    "section": ("章节", "章节名称", "所属章节", "chapter"),
    "clause": ("条款", "条款号", "条号", "条文号", "条文编号", "条款编号", "article"),
    "title": ("标题", "条款标题", "条文标题", "问题", "标准问题", "题目", "question"),
    "text": ("内容", "答案", "正文", "条文内容", "条款内容", "条文", "回答", "文本", "content", "answer"),
    "questions": ("其他问法", "其它问法", "相似问题", "相似问法", "问法", "问题", "question"),
    "edition": ("版本",),
    "page": ("页码",),
}
_EXAMPLES = [
    (
        "",
        "示例规则",
        "第一章 线路",
        "第1条",
        "标准轨距是多少",
        "标准轨距为1435 mm。",
        "轨距多宽|两根钢轨隔多远",
        "",
        "",
    ),
    ("", "", "", "", "", "只有“内容”必须填写。导入前请删去这两行示例。", "", "", ""),
]
_MANGLED = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?月\d\d?日|\d\d?-[A-Z][a-z]{2}|\d(?:\.\d+)?E\+\d+")
_TWO_PARTS = re.compile(r"(\d+)\.(\d+)")
_PAGE = re.compile(r"第?\s*(\d{1,5})(?:\.0+)?\s*页?")


@collector_paused()
def read_rows(path: Path, document: str = "") -> Reading:
    """`document` is the name for rows that give none."""
    scan = scan_table(path, COLUMNS, ["text"])
    reading = Reading([_entry(row, document) for row in scan.rows], scan.notes)
    _take_chapter_rows(reading)
    _restore_zeros(reading, is_excel=path.suffix.lower().startswith(".xls"))
    if mangled := [
        e.place for e in reading.entries if any(map(_MANGLED.fullmatch, (e.point.id, e.point.clause)))
    ]:
        reading.notes.append(
            f"{mangled[0]}起有 {len(mangled)} 行的编号或条款号像是被 Excel 改成了日期或科学计数。"
            "请把这一列设为文本格式，重新填写。"
        )
    return reading


def export_points(path: Path, points: Iterable[Point]) -> None:
    rows = (
        ["|".join(p.questions) if name == "questions" else getattr(p, name) for name in COLUMNS]
        for p in points
    )
    write_table(path, list(COLUMNS), rows)


def write_template(path: Path) -> None:
    write_table(path, [aliases[0] for aliases in COLUMNS.values()], _EXAMPLES)


def _entry(row: Row, document: str) -> Entry:
    values = row.values | {"document": row.values["document"] or document}
    questions, written = tuple(split_values(values.pop("questions"))), values.pop("page")
    page = _PAGE.fullmatch(written)
    point = Point(**values, questions=questions, page=int(page[1]) if page else None)
    bad_page = f"页码“{written[:20]}”不是一个整数。请只填起始页。" if written and not page else ""
    given = row.given | {"document"} if document else row.given
    return Entry(point, row.place, given, row.problem or problem_with(point) or bad_page)


def _take_chapter_rows(reading: Reading) -> None:
    """A row that holds only a chapter's heading, merged across the table, is the section of those below."""
    entries: list[Entry] = []
    path: dict[str, str] = {}
    sheet = ""
    for entry in reading.entries:
        point = entry.point
        if not entry.place.startswith(sheet):
            path, sheet = {}, ""
        cells = [] if point.text else [c for c in (point.id, point.document, point.clause, point.title) if c]
        if len(cells) == 1 and "section" not in entry.given and (division := DIVISION.match(cells[0])):
            kinds, sheet = list(path), entry.place.rpartition("第")[0]
            outer = kinds[: kinds.index(division[2])] if division[2] in path else kinds
            path = {kind: path[kind] for kind in outer} | {division[2]: cells[0]}
            reading.notes.append(f"{entry.place}是标题“{cells[0]}”，已用作下面各行的章节。")
        elif path and "section" not in entry.given:
            point = replace(point, section=SECTION_SEPARATOR.join(path.values()))
            entries.append(replace(entry, point=point, given=entry.given | {"section"}))
        else:
            entries.append(entry)
    reading.entries = entries


def _restore_zeros(reading: Reading, is_excel: bool) -> None:
    """Excel stores a typed 3.10 as 3.1. After 3.9 it was 3.10. CSV is text, so it only gets a note."""
    for index in range(1, len(reading.entries)):
        previous, entry = reading.entries[index - 1].point, reading.entries[index]
        last = _TWO_PARTS.fullmatch(previous.clause)
        if not last or previous.document != entry.point.document:
            continue
        for clause in (previous.clause, f"{last[1]}.{int(last[2]) + 1}"):
            if not entry.point.clause == clause.rstrip("0") != clause:
                continue
            if is_excel:
                reading.entries[index] = replace(entry, point=replace(entry.point, clause=clause))
            done = f"已按顺序读作 {clause}" if is_excel else f"按顺序应是 {clause}，请核对"
            reading.notes.append(f"{entry.place}：Excel 把条款号存成了 {entry.point.clause}，{done}。")
