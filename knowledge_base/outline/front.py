"""What stands around the text proper: the title, the table of contents and the signature."""

import re
from collections.abc import Sequence

from knowledge_base.clauses import NUMBER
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
    r"(?:法|法典|条例|规则|规范|规程|细则|规定|预案|(?<!行业)(?<!国家)(?<!企业)(?<!团体)(?<!地方)标准|指南|手册|导则|技术条件|技术要求|通知|决定|解释|意见|指导书|须知|制度)"
    r"》?\s*(?:[(（][^()（）]*[)）])*$"
)
_NO_TITLE = re.compile(r"前言|引言|总则|概述|说明|范围|摘录|节选|ICS.*|(?:代替\s*)?[A-Z/]+\s*[A-Z\d .—-]*")
_STANDARD_CODE = re.compile(r"(?:代替\s*)?[A-Z/]{2,8}\s*[\d.]+\s*[—–-]\s*\d{4}")
_PART_OF_STANDARD = re.compile(r"第\s*\d+\s*部分[:：]")
_LETTERHEAD = re.compile(r"(?:文件|号|[)）]|日|[行企]业标准|国家标准)$")
_DATE = rf"(?:\d{{4}}|[〇○零一二三四五六七八九]{{4}})\s*年\s*{NUMBER}\s*月\s*{NUMBER}\s*日"
_CIRCULATION = re.compile(
    rf"(?:抄[送报]|主题词)[:：].*|[^。]{{0,40}}{_DATE}\s*印发|[(（]此件[^。]{{0,10}}[)）]"
)
_ISSUER = re.compile(
    r"[^，。；：\d]{0,30}(?:公司|集团|[局部段处站室院所科厅会]|中心|车间)(?:[(（].{1,4}[)）])?"
)


def without_contents(lines: Sequence[Line]) -> list[Line]:
    """The lines, less any table of contents."""
    entries = [_entry(line) for line in lines]
    last_seen = {entry: index for index, entry in enumerate(entries)}
    dropped = {
        index for index, line in enumerate(lines) if LEADER.search(line.text[-30:]) and not line.is_table
    }
    # With no heading above them, entries show by a page number and by coming again without it.
    paged = {
        index
        for index, line in enumerate(lines)
        if last_seen[entries[index]] > index
        and _PAGE.search(line.text[-30:])
        and not _PAGE.search(lines[last_seen[entries[index]]].text[-30:])
        and (_is_numbered(line) or APPENDIX.match(line.text))
    }
    dropped |= {index for index in paged if index - 1 in paged or index + 1 in paged}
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


def find_title(lines: Sequence[Line]) -> range:
    """The lines that name the document, if any do."""
    opening = []
    for index, line in enumerate(lines[:15]):
        if line.is_table or _is_numbered(line) or line.text.endswith("。"):
            break
        if not APPENDIX.match(line.text) and not _NO_TITLE.fullmatch(tidy_title(line.text)):
            opening.append(index)
    if opening and [index for index, line in enumerate(lines) if line.level == 1] == opening[:1]:
        return range(opening[0], opening[0] + 1)
    titles = [index for index in opening if _may_be_title(lines[index].text)]
    # On the cover of a standard, the title stands below the code.
    coded = [index for index in titles if index and _STANDARD_CODE.fullmatch(lines[index - 1].text)]
    named = [index for index in titles if _NAMES_A_DOCUMENT.search(lines[index].text)]
    if named:
        return range(_first_line_of_title(lines, named[0]), named[0] + 1)
    # Otherwise a lone line above the first chapter or clause.
    is_lone = titles[:1] == [0] and not lines[0].level and any(map(_is_numbered, lines[1:2]))
    if not coded and not is_lone:
        return range(0)
    first = coded[0] if coded else 0
    return range(
        first, first + 1 + any(_PART_OF_STANDARD.match(x.text) for x in lines[first + 1 : first + 2])
    )


def names_a_document(text: str) -> bool:
    return _may_be_title(text) and bool(_NAMES_A_DOCUMENT.search(text)) and not opens_paragraph(text)


def signature_start(lines: Sequence[Line]) -> int:
    """Where the issuer, the date and the list of recipients begin that close a notice, else the end."""
    end = len(lines)
    while end > 1 and _CIRCULATION.fullmatch(lines[end - 1].text):
        end -= 1
    if end > 2 and re.fullmatch(_DATE, lines[end - 1].text) and _ISSUER.fullmatch(lines[end - 2].text):
        end -= 2
    return end


def _may_be_title(text: str) -> bool:
    return len(text) <= 100 and is_title(text[-LONGEST_TITLE:])


def _first_line_of_title(lines: Sequence[Line], last: int) -> int:
    """A long 关于…的通知 is broken by hand over two or three lines."""
    for index in range(last, max(last - 3, -1), -1):
        text = lines[index].text
        if index < last and (_LETTERHEAD.search(text) or not _may_be_title(text)):
            break
        if "关于" in text:
            return index if re.search("(?:通知|决定|意见|规定|解释)$", lines[last].text) else last
    return last


def _is_numbered(line: Line) -> bool:
    return opens_paragraph(line.text) or numbered(line.text) is not None


def _entry(line: Line) -> str:
    return "".join(_PAGE.sub("", line.text[:120]).split())
