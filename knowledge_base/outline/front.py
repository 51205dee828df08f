"""What stands before the text proper: the title and the table of contents."""

import re
from collections.abc import Sequence

from knowledge_base.outline.markers import (
    APPENDIX,
    LONGEST_TITLE,
    is_title,
    numbered,
    opens_paragraph,
    tidy_title,
)
from knowledge_base.readers.lines import LEADER, Line

_CONTENTS = re.compile(r"目\s*[录次]|contents", re.IGNORECASE)
_PAGE = re.compile(r"[\s.…·•．⋯_(（-]+(?:\d{1,4}|[IVXⅠ-Ⅻ]{1,5})[)）]?$")
_NAMES_A_DOCUMENT = re.compile(
    r"(?:法|法典|条例|规则|规范|规程|细则|规定|预案|(?<!行业)(?<!国家)(?<!企业)(?<!团体)(?<!地方)标准|指南|手册|导则|技术条件|技术要求|通知|决定|解释|意见|指导书)"
    r"》?\s*(?:[(（][^()（）]*[)）])*$"
)
_NO_TITLE = re.compile(r"前言|引言|总则|概述|说明|范围|摘录|节选|ICS.*|[A-Z/]+\s*[\d.—-]+")


def without_contents(lines: Sequence[Line]) -> list[Line]:
    """The lines, less any table of contents."""
    entries = [_entry(line) for line in lines]
    last_seen = {entry: index for index, entry in enumerate(entries)}
    dropped = {
        index for index, line in enumerate(lines) if LEADER.search(line.text[-30:]) and not line.is_table
    }
    for start in (index for index, line in enumerate(lines) if _CONTENTS.fullmatch(line.text)):
        listed: set[str] = set()
        end = start + 1
        for index in range(start + 1, len(lines)):
            line = lines[index]
            has_page = bool(_PAGE.search(line.text[-30:].rstrip(" |")))
            if (entries[index] in listed and not has_page) or "。" in line.text:
                break
            # Any other line may be the first half of a long entry, so it goes if an entry follows.
            if has_page or (last_seen[entries[index]] > index and not line.level):
                listed.add(entries[index])
                end = index + 1
            elif index > end + 1:
                break
        dropped.update(range(start, end))
    return [line for index, line in enumerate(lines) if index not in dropped]


def find_title(lines: Sequence[Line]) -> str:
    """The line that names the document, or an empty string."""
    opening = []
    for line in lines[:15]:
        if line.is_table or _is_numbered(line) or line.text.endswith("。"):
            break
        if not APPENDIX.match(line.text) and not _NO_TITLE.fullmatch(tidy_title(line.text)):
            opening.append(line)
    if opening and [line for line in lines if line.level == 1] == [opening[0]]:
        return opening[0].text
    titles = [line for line in opening if len(line.text) <= 100 and is_title(line.text[-LONGEST_TITLE:])]
    named = [line for line in titles if _NAMES_A_DOCUMENT.search(line.text)]
    # Otherwise a lone line above the first chapter or clause.
    lone = [
        line for line in titles if line is lines[0] and not line.level and any(map(_is_numbered, lines[1:2]))
    ]
    return next((line.text for line in named + lone), "")


def _is_numbered(line: Line) -> bool:
    return opens_paragraph(line.text) or numbered(line.text) is not None


def _entry(line: Line) -> str:
    return "".join(_PAGE.sub("", line.text[:120]).split())
