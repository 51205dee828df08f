"""Cutting a tagged sentence into phrases, each with at most one defect and one count."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from entities.presets import Role
from entities.spans import Sentence

_CLAUSE_END = re.compile(r"[，,；;。：:！!？?（(]|(?=其中)|(?=但)")
_JOINER = re.compile(r"[、/和及与且并或伴]|导致|引起|造成|致使")
_NEGATION = re.compile(
    r"(?:未(?:见|发现|出现|发生|产生|查见|检出|观察到)|[没未]有|不存在|未曾|无(?!法|效|砟|缝|力|论))"
    r"(?!.*(?:但|而|仅|导致|引起|造成|致使|.存在|.伴))"
)
_ABSENT = re.compile(r"[:：，,]?(?:均?未见|均?未发现|无|没有|不存在|已(?:修复|修补|整治|消除))[，,。；;）)]")
_REPAIR = re.compile(
    "建议|(?:对|应|需|须|及时|尽快).*(?:修补|修复|维修|整治|更换|清理|封闭|加固|处理|疏通|除锈|注浆)"
)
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


@dataclass(slots=True)
class Phrase:
    """`opens` says whether it is the first of its clause, whose text begins at `clause_start`."""

    sentence: str
    items: list[Item]
    opens: bool
    clause_start: int
    clause_end: int
    # The unlabelled words since the last phrase, punctuation included.
    lead: str = ""
    counted_first: bool = field(init=False)

    def __post_init__(self) -> None:
        roles = [item.role for item in self.items if item.role in (Role.COUNT, Role.DEFECT)]
        self.counted_first = roles == [Role.COUNT, Role.DEFECT]

    def first(self, role: Role) -> Item | None:
        return next((item for item in self.items if item.role == role), None)

    def texts(self, role: Role) -> list[str]:
        return [item.text for item in self.items if item.role == role]

    def upto(self, item: Item) -> str:
        """The clause as far as the item."""
        return self.sentence[self.clause_start : item.start]

    @property
    def text(self) -> str:
        return self.sentence[self.items[0].start : self.items[-1].end]

    @property
    def clause(self) -> str:
        return self.sentence[self.clause_start : self.clause_end]

    @property
    def is_advice(self) -> bool:
        return bool(_REPAIR.search(self.clause))

    @property
    def is_denied(self) -> bool:
        """未见裂缝、渗水 and 裂缝：无 deny a defect. 裂缝未见发展 does not."""
        defect = self.first(Role.DEFECT)
        return defect is not None and bool(
            _NEGATION.search(self.upto(defect))
            or defect.text.startswith(("未见", "未发现", "无明显"))
            or _ABSENT.match(self.sentence[defect.end : defect.end + 8] + "。")
        )


def phrases_of(sentence: Sentence, roles: Mapping[str, Role]) -> Iterator[Phrase]:
    text, done = sentence.text, 0
    for start, end, items in _clauses(sentence, roles):
        for index, part in enumerate(_split(items)):
            yield Phrase(text, part, index == 0, start, end, text[done : part[0].start])
            done = part[-1].end


def _clauses(sentence: Sentence, roles: Mapping[str, Role]) -> Iterator[tuple[int, int, list[Item]]]:
    text, spans = sentence
    items: list[Item] = []
    clause_start = done = 0
    for start, end, type_ in [*spans, (len(text), len(text), "")]:
        if ends := list(_CLAUSE_END.finditer(text, done, start)):
            yield from [(clause_start, ends[0].start(), items)] if items else []
            items, clause_start = [], ends[-1].end()
        if type_:
            before = text[max(done, clause_start) : start]
            items.append(Item(roles.get(type_, Role.OTHER), type_, text[start:end], before, start, end))
        done = end
    yield from [(clause_start, len(text), items)] if items else []


def _split(items: Sequence[Item]) -> list[list[Item]]:
    parts = [[items[0]]]
    for last, item in pairwise(items):
        part = parts[-1]
        roles = [each.role for each in part]
        is_whole = Role.DEFECT in roles or last.role in (Role.COUNT, Role.VALUE)
        if item.role not in _MEASURED and is_whole and _JOINER.search(item.before):
            parts.append([item])
        elif item.role in (Role.DEFECT, Role.COUNT) and item.role in roles:
            # With nothing between two findings, the first ends at its last figure.
            ends = [i for i, role in enumerate(roles, 1) if role == Role.DEFECT or role in _FIGURES]
            cut = ends[-1]
            parts[-1:] = [part[:cut], [*part[cut:], item]]
        elif (
            item.role == Role.COUNT and Role.DEFECT in roles and Role.VALUE in roles[-1:] and not item.before
        ):
            parts.append([item])
        else:
            part.append(item)
    return parts
