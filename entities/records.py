"""Defect records: a row for each defect, and the counts and measurements that rows own or share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from entities.amounts import Count, Value
from entities.phrases import Clause, Item
from entities.presets import Role
from entities.reports import Passage

UNNAMED = "（未写明）"
ADVICE = "维修建议"
_NUMERAL = "[一二三四五六七八九十]+"
_MEMBER_NUMBER = re.compile(
    rf"第?(?:[A-Za-z]{{1,2}}-?)?\d[\d.-]*\s*[#＃号]?(?:[跨孔片联](?=.))?(?:[~～至到、，,-](?=[A-Za-z\d]))?"
    rf"|第{_NUMERAL}[跨孔片联号]|{_NUMERAL}号|\s"
)


@dataclass(eq=False, slots=True)
class Tally:
    """A count, which several `records` may share. With a `doubt` it is shown but never added."""

    count: Count
    records: list["Record"] = field(repr=False)
    doubt: str = ""
    # The count that this one is a part of: 裂缝5条，其中2条渗水.
    whole: "Tally | None" = None

    def share(self, records: Sequence["Record"]) -> None:
        self.records += records
        for record in records:
            record.tally = self
            for measurement in record.measurements:
                measurement.tally = self


@dataclass(eq=False, slots=True)
class Measurement:
    """`qualifier` is a word such as 总 or 最大, and `bound` one such as 小于."""

    category: str
    qualifier: str
    bound: str
    value: Value
    records: list["Record"] = field(repr=False)
    # The count of what was measured.
    tally: Tally | None = None
    is_part: bool = False


@dataclass(eq=False, slots=True)
class Record:
    """One defect. One that has a reason to be `left_out` is listed, and is in no total."""

    source: Passage
    members: list[str]
    locations: list[str]
    defect: str
    features: list[str] = field(default_factory=list)
    tally: Tally | None = None
    # Counts that are parts of `tally`.
    parts: list[Tally] = field(default_factory=list)
    distribution: list[str] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    # Entities of types that have no role, as "type：text".
    others: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: str = ""
    # The numbered spans and members that its member is in: 第3孔 for a 2#梁.
    within: list[str] = field(default_factory=list)
    # 0 in a report's details, and more in its summaries.
    generality: int = 0

    @property
    def member(self) -> str:
        return "、".join(self.members) or UNNAMED

    @property
    def member_kind(self) -> str:
        return "、".join(dict.fromkeys(map(without_number, self.members))) or UNNAMED

    def leave_out(self, reason: str) -> None:
        """Those that share its figures go with it, or the figures would be counted after all."""
        shared = [each.records for each in (self.tally, *self.measurements) if each]
        for record in (self, *chain.from_iterable(shared)):
            record.left_out = record.left_out or reason

    def describe(self, items: Sequence[Item]) -> None:
        # A member that is named after the defect places it, unless it is the only one: 裂缝1条，位于2#梁.
        self.members = self.members or [item.text for item in items if item.role == Role.MEMBER]
        lists = {
            Role.MEMBER: self.locations,
            Role.LOCATION: self.locations,
            Role.FEATURE: self.features,
            Role.DISTRIBUTION: self.distribution,
            Role.OTHER: self.others,
        }
        for item in items:
            text = f"{item.type}：{item.text}" if item.role == Role.OTHER else item.text
            if item.role in lists and text not in (*lists[item.role], *self.members):
                lists[item.role].append(text)


@dataclass(eq=False, slots=True)
class Finding:
    """Defects that are listed together, and so share their count and measurements."""

    records: list[Record]
    clause: Clause
    tally: Tally | None = None
    is_part: bool = False
    # Whether its count was given as a sum, with a word such as 共.
    is_sum: bool = False
    # A count after the list, or a measurement, closes it.
    is_open: bool = True

    @property
    def defects(self) -> list[str]:
        return [record.defect for record in self.records]

    def is_joined_by(self, clause: Clause) -> bool:
        return self.is_open and clause == self.clause

    def join(self, records: Sequence[Record]) -> None:
        self.records += records
        if self.tally:
            self.tally.share(records)


def is_numbered(name: str) -> bool:
    return bool(re.search(rf"(?:\d|{_NUMERAL})\s*[#＃号跨孔联]", name))


def without_number(member: str) -> str:
    """3-6#梁 is a 梁, and R2#T梁 a T梁."""
    return _MEMBER_NUMBER.sub("", member) or member
