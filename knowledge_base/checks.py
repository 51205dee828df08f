"""Faults in the knowledge itself: duplicates, conflicting values and references that lead nowhere."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from knowledge_base.clauses import clause_key, references
from knowledge_base.differences import NUMERAL, shortened
from knowledge_base.names import name_key
from knowledge_base.point import Point
from knowledge_base.records import grouped
from knowledge_base.text_tables import Paragraph, Table, blocks

# A shorter wording, such as 不得大于, names no condition.
SHORTEST_CONDITION = 5
_SENTENCE = re.compile(r"[^。；;！？]+")
_ITEM_NUMBER = re.compile(r"^(?:[(（]\w{1,3}[)）]|\d{1,2}[)）、.](?!\d)|\d{1,2}\s)")
# A number is a value, and not a condition, if the words before it set or limit something.
_SETS = re.compile(r"(?:[为是于过取在按到达足速限处每少多低高宜应须得内:：]|[≤≥<>=])\s*$")
_CONDITION = re.compile(
    r"[^，,]*?(?:时|的|者|区段|地段|线路|线)(?:[，,]|$)|[^，,]{0,8}(?:区段|地段|线路|时(?![间速]))"
)
# A sentence that takes its subject from the one before, or a bare "name: value".
_LEANS = re.compile(r"[^，,]{2,10}的[，,]|困难|特殊|其[中他余]|否则|但|对|[^，,：]{2,12}：")
_SYNONYMS = re.compile("不应|不得|不能|不可|应当|必须|超过|[应须的]")
_SAME = {"不应": "不", "不得": "不", "不能": "不", "不可": "不", "超过": "大于"}


class Fault(StrEnum):
    DUPLICATE = "内容重复"
    CONFLICT = "数值不一致"
    BROKEN_REFERENCE = "引用的条款不存在"


@dataclass(frozen=True, slots=True)
class Finding:
    fault: Fault
    points: tuple[Point, ...]
    detail: str

    def line(self) -> str:
        where = "、".join(f"{point.source} [{point.id}]" for point in self.points[:10])
        return f"{self.fault} {where}{'等' * (len(self.points) > 10)}：{self.detail}"


@dataclass(frozen=True, slots=True)
class _Statement:
    point: Point
    wording: str
    values: tuple[str, ...]


def check(points: Sequence[Point]) -> list[Finding]:
    return [*_conflicts(points), *_broken_references(points), *_duplicates(points)]


def _plain(text: str) -> str:
    """The text without spacing or punctuation, except what belongs to a number."""
    return re.sub(r"[^\w.<>≤≥=+\-±%]|\.(?!\d)", "", unicodedata.normalize("NFKC", text)).casefold()


def _duplicates(points: Sequence[Point]) -> Iterator[Finding]:
    # A bare value such as "1435 mm" can rightly answer two different questions.
    keys = (((_plain(p.text), p.title if len(p.text) < 15 else ""), p) for p in points)
    for group in grouped(keys).values():
        if len(group) > 1:
            yield Finding(Fault.DUPLICATE, tuple(group), shortened(group[0].text))


def _conflicts(points: Sequence[Point]) -> Iterator[Finding]:
    """Statements in the same words and under the same conditions, with other values."""
    reported: set[tuple[Point, ...]] = set()
    for group in grouped(statement for point in points for statement in _statements(point)).values():
        stated = grouped((statement.point, statement.values) for statement in group)
        if len({frozenset(values) for values in stated.values()}) > 1 and tuple(stated) not in reported:
            reported.add(tuple(stated))
            wordings = list(dict.fromkeys(shortened(statement.wording) for statement in group))
            yield Finding(Fault.CONFLICT, tuple(stated), " ≠ ".join(wordings[:4]))


def _statements(point: Point) -> Iterator[tuple[object, _Statement]]:
    if point.title and point.is_short and (values := tuple(NUMERAL.findall(point.text))):
        condition = _plain(point.title), _plain(NUMERAL.sub("", point.text))
        yield condition, _Statement(point, f"{point.title} {point.text}", values)
    subject = ""
    for block in blocks(point.text):
        if isinstance(block, Table):
            yield from _cell_statements(point, block, subject)
        else:
            yield from _sentence_statements(point, block, subject)
            # Items and tables take their subject from the line that introduces them.
            subject = (
                subject
                if _ITEM_NUMBER.match(block.text)
                else _plain(re.sub(r"表\s*[\w.-]+\s", "", block.text))
            )


def _sentence_statements(point: Point, block: Paragraph, subject: str) -> Iterator[tuple[object, _Statement]]:
    text = _ITEM_NUMBER.sub("", block.text)
    context = subject if text != block.text else ""
    for sentence in _SENTENCE.findall(text):
        values = [found for found in NUMERAL.finditer(sentence) if _is_value(found)]
        starts, ends = [0, *(found.end() for found in values)], [*(found.start() for found in values), None]
        words = [_plain(sentence[start:end]) for start, end in zip(starts, ends, strict=True)]
        condition = _SYNONYMS.sub(lambda word: _SAME.get(word[0], ""), "#".join(words))
        if values and len(words[0]) >= SHORTEST_CONDITION:
            key = (context or subject if _LEANS.match(sentence) or text != block.text else "", condition)
            yield key, _Statement(point, sentence, tuple(found[0] for found in values))
        context = context or condition


def _is_value(number: re.Match[str]) -> bool:
    before, after = (
        number.string[max(0, number.start() - 4) : number.start()],
        number.string[number.end() :][:40],
    )
    return bool(_SETS.search(before)) and not _CONDITION.match(after) and not after.startswith(("年", "."))


def _cell_statements(point: Point, table: Table, subject: str) -> Iterator[tuple[object, _Statement]]:
    for row in table.rows:
        label = [cell for index, cell in enumerate(row.cells) if index == 0 or not NUMERAL.match(cell)]
        for heading, cell in list(zip(table.heading.cells, row.cells, strict=True))[1:]:
            if NUMERAL.match(cell):
                key = (subject, _plain(table.heading.cells[0]), _plain(heading), *map(_plain, label))
                yield key, _Statement(point, f"{' '.join(label)} {heading} {cell}", (_plain(cell),))


def _broken_references(points: Sequence[Point]) -> Iterator[Finding]:
    """References into documents that are not in the store cannot be judged, and are passed over."""
    known: dict[str, set[str]] = {}
    for point in points:
        if key := clause_key(point.clause):
            parts = key.split(".")
            # 5.2 exists if 5.2.1 does.
            stems = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
            known.setdefault(name_key(point.document), set()).update(stems)
    for point in points:
        for reference in references(point.text):
            document = reference.document or point.document
            clauses = known.get(name_key(document))
            if clauses and (missing := [key for key in reference.clauses if key not in clauses]):
                quoted = shortened(point.text[reference.start : reference.end])
                detail = f"“{quoted}”指向的第 {'、'.join(missing[:10])} 条不在《{document}》里。"
                yield Finding(Fault.BROKEN_REFERENCE, (point,), detail)
