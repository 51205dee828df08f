"""A tagged report as tables: its records, and their totals."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from common.errors import InputError
from entities.presets import roles_for
from entities.records import Measurement, Record
from entities.report_records import find_records
from entities.reports import Passage
from entities.spans import Sentence
from entities.totals import NAMES, Total, totals
from knowledge_base.tables import write_table
from knowledge_base.workbooks import Table, write_workbook

RECORDS = "记录"
_KEYS: dict[str, Callable[[Record], str]] = {
    "报告": lambda record: record.source.report,
    "构件类别": lambda record: record.member_kind,
    "所在": lambda record: "，".join(record.within),
    "构件": lambda record: record.member,
    "病害": lambda record: record.defect,
}
# 3-2#梁 of one report is not that of another, so a member goes with its report, and with its span or pier.
_GROUPINGS = {
    "按构件类别": ("构件类别",),
    "按构件": ("报告", "构件类别", "所在", "构件"),
    "按病害": ("病害",),
    "按构件类别和病害": ("构件类别", "病害"),
    "按构件和病害": ("报告", "构件类别", "所在", "构件", "病害"),
    "总计": (),
}

Cells = dict[str, object]


class Written(NamedTuple):
    records: int
    paths: list[Path]


def table_paths(path: Path) -> list[Path]:
    """The files that `write_report` writes. A CSV file has one table, so its totals go into a second."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"不能写成 {path.name}。请把扩展名改成 .xlsx 或 .csv。")
    return [path] if path.suffix.lower() == ".xlsx" else [path, path.with_stem(f"{path.stem}-合计")]


def to_tag(passages: Sequence[Passage], types: Collection[str]) -> list[Passage]:
    """A tagger of defects would take a paragraph's number for a value or for a member's, so it sees none."""
    if not roles_for(types):
        return list(passages)
    return [each._replace(text=each.text.removeprefix(each.number)) for each in passages]


def write_report(
    path: Path, passages: Sequence[Passage], sentences: Sequence[Sentence], types: Collection[str] = ()
) -> Written:
    """`types` are the model's. They choose the form of the table, which is else chosen by what was found."""
    return write_tables(path, report_tables(passages, sentences, types))


def write_tables(path: Path, tables: dict[str, Table]) -> Written:
    paths = table_paths(path)
    if len(paths) == 1:
        write_workbook(path, tables)
    else:
        write_table(path, *tables[RECORDS])
        write_table(paths[1], *_stacked({name: table for name, table in tables.items() if name != RECORDS}))
    return Written(len(tables[RECORDS].rows), paths)


def report_tables(
    passages: Sequence[Passage],
    sentences: Sequence[Sentence],
    types: Collection[str] = (),
    warn: Callable[[str], None] | None = None,
) -> dict[str, Table]:
    roles = roles_for({*types, *(span.type for sentence in sentences for span in sentence.spans)})
    if not roles:
        return _entity_tables(passages, sentences)
    records = find_records(passages, sentences, roles, warn)
    return {RECORDS: _record_table(records), **dict(_total_tables(records))}


def _entity_tables(passages: Sequence[Passage], sentences: Sequence[Sentence]) -> dict[str, Table]:
    rows = [
        (type_, sentence.text[start:end], start, end, sentence.text, passage.place)
        for passage, sentence in zip(passages, sentences, strict=True)
        for start, end, type_ in sentence.spans
    ]
    by_type, by_text = (Counter(row[:width] for row in rows).most_common() for width in (1, 2))
    return {
        RECORDS: Table(("类型", "实体", "起点", "终点", "原文", "出处"), rows),
        "按类型": Table(("类型", "次数"), [(*key, count) for key, count in by_type]),
        "按实体": Table(("类型", "实体", "次数"), [(*key, count) for key, count in by_text]),
    }


def _record_table(records: Sequence[Record]) -> Table:
    slots = range(1, max((len(record.measurements) for record in records), default=0) + 1)
    rows = [_record_cells(record) for record in records]
    header = [
        *("构件", "构件类别", "位置", "病害", "特征", "数量原文", "数量", "共用数量", "量词", "分布"),
        *(f"{name}{slot}" for slot in slots for name in ("测量类别", "测量值", "数值", "上限", "单位")),
        *("其他", "备注", "原文", "出处"),
    ]
    used = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
    return _table([name for name in header if name in used or not name.startswith(("上限", "其他"))], rows)


