"""The headings that are not clauses: chapters, styled lines, and lines that only look the part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge_base.outline.markers import (
    CAPTION,
    COMMAND,
    DIVISION,
    ITEM,
    ORDINAL,
    SINGLE,
    Numbered,
    is_title,
    tidy_title,
)
from knowledge_base.outline.sequence import outer_heading, restarts
from knowledge_base.readers.lines import Line

# A heading closes those of the same or a greater rank.
_DIVISION_RANKS = {"编": 1, "篇": 1, "部分": 1, "分编": 2, "章": 3, "节": 4}
_ORDINAL_RANK, _STYLED_RANK, _SUBHEADING_RANK, _CLAUSE_RANK, _PLAIN_RANK = 5, 10, 19, 20, 40
_STANDALONE = re.compile("前言|引言|序言|附则|参考文献|.{0,4}用词说明|引用标准名录")
# Standards group the clauses of a section under Ⅰ 一般规定, Ⅱ 曲线.
_ROMAN = re.compile(r"[(（]?(?:[Ⅰ-Ⅻ]|[IVX]{1,4})(?:[)）]|\s)\s*[一-鿿]")
_WORDS = re.compile(r"[一-鿿、]{2,16}")


@dataclass(frozen=True, slots=True)
class Heading:
    name: str
    rank: int
    level: int = 0
    start: Numbered | None = None
    # Whether its own words are worth a point if nothing stands under it.
    is_text: bool = False

    def closes(self, other: "Heading") -> bool:
        if other.start and other.start.is_article:
            return True
        if self.start and other.start:
            return self.start.order[: len(other.start.order)] != other.start.order or self.rank <= other.rank
        if self.level and other.level:
            return self.level <= other.level
        return self.rank <= other.rank or (other.name != "附则" and bool(_STANDALONE.fullmatch(other.name)))


def find_headings(lines: Sequence[Line], starts: Mapping[int, Numbered]) -> dict[int, Heading]:
    """Every line that opens something, by index."""
    found: dict[int, Heading] = {}
    for low, high in pairwise([-1, *starts, len(lines)]):
        found.update(_between(lines, low, high, starts))
        if start := starts.get(high):
            name = f"{start.label} {tidy_title(start.rest)[:40]}".strip()
            found[high] = Heading(name, _clause_rank(start), lines[high].level, start, is_text=True)
    return found


def _clause_rank(start: Numbered) -> int:
    """Every other rank is left free for a heading that groups clauses."""
    return _CLAUSE_RANK + 2 * len(start.order)


def _between(
    lines: Sequence[Line], low: int, high: int, starts: Mapping[int, Numbered]
) -> Iterator[tuple[int, Heading]]:
    """The headings between two clauses. Inside a clause, a short line is text by default."""
    previous, following = starts.get(low), starts.get(high)
    in_clause = bool(previous and not (following and restarts(previous, following)))
    outer = outer_heading(lines, low, high) if previous else None
    # Under articles, （三） is an item even so.
    outer = None if outer and previous and previous.is_article and lines[outer].text[0] in "(（" else outer
    for index in range(low + 1, high):
        line = lines[index]
        if line.is_table or line.amends or CAPTION.match(line.text):
            continue
        heading = _declared(line)
        if heading and heading.is_text and in_clause and _is_inner(line, lines[low], starts[low]):
            continue
        if not heading and is_title(line.text) and index + 1 < len(lines):
            if ordinal := ORDINAL.match(line.text):
                if index == outer or not (in_clause or _in_list(lines, index)):
                    heading = Heading(tidy_title(line.text), _ORDINAL_RANK + bool(ordinal[2]), is_text=True)
            elif index + 1 == high and following and following.is_article and _is_subheading(lines, index):
                heading = Heading(line.text, _SUBHEADING_RANK, is_text=True)
            elif index + 1 == high and following and following.is_deep and _ROMAN.match(line.text):
                heading = Heading(tidy_title(line.text), _clause_rank(following) - 1, is_text=True)
            elif not starts and _stands_above_prose(lines, index):
                heading = Heading(tidy_title(line.text), _PLAIN_RANK, is_text=True)
        if heading:
            in_clause = False
            yield index, heading


def _is_inner(line: Line, opening: Line, start: Numbered) -> bool:
    """Whether a line with a heading's style is only an item or a lead-in of the clause above it."""
    if 0 < opening.level < line.level:
        return start.is_deep or bool(ITEM.match(line.text))
    return not opening.level and bool(ITEM.match(line.text) or line.text.endswith(("：", ":", "，")))


def _is_subheading(lines: Sequence[Line], index: int) -> bool:
    """A few words between the end of one article, or a chapter's heading, and the next article."""
    before = lines[index - 1]
    closed = before.text.endswith("。") or before.is_table or DIVISION.match(before.text)
    return bool(index and closed and _WORDS.fullmatch(lines[index].text))


def _declared(line: Line) -> Heading | None:
    division = DIVISION.match(line.text)
    # 第二节车厢应关门 is a rule about a carriage.
    is_rule = (
        division and not line.level and " " not in " ".join(line.text.split()) and COMMAND.search(line.text)
    )
    if division and not is_rule and is_title(line.text.replace("，", "")):
        name = f"{''.join(division[0].split())} {tidy_title(line.text[division.end() :])}".strip()
        return Heading(name, _DIVISION_RANKS[division[2]], line.level)
    name = tidy_title(line.text)
    if _STANDALONE.fullmatch(name):
        return Heading(name, _DIVISION_RANKS["章"], line.level)
    if line.level and len(name) <= 80 and not line.text.endswith(("。", "；")):
        return Heading(name, _STYLED_RANK + line.level, line.level, is_text=True)
    return None


def _in_list(lines: Sequence[Line], index: int) -> bool:
    """Items follow a colon or one another, where a heading has text of its own between it and the next."""

    def is_sibling(line: Line) -> bool:
        return bool(ORDINAL.match(line.text)) and (line.text[0] in "(（") == (lines[index].text[0] in "(（")

    before = lines[index - 1] if index else Line("")
    return before.text.endswith(("：", ":")) or is_sibling(before) or is_sibling(lines[index + 1])


def _stands_above_prose(lines: Sequence[Line], index: int) -> bool:
    text, below = lines[index].text, lines[index + 1]
    if ITEM.match(text) or "：" in text or (index and lines[index - 1].text.endswith(("：", ":"))):
        return False
    short = len(text) <= 20 and not re.search(r"\d", SINGLE.sub("", text, count=1))
    return short and not below.is_table and not is_title(below.text)
