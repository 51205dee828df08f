"""Cutting a tagged sentence into phrases, each with at most one defect and one count."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from entities.amounts import Count, read_count
from entities.presets import Role
from entities.spans import Sentence

SUM = re.compile("总|累计|合计|共计?")
_CLAUSE_END = re.compile(r"[，,；;。：:！!？?（(]|(?=其中|但)")
_JOINER = re.compile(r"[、/和及与且并或伴]|导致|引起|造成|致使")
ANY_DEFECT = re.compile("病害|缺陷")
_DENIAL_BEFORE = re.compile(
    r"(?:未(?:见|发现|出现|发生|产生|查见|检出|观察到)|[没未]有(?:发现)?|不存在|无(?![法效砟缝力论人])|[未不]$)"
    r"(?!.*(?:而|仅|导致|引起|造成|致使|存在|发现|伴))"
)
_DENIAL_AFTER = re.compile(
    r"(?:[^，,。；;：:]*均)?[:：，,]?(?:未见|未发现|无|没有|不存在|已(?:修复|修补|整治|消除))(?:[，,。；;）)]|$)"
)
_REPAIR = re.compile("修补|修复|维修|整治|更换|清理|封闭|加固|处理|疏通|除锈|注浆")
_ADVICE = re.compile(f"建议|(?:(?<![相绝])对|(?<![对相预])应|需|须|及时|尽快).*(?:{_REPAIR.pattern})")
_MEASURED = (Role.CATEGORY, Role.VALUE)
_FIGURES = (Role.COUNT, Role.DISTRIBUTION, *_MEASURED)


class Item(NamedTuple):
    """An entity, and the unlabelled words `before` it in its clause."""

    role: Role
    type: str
    text: str
    before: str
    start: int
    end: int


class Clause(NamedTuple):
    sentence: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Phrase:
    """`opens` says whether it is the first of its clause. `lead` is all the text since the last entity."""

    items: list[Item]
    clause: Clause
    opens: bool
    lead: str
    # The role of that last entity.
    follows: Role | None

    def first(self, *roles: Role) -> Item | None:
        return next((item for item in self.items if item.role in roles), None)

    def texts(self, role: Role) -> list[str]:
        return [item.text for item in self.items if item.role == role]

    def upto(self, item: Item) -> str:
        """The clause as far as the item."""
        return self.clause.sentence[self.clause.start : item.start]

    @property
    def text(self) -> str:
        return self.clause.sentence[self.items[0].start : self.items[-1].end]

    @property
    def defect(self) -> str:
        """Empty if it names none. The words 病害 and 缺陷 name none."""
        return next((text for text in self.texts(Role.DEFECT) if not ANY_DEFECT.fullmatch(text)), "")

    @property
    def count(self) -> Count | None:
        return next(map(read_count, self.texts(Role.COUNT)), None)

    @property
    def counts_first(self) -> bool:
        return bool(self.count and self.defect) and self.first(Role.COUNT, Role.DEFECT) == self.first(
            Role.COUNT
        )

    @property
    def speaks_of_defects(self) -> bool:
        return bool(ANY_DEFECT.search(self.clause.text))

    @property
    def points_back(self) -> bool:
        return bool(re.search("[位在布]于", self.lead))

    @property
    def is_denied(self) -> bool:
        """未见裂缝、渗水 and 裂缝：无 deny a defect, as does 支座完好. 裂缝未见发展 does not."""
        defect = self.first(Role.DEFECT)
        if defect is None:
            return bool(re.search("完好|良好|正常|共设|设有|检查了|抽查", self.clause.text))
        if self.count:
            return self.count.number == 0
        return bool(
            _DENIAL_BEFORE.search(self.upto(defect))
            or defect.text.startswith(("未见", "未发现", "无明显"))
            or _DENIAL_AFTER.match(self.clause.sentence, defect.end, defect.end + 40)
        )

    def doubt_of(self, count: Item, has_member: bool, is_part: bool) -> str:
        """Why the count cannot be added as it stands, if it cannot."""
        text = self.clause.sentence
        if each := re.search("各|每|均(?!为)|分别", self.upto(count)):
            return f"有“{each[0]}”字，总数不明"
        if re.search("不?[多少]于|超过|至少|近$", count.before) or text.startswith(("以上", "余"), count.end):
            return "不是确数"
        if re.match("[合总小]计", text) or (not has_member and re.search("(?:全桥|本次).*共", text)):
            return "像是别处数量的合计"
        if text.startswith("其中") and not is_part:
            return "像是前文数量的一部分"
        return ""

    def is_advice(self, after_advice: bool) -> bool:
        """对裂缝进行封闭 is about a repair, but 裂缝2条需封闭 is a finding."""
        sentence, start, end = self.clause
        found, defect = _ADVICE.search(sentence, start, end), self.first(Role.DEFECT) or self.items[0]
        if found and found.start() <= defect.start:
            return True
        return after_advice and ("建议" in sentence[:start] or bool(_REPAIR.search(sentence, start, end)))


def phrases_of(sentence: Sentence, roles: Mapping[str, Role]) -> Iterator[Phrase]:
    done, follows = 0, None
    for clause, items in _clauses(sentence, roles):
        for index, part in enumerate(_split(items)):
            yield Phrase(part, clause, index == 0, sentence.text[done : part[0].start], follows)
            done, follows = part[-1].end, part[-1].role


def _clauses(sentence: Sentence, roles: Mapping[str, Role]) -> Iterator[tuple[Clause, list[Item]]]:
    text, items = sentence.text, list[Item]()
    clause_start = done = 0
    for start, end, type_ in sentence.spans:
        if ends := list(_CLAUSE_END.finditer(text, done, start)):
            if items:
                yield Clause(text, clause_start, ends[0].start()), items
            items, clause_start = [], ends[-1].end()
        before = text[max(done, clause_start) : start]
        items.append(Item(roles.get(type_, Role.OTHER), type_, text[start:end], before, start, end))
        done = end
    if items:
        last_end = _CLAUSE_END.search(text, done)
        yield Clause(text, clause_start, last_end.start() if last_end else len(text)), items


def _split(items: Sequence[Item]) -> list[list[Item]]:
    parts = [[items[0]]]
    for last, item in pairwise(items):
        roles = [each.role for each in parts[-1]]
        is_whole = Role.DEFECT in roles or last.role in (Role.COUNT, Role.VALUE)
        is_listed = is_whole and item.role not in _MEASURED and _JOINER.search(item.before)
        # In 破损的支座 the member follows its defect.
        is_next_member = item.role == Role.MEMBER and Role.DEFECT in roles and "的" not in item.before
        if is_listed or is_next_member:
            parts.append([item])
        elif item.role in (Role.DEFECT, Role.COUNT) and item.role in roles:
            # With nothing between two findings, the first ends at its defect or its last figure.
            cut = max(index for index, role in enumerate(roles, 1) if role in (Role.DEFECT, *_FIGURES))
            parts[-1:] = [parts[-1][:cut], [*parts[-1][cut:], item]]
        else:
            parts[-1].append(item)
    return parts
