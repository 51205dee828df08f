"""Totals of records. A figure is added once, and only to a group that holds every record that shares it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from entities.amounts import AREA, LENGTH
from entities.measurements import extents
from entities.records import UNNAMED, Record, Tally

Key = tuple[str, ...]
NAMES = {LENGTH: "长度", AREA: "面积"}


@dataclass(eq=False, slots=True)
class Total:
    """`counts` are by measure word and `extents` by unit. Neither holds what is `shared` or `unknown`."""

    records: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    extents: dict[str, float] = field(default_factory=dict)
    # Figures that are shared with another group, as text.
    shared: list[str] = field(default_factory=list)
    # How many records have a 数量, 长度 or 面积 that cannot be added.
    unknown: Counter[str] = field(default_factory=Counter)


_Groups = dict[Record, Total]


def totals(records: Sequence[Record], key: Callable[[Record], Key]) -> dict[Key, Total]:
    result: dict[Key, Total] = {}
    groups = {record: result.setdefault(key(record), Total()) for record in records if not record.left_out}
    for record, total in groups.items():
        total.records += 1
        tally = record.tally
        if not tally or tally.doubt or tally.count.number is None:
            total.unknown["数量"] += 1
    _add_counts(groups)
    _add_extents(groups)
    return result


def _add_counts(groups: _Groups) -> None:
    owners = _owners(list(groups))
    for tally, records in owners.items():
        # A part is added only where its whole is not.
        is_within = tally.whole and len(_holding(groups, owners.get(tally.whole, []))) < 2
        if is_within or tally.doubt or tally.count.number is None:
            continue
        holding = _holding(groups, records)
        for total in holding:
            if len(holding) == 1:
                total.counts[tally.count.unit] += tally.count.number
            else:
                total.shared.append(tally.count.text)


def _add_extents(groups: _Groups) -> None:
    for unit, number, records in extents(list(groups)):
        holding = _holding(groups, records)
        for total in holding:
            if number is None:
                total.unknown[NAMES[unit]] += sum(groups.get(record) is total for record in records)
            elif len(holding) == 1:
                total.extents[unit] = round(total.extents.get(unit, 0) + number, 9)
            else:
                total.shared.append(f"{number:.12g}{unit}")


def _holding(groups: _Groups, records: Sequence[Record]) -> list[Total]:
    return list(dict.fromkeys(groups[record] for record in records if record in groups))


def _owners(records: Sequence[Record]) -> dict[Tally, list[Record]]:
    """The 5处 of 病害5处，其中裂缝3处 belongs to its parts as well, as it names no defect of its own."""
    owners = {each: [*each.records] for record in records for each in (record.tally, *record.parts) if each}
    for tally in owners:
        if tally.whole and tally.whole in owners and tally.whole.records[0].defect == UNNAMED:
            owners[tally.whole] += tally.records
    return owners
