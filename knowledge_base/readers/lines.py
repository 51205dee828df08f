"""What every document reader returns: paragraphs and tables in reading order."""

import re
from dataclasses import dataclass, field

SENTENCE_ENDS = tuple("。；;：:！？!?")
# The dots or the tab that lead to a page number in a table of contents.
LEADER = re.compile(
    r"(?:[.…·•．⋯_-]\s?){4}\s*[(（]?\s*(?:\d{1,4}|[IVXⅠ-Ⅻivx]{1,5})\s*[)）]?$|……\s*[(（]?\d{1,4}[)）]?$"
)
# 3-2#梁, with which each finding of an inspection report opens.
NUMBERED_MEMBER = re.compile(r"[A-Z]?\d[\d-]{0,12}[#＃]")
_LATIN_END, _LATIN_START = re.compile(r"[A-Za-z,;:.]$"), re.compile("[A-Za-z]")


@dataclass(frozen=True, slots=True)
class Line:
    """A paragraph, or a table in the form of `text_tables`. `level` is a heading style's, from 1."""

    text: str
    page: int | None = None
    level: int = 0
    is_table: bool = False
    # An instruction of an amendment, with the wording that it quotes.
    amends: bool = False
    # The row below the headings and the column of each cell that is merged with the one above it.
    merged: frozenset[tuple[int, int]] = frozenset()


@dataclass(slots=True)
class Body:
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Only where the format marks one.
    title: str = ""


def unwrapped(first: str, second: str) -> str:
    """Two printed lines as one. Only Latin words need a space between them."""
    apart = _LATIN_END.search(first[-1:]) and _LATIN_START.match(second) and not first.endswith(" ")
    return f"{first} {second}" if apart else first + second


def struck_notes(places: int) -> list[str]:
    """Struck text is withdrawn text. Kept, it would make 12080 of a 120 that was replaced by 80."""
    return [f"有 {places} 处文字带删除线，没有导入。"] if places else []
