"""Where a clause states values: practice blanks them, and the chat enlarges them."""

import re
from collections.abc import Iterable

from knowledge_base.clauses import references
from knowledge_base.text_tables import Table, blocks
from qa.reply import Span

# A number that is no part of a code, a date, a ratio or an ordinal.
_DIGITS = r"(?<![A-Za-z\d.第/:+\-−±])(?<![\d,]{2})[+\-−±]?\d+(?:\.\d+)?"
_UNIT = (
    r"(?:[mckMG]?(?:m|N|g|V|Pa|W|Hz)[23]?|min|[thsdA])(?![A-Za-z])|[%‰℃°]|毫米|厘米|[公千]?米|公里|[万亿]?元"
)
_COUNTED = r"个?(?:小时|工作日)|个月|分钟|[秒天吨倍次]|周岁"
_VALUE = re.compile(
    rf"{_DIGITS}(?=\s*(?:{_UNIT}|{_COUNTED}|[根人处]))"
    r"|(?<![\d.年月第])\d{1,3}(?=[年日])"
    r"|(?<![\d〇零一二两三四五六七八九十百千万年月第每同之])[一二两三四五六七八九十][零一二三四五六七八九十百千]*"
    rf"(?=(?:万?元|米|公里|[年日]|{_COUNTED})(?![性常]))"
)
_CELL = re.compile(r"(?<=\|)\s*([+\-−±]?\d+(?:\.\d+)?)\s*(?=\|)")
_WITH_UNIT = re.compile(rf"\s*(?:{_UNIT}|{_COUNTED}|[根人处年日])(?:[²³]|[/·.][a-z]+)*")
_RANGE_START = re.compile(r"(?<![A-Za-z\d.])[+\-−±]?\d+(?:\.\d+)?(?:[~～至]|(?<=\d)(?=±))$")


def values_in(text: str) -> list[Span]:
    """The numbers with a unit, and those that fill a table's cell other than the first of its row."""
    cited = references(text)
    spans = {found.span() for found in _VALUE.finditer(text)} | set(_cells(text))
    return sorted(span for span in spans if not any(each.start <= span[0] < each.end for each in cited))


def _cells(text: str) -> Iterable[Span]:
    for row in (row for block in blocks(text) if isinstance(block, Table) for row in block.rows):
        yield from (found.span(1) for found in _CELL.finditer(text, row.start + 2, row.end))


def quantities_in(text: str) -> list[Span]:
    """The values, each with its unit and with the start of its range."""
    spans = []
    for start, end in values_in(text):
        before, unit = _RANGE_START.search(text, 0, start), _WITH_UNIT.match(text, end)
        spans.append((before.start() if before else start, unit.end() if unit else end))
    return spans
