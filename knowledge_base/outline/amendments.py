"""Amendments, which speak of clauses (将第三条修改为…) and must never be taken for those clauses."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from knowledge_base.clauses import DOTTED, NUMBER
from knowledge_base.outline.markers import numbered
from knowledge_base.readers.lines import Line

_CLAUSE = rf"(?:第\s*(?:{DOTTED}|{NUMBER})\s*条(?:之{NUMBER})?|{DOTTED}条?)"
_PARTS = rf"(?:[、和及至]?(?:{_CLAUSE}|第[(（]?{NUMBER}[)）]?[款项]))*"
_ADDS = "(?:增加|新增)[一两二三]"
_VERB = rf"(?:(?:修改|修订|调整|更?改|合并)为|{_ADDS}[条款项]|作如下修改|(?:予以)?(?:删[除去]|废止)[。；])"
_INSTRUCTION = re.compile(
    rf"(?:[(（]?{NUMBER}[、.．)）]\s*)?(?:"
    rf"[将在原]*(?:《[^《》]+》)?{_CLAUSE}{_PARTS}(?:中?的?“[^。]*”|之?[前后])?[，：\s]*{_VERB}"
    rf"|(?:删[除去]|废止)原?(?:《[^《》]+》)?{_CLAUSE}"
    rf"|{_ADDS}条，?作为)"
)


def with_whole_instructions(lines: Sequence[Line]) -> list[Line]:
    """In an amendment, each instruction and the wording that it quotes become one line."""
    marks = [index for index, line in enumerate(lines) if _INSTRUCTION.match(line.text)]
    # A closing article may amend other rules, and is an article still.
    if not marks or any((start := numbered(line.text)) and start.is_deep for line in lines[: marks[0]]):
        return list(lines)
    joined = list(lines[: marks[0]])
    for first, limit in pairwise([*marks, len(lines)]):
        end = _end_of_instruction(lines, first, limit)
        text = "\n".join(line.text for line in lines[first:end])
        joined += [replace(lines[first], text=text, level=0, amends=True), *lines[end:limit]]
    return joined


def _end_of_instruction(lines: Sequence[Line], start: int, limit: int) -> int:
    """After the last instruction may come the day it applies from, and the rules printed again in full."""
    open_quotes = 0
    for index in range(start + 1, limit):
        before = lines[index - 1].text
        # A quotation of several paragraphs may open in each and close only in the last.
        open_quotes = (
            0 if before.endswith(("”", "”。")) else open_quotes + before.count("“") - before.count("”")
        )
        if open_quotes > 0 or before.endswith(("：", ":", "；")):
            continue
        if index == start + 1 or before.endswith("”") or numbered(lines[index].text) or _closes(lines[index]):
            return index
    return limit


def _closes(line: Line) -> bool:
    return not line.is_table and bool(re.match(r"本(?:决定|通知|修)|此外|[^。；：]*$", line.text))
