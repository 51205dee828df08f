"""Terms with their types, and finding them in a text."""

import re
from collections.abc import Mapping
from pathlib import Path

from common.errors import InputError
from entities.problems import Problems
from entities.spans import Sentence, Span
from knowledge_base.tables import read_table

COLUMNS = {
    "term": ("术语", "词", "词语", "实体", "关键词", "word", "entity"),
    "type": ("类型", "类别", "实体类型", "标签", "label"),
}
TERM_CHARACTERS = 100
_UNBROKEN = re.compile("[A-Za-z]{2}|[0-9]{2}")


class Lexicon:
    def __init__(self, terms: Mapping[str, str]) -> None:
        self.terms = dict(terms)
        self._prefixes = {term[:length] for term in terms for length in range(1, len(term) + 1)}

    def matches(self, text: str) -> list[Span]:
        """Every occurrence of every term, by start and then by length."""
        found = []
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                piece = text[start:end]
                if piece not in self._prefixes:
                    break
                if piece in self.terms:
                    found.append(Span(start, end, self.terms[piece]))
        return found

    def label(self, text: str) -> Sentence:
        """From left to right, the longest term that cuts no Latin word or number in two."""
        longest = {
            span.start: span
            for span in self.matches(text)
            if not any(edge and _UNBROKEN.match(text, edge - 1) for edge in (span.start, span.end))
        }
        spans: list[Span] = []
        for span in longest.values():
            if not spans or span.start >= spans[-1].end:
                spans.append(span)
        return Sentence(text, tuple(spans))


def read_lexicon(path: Path) -> Lexicon:
    terms: dict[str, str] = {}
    problems = Problems()
    for row in read_table(path, COLUMNS, COLUMNS):
        term, type_ = row.values["term"], row.values["type"]
        if not (0 < len(term) <= TERM_CHARACTERS and type_ and type_.isprintable()):
            problems.messages.append(f"{row.place}：术语和类型都要填写，术语最多 {TERM_CHARACTERS} 字。")
        elif terms.setdefault(term, type_) != type_:
            problems.messages.append(
                f"{row.place}：“{term}”在前面是“{terms[term]}”，这里却是“{type_}”。请只留一种类型。"
            )
    problems.refuse()
    if not terms:
        raise InputError(f"{path.name} 里只有表头。请在下面每行写一个术语和它的类型。")
    return Lexicon(terms)
