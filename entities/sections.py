"""What a paragraph takes from the headings above it: its member, its place and its defect."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from entities.phrases import ANY_DEFECT
from entities.presets import Role
from entities.records import Record, is_numbered, without_number
from entities.reports import CAPTION, PICTURE, ROW, STYLED, Passage
from entities.spans import Sentence
from knowledge_base.outline.markers import is_title

# 病害及处治建议 heads details.
_SUMMARY = re.compile("结论|结语|[总小]结|汇总|[概综]述|总体|摘要|^[^及与和]*(?:评定|评价|建议)")
_SUMS_UP = re.compile(r"见[下附]?表|[如于]下?表|^(?:综上|总之|总体)")
_HEADING_WORDS = re.compile(r"(?:病害|缺陷|外观|检[查测]|结果|情况|状况|[和及与、\s])*")
_UNNUMBERED = "unnumbered"


@dataclass(eq=False, slots=True)
class Heading:
    """Its own `records` stand until the text below it gives the same defect: 裂缝统计表 is no crack."""

    marker: str
    members: list[str]
    locations: list[str]
    defects: list[str]
    is_summary: bool
    records: list[Record] = field(default_factory=list)

    def give_way(self, below: Sequence[Record]) -> list[Record]:
        """Takes away and returns those of its records that the ones below say again."""
        said = [own for own in self.records if any(own.defect in each.defect for each in below)]
        self.records = [own for own in self.records if own not in said]
        return said


class Outline:
    """The headings in force. Unless a style gives its level, the numbering that came first is the outer."""

    def __init__(self, roles: Mapping[str, Role]) -> None:
        self._roles = roles
        self.headings: list[Heading] = []

    def enter(self, passage: Passage, sentences: Sequence[Sentence]) -> Heading | None:
        """Moves on to the paragraph that opens with `passage`, and returns it if it is a heading."""
        heading = self._heading(passage, sentences[0]) if len(sentences) == 1 else None
        marker = heading.marker if heading else passage.marker
        for depth, outer in enumerate(self.headings):
            is_outranked = marker.startswith(STYLED) and not marker.startswith(outer.marker)
            if outer.marker == marker or is_outranked or (outer.marker == CAPTION and marker != ROW):
                del self.headings[depth:]
                break
        self.headings += [heading] if heading else []
        return heading

    @property
    def members(self) -> list[str]:
        return next((each.members for each in reversed(self.headings) if each.members), [])

    @property
    def defect(self) -> str:
        named = next((each.defects for each in reversed(self.headings) if each.defects), [])
        return named[0] if len(named) == 1 else ""

    def region(self, members: Sequence[str]) -> list[str]:
        """What places the members: under 3#墩 a 盖梁 is that pier's, but 4#墩 is another pier."""
        kinds = set(map(without_number, members))
        places = [
            text
            for each in self.headings
            for text in [*each.locations, *filter(is_numbered, each.members)]
            if without_number(text) not in kinds and not text.startswith(("上部", "下部"))
        ]
        return list(dict.fromkeys(places))

    def generality(self, passage: Passage, sentences: Sequence[Sentence]) -> int:
        """0 for details. A picture's caption, or prose that cites a table, is above a summary table."""
        sums_up = passage.marker == PICTURE or any(_SUMS_UP.search(sentence.text) for sentence in sentences)
        return sum(each.is_summary for each in self.headings) + 2 * sums_up

    def _heading(self, passage: Passage, sentence: Sentence) -> Heading | None:
        named, rest = dict[Role, list[str]](), sentence.text
        for start, end, type_ in reversed(sentence.spans):
            named.setdefault(self._roles.get(type_, Role.OTHER), []).insert(0, sentence.text[start:end])
            rest = rest[:start] + rest[end:]
        if not _is_heading(passage, named.keys(), rest):
            return None
        members, locations = named.get(Role.MEMBER, []), named.get(Role.LOCATION, [])
        if not re.search("[、和及与]", rest):
            members, locations = members[-1:], locations + members[:-1]
        defects = [name for name in named.get(Role.DEFECT, []) if not ANY_DEFECT.fullmatch(name)]
        is_summary = bool(_SUMMARY.search(passage.text))
        return Heading(passage.marker or _UNNUMBERED, members, locations, defects, is_summary)


def _is_heading(passage: Passage, roles: Set[Role], rest: str) -> bool:
    """`rest` is its text without the entities."""
    marker, text = passage.marker, passage.text.rstrip("：:")
    if marker in (ROW, PICTURE) or (Role.DEFECT in roles and roles & {Role.COUNT, Role.VALUE}):
        return False
    if marker.startswith(STYLED):
        return True
    if not is_title(text) or re.search("完好|良好|正常|未见|未发现", text):
        return False
    if text != passage.text:
        return True
    if Role.DEFECT in roles:
        # (1) 支座锈蚀 is an item of a list, but (1) 锈蚀 and 2.1 支座锈蚀 are headings.
        is_item = not marker or (Role.MEMBER in roles and re.search("[1○][).、]$", marker))
        return not is_item or bool(re.search("情况|统计|一览", rest))
    return bool(marker or _HEADING_WORDS.fullmatch(rest)) or len(text) <= 10
