"""A text as the networks read it: in one spelling, without idle spaces, and in windows of bounded length."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache

from entities.spans import Sentence, Span

WINDOW = 200
# BERT learnt Chinese with the wide marks. A tab or a line end parts things as a semicolon does.
_MARKS = str.maketrans(",;:?!()〜\t\n", "，；：？！（）~；；")
_PAUSES = (re.compile("[。；？！]"), re.compile("[，、：]"))


@cache
def _spelling(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character).lower().translate(_MARKS)
    return "".join(each for each in plain if unicodedata.category(each) not in ("Cc", "Cf", "Mn"))


def _run_together(left: str, right: str) -> bool:
    """Whether two words, or two numbers, would become one without the space between them."""
    pair = left + right
    return pair.isascii() and (pair.isalpha() or pair.isdigit())


class Characters:
    """So that 1.1 m², 1.1m2 and １.１㎡ are read alike, and spans still point into the original."""

    def __init__(self, original: str) -> None:
        kept: list[str] = []
        self._origins: list[int] = []
        after_space = False
        for origin, character in enumerate(original):
            for plain in _spelling(character):
                if not plain.isspace():
                    if after_space and kept and _run_together(kept[-1], plain):
                        kept.append(" ")
                        self._origins.append(origin - 1)
                    kept.append(plain)
                    self._origins.append(origin)
                after_space = plain.isspace()
        self.text = "".join(kept)

    def from_original(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        moved = (
            Span(bisect_left(self._origins, start), bisect_left(self._origins, end), kind)
            for start, end, kind in spans
        )
        return tuple(span for span in moved if span.start < span.end)

    def to_original(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        moved: list[Span] = []
        for start, end, kind in spans:
            # One character may have become several, and have been shared between two spans.
            first, last = max(self._origins[start], moved[-1].end if moved else 0), self._origins[end - 1]
            if first <= last:
                moved.append(Span(first, last + 1, kind))
        return tuple(moved)


def as_read(sentence: Sentence) -> Sentence:
    characters = Characters(sentence.text)
    return Sentence(characters.text, characters.from_original(sentence.spans))


def windows(text: str) -> Iterator[tuple[int, int]]:
    """Ranges that cover the text, each ending after a sentence or a clause where one is near."""
    start = 0
    while len(text) - start > WINDOW:
        # The last window is left long enough to have a context.
        limit = min(start + WINDOW, len(text) - WINDOW // 4)
        ends = (
            [mark.end() for mark in pause.finditer(text, start + WINDOW // 2, limit)] for pause in _PAUSES
        )
        end = next(filter(None, ends), [limit])[-1]
        yield start, end
        start = end
    if text:
        yield start, len(text)
