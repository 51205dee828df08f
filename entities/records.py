"""Defect records: a row for each defect, and the counts and measurements that rows own or share."""

import re
from dataclasses import dataclass, field

from entities.amounts import Count, Value
from entities.reports import Passage

UNNAMED = "（未写明）"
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
    """One defect. A record of repair `advice` is listed, and left out of every total."""

    source: Passage
    members: list[str]
    locations: list[str]
    defect: str
    features: list[str]
    tally: Tally | None = None
    # Counts that are parts of `tally`.
    parts: list[Tally] = field(default_factory=list)
    distribution: list[str] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    # Entities of types that have no role, as "type：text".
    others: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: bool = False

    @property
    def member(self) -> str:
        return "、".join(self.members) or UNNAMED

    @property
    def member_kind(self) -> str:
        return "、".join(dict.fromkeys(map(without_number, self.members))) or UNNAMED


def without_number(member: str) -> str:
    """3-6#梁 is a 梁, and R2#T梁 a T梁."""
    return _MEMBER_NUMBER.sub("", member) or member
