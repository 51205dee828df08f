"""Points in rows: the columns, and their import, export and template."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from knowledge_base.entries import Entry, Reading, problem_with
from knowledge_base.point import Point
from knowledge_base.tables import Row, scan_table, split_values, write_table

# In the order of an export. A 问题 column is the title, unless there is a 标题 column too.
COLUMNS = {
    "id": ("编号", "知识点编号"),
    "document": ("文件", "文件名称", "文档", "规章", "规范", "来源", "出处", "source"),
    "section": ("章节", "chapter"),
    "clause": ("条款", "条款号", "条号", "条文号", "条文编号", "article"),
    "title": ("标题", "问题", "标准问题", "题目", "question"),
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
_PAGE = re.compile(r"第?\s*(\d{1,5})(?:\.0+)?\s*页?")


def read_rows(path: Path, document: str = "") -> Reading:
    """`document` is the name for rows that give none."""
    scan = scan_table(path, COLUMNS, ["text"])
    reading = Reading([_entry(row, document) for row in scan.rows], scan.notes)
    if path.suffix.lower().startswith(".xls"):
        _restore_zeros(reading)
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


def _restore_zeros(reading: Reading) -> None:
    """Excel stores a typed 3.10 as the number 3.1. After 3.9, it can only have been 3.10."""
    for index in range(1, len(reading.entries)):
        previous, entry = reading.entries[index - 1].point, reading.entries[index]
        last = re.fullmatch(r"(\d+)\.(\d+)", previous.clause)
        if not last or previous.document != entry.point.document:
            continue
        for clause in (previous.clause, f"{last[1]}.{int(last[2]) + 1}"):
            if entry.point.clause == clause.rstrip("0") != clause:
                reading.entries[index] = replace(entry, point=replace(entry.point, clause=clause))
                reading.notes.append(
                    f"{entry.place}：Excel 把条款号存成了 {entry.point.clause}，已按顺序读作 {clause}。"
                )
