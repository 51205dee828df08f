"""What a report says more than once: in a merged cell, in a summary, or in both prose and a table."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from entities.records import UNNAMED, Record, is_numbered, without_number
from entities.reports import ROW
from knowledge_base.records import grouped

_WHOLE_PART = re.compile(f"[上下]部|结构|桥面系|附属|全桥|{UNNAMED}")


def share_merged(row: Sequence[Record], above: Sequence[Record]) -> list[Record]:
    """The row's records, sharing the figures of merged cells. One that only goes on becomes its first."""
    return [_shared(record, above) for record in row]


def _shared(record: Record, above: Sequence[Record]) -> Record:
    def is_merged(text: str) -> bool:
        return any(re.search(rf"(?<![\d.]){re.escape(text)}", cell) for cell in record.source.merged)

    twin = next((each for each in above if _subject(each) == _subject(record)), None)
    ordered = [twin, *above] if twin else above
    earlier = {(each.category, each.value): each for one in ordered[::-1] for each in one.measurements}
    shared = {
        own: earlier[own.category, own.value]
        for own in record.measurements
        if is_merged(own.value.text) and (own.category, own.value) in earlier
    }
    count = record.tally.count if record.tally and is_merged(record.tally.count.text) else None
    tally = next((each.tally for each in ordered if each.tally and each.tally.count == count), None)
    unshared = [each for each in record.measurements if each not in shared]
    # Without a count, a row with a measurement of its own is a defect of its own.
    if twin and twin.tally is tally and (tally or not (record.tally or unshared)):
        for each in unshared:
            each.records, each.tally = [twin], tally
        twin.measurements += unshared
        twin.notes.append("占表格的几行")
        return twin
    if tally:
        tally.share([record])
    for each in shared.values():
        each.records.append(record)
    record.measurements = [shared.get(own, own) for own in record.measurements]
    return record


def mark_repeats(records: Sequence[Record], warn: Callable[[str], None]) -> None:
    """`records` are those of one report. `warn` is told where a summary counts more than its details."""
    found = [record for record in records if not record.left_out]
    _mark_summaries(found, warn)
    firsts: dict[Hashable, Record] = {}
    for record in (each for each in found if not each.left_out and _has_figures(each)):
        values = tuple(each.value.in_metres or each.value.text for each in record.measurements)
        first = firsts.setdefault((_subject(record), record.tally and record.tally.count, values), record)
        if first.source.place == record.source.place or not record.members:
            continue
        # Two rows of a table may well be two like cracks. The same figures in prose and in a table are one.
        if values and (first.source.marker == ROW) != (record.source.marker == ROW):
            record.leave_out(f"与 {first.source.place}重复")
        else:
            record.notes.append(f"与 {first.source.place}相同，都已计入，请核对")


def _mark_summaries(records: Sequence[Record], warn: Callable[[str], None]) -> None:
    """A summary's defect is left out if the details have it. What only the summary has is counted."""
    named = [(name, each) for each in records for name in (*(each.members or [UNNAMED]), *each.within)]
    by_member, by_kind = grouped(named), grouped((without_number(name), each) for name, each in named)
    summaries = grouped(
        ((each.generality, each.member, each.defect, *each.within, _has_figures(each)), each)
        for each in records
        if each.generality
    )
    for alike in sorted(summaries.values(), key=lambda group: group[0].generality):
        summary = alike[0]
        groups = [by_member[name] for name in summary.members if is_numbered(name)] or [
            group
            for kind, group in by_kind.items()
            if _WHOLE_PART.search(summary.member) or kind == UNNAMED or _alike(kind, summary.member_kind)
        ]
        details = [each for group in groups for each in group if _is_detail_of(summary, each)]
        counts = Counter[str]()
        for tally in {each.tally for each in details}:
            counts.update({tally.count.unit: tally.count.number or 0} if tally else {})
        for record in alike if details else []:
            record.leave_out(f"概述、结论或图注，明细见 {details[0].source.place}")
            count = record.tally.count if record.tally and len(record.tally.records) == 1 else None
            if count and (count.number or 0) > counts[count.unit]:
                record.notes.append(
                    gap := f"这里是{count.text}，明细里只数到{counts[count.unit]}{count.unit}"
                )
                warn(f"{record.source.place}：“{record.defect}”在{gap}。合计按明细算，请核对。")


def _is_detail_of(summary: Record, record: Record) -> bool:
    is_elsewhere = summary.within and record.within and not set(summary.within) <= set(record.within)
    return (
        record.generality < summary.generality
        and not (record.left_out or is_elsewhere)
        and (summary.defect == UNNAMED or _alike(summary.defect, record.defect))
        and (_has_figures(record) or not _has_figures(summary))
    )


def _subject(record: Record) -> tuple[object, ...]:
    return (*record.members, record.defect, frozenset(record.locations), frozenset(record.features))


def _has_figures(record: Record) -> bool:
    return bool(record.tally or record.measurements)


def _alike(first: str, second: str) -> bool:
    """Whether one name may cover the other, as 主梁 does 梁, or 开裂 does 裂缝."""
    return first in second or second in first or bool(set(first) & set(second) & set("梁墩台拱索裂锈水"))
