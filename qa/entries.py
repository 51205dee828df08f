"""What is indexed for each point: its own words, labelled questions, and words of points that it leans on."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from knowledge_base.clauses import clause_key, references
from knowledge_base.point import Point
from knowledge_base.records import grouped

_MOST_CITED = 12
ITEM = re.compile(
    r"\s*(?:[（(]\w{1,3}[)）]|\d{1,2}[.、．)）](?!\d)|[一二三四五六七八九十]{1,3}、|[①-⑳]|[a-z][)）])"
)
# Openings that name no subject, such as 整治方法： or 下列情况.
_HEADLESS = re.compile(
    rf"{ITEM.pattern}|[其该此这它但]|上述|前[款条述]|(?:[有遇凡对]|符合|出现|发生)?(?:下列|以下)"
    r"|[一-鿿]{0,4}(?:[方办做]法|措施|对策|原因|要求|步骤|程序|特点|作用|标准|内容|事项|现象|危害)"
    r"(?:主要)?(?:如下|包括|[有为是])?[：:]"
)
_SUBJECT = re.compile(r"[^。；：:\n]{0,40}")
# A subject is handed on to this many points in a row.
_MOST_HEIRS = 3


class Entry(NamedTuple):
    point: Point
    # The title, other phrasings and labelled questions.
    statements: tuple[str, ...]
    # The texts of the clauses that the point names only by number.
    cited: tuple[str, ...]
    # The opening of the point before, if this one names no subject of its own.
    subject: str

    def fingerprint(self) -> int:
        point = self.point
        parts = (
            point.id,
            point.document,
            point.section,
            point.title,
            point.text,
            self.subject,
            *self.statements,
            "",
            *self.cited,
        )
        return int.from_bytes(hashlib.blake2b("\0".join(parts).encode("utf-16-le"), digest_size=8).digest())


cached_clause_key = lru_cache(maxsize=1 << 14)(clause_key)


# Large enough for every point of a home, or each update would read them all again.
@lru_cache(maxsize=1 << 18)
def _cited_clauses(text: str) -> tuple[str, ...]:
    if "条" not in text and "." not in text:
        return ()
    return tuple(key for cited in references(text) if not cited.document for key in cited.clauses)


def _inherited_subjects(points: Sequence[Point]) -> Iterator[str]:
    head, heirs = None, 0
    for point in points:
        if point.title or not _HEADLESS.match(point.text):
            head, heirs = point, 0
        elif (
            head and (head.document, head.section) == (point.document, point.section) and heirs < _MOST_HEIRS
        ):
            heirs += 1
            yield head.title or _SUBJECT.findall(head.text)[0]
            continue
        yield ""


def make_entries(points: Sequence[Point], links: Iterable[tuple[str, str]] = ()) -> list[Entry]:
    linked = grouped((point_id, question) for question, point_id in links)
    by_clause = grouped(((point.document, cached_clause_key(point.clause)), point) for point in points)
    entries = []
    for point, subject in zip(points, _inherited_subjects(points), strict=True):
        cited = [
            other.text
            for key in _cited_clauses(point.text)
            for other in by_clause.get((point.document, key), ())
            if other != point
        ]
        statements = filter(None, (point.title, *point.questions, *linked.get(point.id, ())))
        entries.append(Entry(point, tuple(statements), tuple(dict.fromkeys(cited))[:_MOST_CITED], subject))
    return entries
