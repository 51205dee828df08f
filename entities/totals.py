"""Totals of records. A figure is added once, and only to a group that holds every record that shares it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from entities.amounts import AREA, LENGTH
from entities.measurements import extents
from entities.records import UNNAMED, Record, Tally

Key = tuple[str, ...]
NAMES = {LENGTH: "长度", AREA: "面积"}


@dataclass(slots=True)
class Total:
    """`counts` are by measure word and `extents` by unit. Neither holds what is `shared` or `unknown`."""

    records: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    extents: dict[str, float] = field(default_factory=dict)
    # Figures that are shared with another group, as text.
    shared: list[str] = field(default_factory=list)
    # How many records have a 数量, 长度 or 面积 that cannot be added.
    unknown: Counter[str] = field(default_factory=Counter)


def totals(records: Sequence[Record], key: Callable[[Record], Key]) -> dict[Key, Total]:
    keys = {record: key(record) for record in records if not record.advice}
    result = {each: Total(count) for each, count in Counter(keys.values()).items()}

    def groups(owners: Sequence[Record]) -> list[Total]:
        return [result[each] for each in dict.fromkeys(keys[owner] for owner in owners if owner in keys)]

    tallies = dict.fromkeys(each for record in keys for each in (record.tally, *record.parts) if each)
    owners = _owners(list(tallies))
    for tally in tallies:
        # A part is added only where its whole is not.
        if tally.whole and len(groups(owners.get(tally.whole, []))) < 2:
            continue
        own = groups(owners[tally])
        for total in own:
            if tally.count.number is None or tally.doubt:
                total.unknown["数量"] += sum(result.get(keys.get(r, ())) is total for r in tally.records)
            elif len(own) == 1:
                total.counts[tally.count.unit] += tally.count.number
            else:
                total.shared.append(tally.count.text)
    for record in keys:
        result[keys[record]].unknown["数量"] += record.tally is None
    for unit, number, measured in extents(list(keys)):
        if number is None:
            for record in keys.keys() & measured:
                result[keys[record]].unknown[NAMES[unit]] += 1
        elif len(own := groups(measured)) == 1:
            own[0].extents[unit] = round(own[0].extents.get(unit, 0) + number, 9)
        else:
            for total in own:
                total.shared.append(f"{number:g}{unit}")
    return result


def _owners(tallies: Sequence[Tally]) -> dict[Tally, list[Record]]:
    """The 5处 of 病害5处，其中裂缝3处 belongs to its parts as well, as it names no defect of its own."""
    owners = {tally: [*tally.records] for tally in tallies}
    for tally in tallies:
        if tally.whole in owners and tally.whole and tally.whole.records[0].defect == UNNAMED:
            owners[tally.whole] += tally.records
    return owners