def _record_cells(record: Record) -> Cells:
    cells: Cells = {
        "构件": record.member,
        "构件类别": record.member_kind,
        "位置": "，".join(record.locations),
        "病害": record.defect,
        "特征": "、".join(record.features),
        "分布": "、".join(record.distribution),
        "其他": "；".join(record.others),
        "备注": "；".join(dict.fromkeys([*_remarks(record), *record.notes])),
        "原文": record.source.text,
        "出处": record.source.place,
    }
    if tally := record.tally:
        cells |= {"数量原文": tally.count.text, "量词": tally.count.unit}
        # Summing these columns in Excel must count nothing twice.
        if record is tally.records[0] and not (tally.doubt or tally.whole or record.left_out):
            cells["数量" if len(tally.records) == 1 else "共用数量"] = tally.count.number
    for slot, each in enumerate(record.measurements, 1):
        cells |= {f"{name}{slot}": cell for name, cell in _measurement_cells(each).items()}
    return cells


def _measurement_cells(measurement: Measurement) -> Cells:
    value, qualifier, category = measurement.value, measurement.qualifier, measurement.category
    return {
        "测量类别": category if qualifier in category else qualifier + category,
        "测量值": measurement.bound + value.text,
        "数值": value.number,
        "上限": value.upper,
        "单位": value.unit,
    }


def _remarks(record: Record) -> Iterator[str]:
    if record.left_out:
        yield f"{record.left_out}，不计入合计"
    if tally := record.tally:
        if tally.doubt:
            yield f"数量不计入合计：{tally.doubt}"
        if tally.whole:
            yield f"数量是前面“{tally.whole.count.text}”的一部分"
        if len(tally.records) > 1:
            yield f"数量由{_defects(tally.records)}共用"
    for each in record.measurements:
        if len(each.records) > 1:
            yield f"测量值由{_defects(each.records)}共用"


def _defects(records: Sequence[Record]) -> str:
    return "、".join(record.defect for record in records)


def _total_tables(records: Sequence[Record]) -> Iterator[tuple[str, Table]]:
    is_needed = {
        "报告": len({record.source.report for record in records}) > 1,
        "所在": any(record.within for record in records),
    }
    units = dict.fromkeys(
        tally.count.unit
        for record in records
        for tally in (record.tally, *record.parts)
        if tally and tally.count.number
    )
    figures = [*map(_count_column, units), *(f"{name}（{unit}）" for unit, name in NAMES.items())]
    for title, grouping in _GROUPINGS.items():
        names = [name for name in grouping if is_needed.get(name, True)]
        rows = [
            dict(zip(names, key, strict=True)) | _total_cells(total)
            for key, total in sorted(totals(records, _key(names)).items())
        ]
        yield title, _table([*names, "记录数", *figures, "共用，未计入", "不明，未计入"], rows)


def _key(names: Sequence[str]) -> Callable[[Record], tuple[str, ...]]:
    return lambda record: tuple(_KEYS[name](record) for name in names)


def _count_column(unit: str) -> str:
    return f"数量（{unit or '无量词'}）"


def _total_cells(total: Total) -> Cells:
    return {
        "记录数": total.records,
        **{_count_column(unit): number for unit, number in total.counts.items()},
        **{f"{NAMES[unit]}（{unit}）": number for unit, number in total.extents.items()},
        "共用，未计入": "、".join(total.shared),
        "不明，未计入": "、".join(
            f"{count} 条记录的{name}" for name, count in total.unknown.items() if count
        ),
    }


def _table(header: Sequence[str], rows: Sequence[Cells]) -> Table:
    return Table(header, [[row.get(name) for name in header] for row in rows])


def _stacked(tables: dict[str, Table]) -> Table:
    rows: list[Cells] = [
        {"汇总方式": title, **dict(zip(table.header, row, strict=True))}
        for title, table in tables.items()
        for row in table.rows
    ]
    return _table(["汇总方式", *max((table.header for table in tables.values()), key=len)], rows)
