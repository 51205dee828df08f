"""Reading a phrase's measurements, and choosing those that add up to a total length or area."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entities.amounts import AREA, LENGTH, read_value
from entities.phrases import SUM, Phrase
from entities.presets import Role
from entities.records import Measurement, Record, Tally

_QUALIFIER = re.compile(f"{SUM.pattern}|最[大小长短宽深]|平均|[单每][处条个块根道]|均|各")
_EXTREME = re.compile("max|min", re.IGNORECASE)
_BOUND = re.compile("不?[大小]于|[不未]?超过|不足|[<>≤≥＜＞]")
_LENGTH_NAME = re.compile(r"[^宽深高厚×]*长度?|[Ll](?:总|max|min|MAX|MIN)?|[∑Σ][Ll]")


class Extent(NamedTuple):
    """A length or area in metres that belongs to `records`. It has no `number` if it cannot be added."""

    unit: str
    number: float | None
    records: list[Record]


def measurements_of(
    phrase: Phrase, records: list[Record], tally: Tally | None, is_part: bool
) -> Iterator[Measurement]:
    category = qualifier = ""
    names: list[str] = []
    sentence, start = phrase.clause.sentence, phrase.items[0].start - len(phrase.items[0].before)
    for item in phrase.items:
        if item.role == Role.CATEGORY:
            names.append(item.text)
        elif item.role == Role.COUNT:
            start = item.end
        elif item.role == Role.VALUE:
            words = sentence[start : item.end]
            said = _QUALIFIER.search(words)
            # In 长度分别为1m、2m the second value has the name of the first.
            if names or said:
                qualifier = said[0] if said else ""
            category = "×".join(names) or category or ("长度" if qualifier == "最长" else "")
            bound = _BOUND.search(sentence, start, item.start)
            value = read_value(item.text, bool(_LENGTH_NAME.fullmatch(category)))
            yield Measurement(category, qualifier, bound[0] if bound else "", value, records, tally, is_part)
            names, start = [], item.end


def is_total(measurement: Measurement) -> bool:
    return bool(re.search(f"{SUM.pattern}|[∑Σ]", measurement.qualifier + measurement.category))


def extents(records: Sequence[Record]) -> Iterator[Extent]:
    """At most one length and one area for each record, so that nothing is added twice."""
    measurements = dict.fromkeys(each for record in records for each in record.measurements)
    for unit in (LENGTH, AREA):
        groups: dict[tuple[tuple[Record, ...], bool], list[Measurement]] = {}
        for each in measurements:
            if _unit(each) == unit:
                groups.setdefault((tuple(each.records), is_total(each)), []).append(each)
        covered: set[Record] = set()
        for group in sorted(groups.values(), key=_preference):
            number = _sum(group)
            left = [record for record in group[0].records if record not in covered]
            if left:
                yield Extent(unit, number if left == group[0].records else None, left)
            covered.update(left)


def _unit(measurement: Measurement) -> str:
    metric = measurement.value.in_metres
    if metric and metric[1] == AREA:
        return AREA
    if _LENGTH_NAME.fullmatch(measurement.category):
        return LENGTH
    return AREA if measurement.category.endswith("面积") or measurement.category == "S" else ""


def _preference(group: Sequence[Measurement]) -> tuple[bool, int]:
    """Values that cover a known count, then a stated total, then values of an unknown count."""
    return _sum(group) is None, 1 if is_total(group[0]) else 0 if group[0].tally else 2


def _sum(group: Sequence[Measurement]) -> float | None:
    """The whole extent, if the values are known to give it. One value for 3处 may be each one's or all's."""
    numbers = []
    for each in group:
        metric = each.value.in_metres
        is_sample = (each.qualifier and not is_total(each)) or _EXTREME.search(each.category)
        is_exact = metric and metric[1] == _unit(each) and each.value.upper is None and not each.bound
        if metric and is_exact and not is_sample and not each.is_part:
            numbers.append(metric[0])
    tally = group[0].tally
    if not numbers or (tally and (tally.doubt or tally.whole)):
        return None
    if is_total(group[0]):
        return numbers[0] if len(numbers) == 1 else None
    is_complete = tally is None or tally.count.number == len(numbers) or group[0].value.repeated
    return sum(numbers) if is_complete else None
