"""How the pieces of a point depend on one another: conditions, prohibitions, exceptions and lists."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from qa.entries import ITEM
from qa.reply import Span

# A piece this short means nothing without its subject.
_FRAGMENT = 12
_SHORT_LEAD_IN = 24
_PROHIBITION = re.compile(r"禁止|严禁|不[得准应宜予许能可]|未经|无[权需须]|除(?!名|锈|雪|冰|草).*外")
_CONDITION = re.compile(
    r"(?:的|时|[前后中内下]|地段|区段|线路)[，,]\s*$|[：:]\s*$|^\s*(?:当|如|若|凡|对于?|在)"
)
_EXCEPTION = re.compile(r"^\s*(?:但|除|否则|在?(?:特殊|困难))|除外|不受.*限|不在此限|方[可准能]|才[可能]")
_EXCEPTING_SENTENCE = re.compile(r"^\s*但|除外。?\s*$|不在此限|不受.{0,12}限|不适用[前本上]")
_WAIVER = re.compile(r"(?:可以?不|不必|无需)([一-鿿]{2})")


class Quotable(NamedTuple):
    """A piece of the text, the sentence that it is in, and the chance that it holds the answer."""

    start: int
    end: int
    sentence: int
    chance: float
    # Whether it names a model, a kind or a quantity, which the rest of its sentence may depend on.
    is_specific: bool = False


def _is_telling(lead_in: str) -> bool:
    """A long opening of a list is left to the whole point, unless it may turn an item's meaning round."""
    return len(lead_in.strip()) <= _SHORT_LEAD_IN or bool(re.search("[不无未非免除禁]", lead_in))


class Passage:
    """Pieces are named by their place, and sentences by their number."""

    def __init__(self, text: str, pieces: Sequence[Quotable]) -> None:
        self.text, self.pieces = text, pieces
        self.sentences: dict[int, list[int]] = {}
        for place, piece in enumerate(pieces):
            self.sentences.setdefault(piece.sentence, []).append(place)

    def limiting_words(self, place: int) -> list[Span]:
        """The very words of a piece that forbid or except, if it has any."""
        words, start = self.words(place), self.pieces[place].start
        found = _PROHIBITION.search(words) or _EXCEPTION.search(words)
        return [(start + found.start(), start + found.end())] if found else []

    def qualifiers(self, place: int) -> tuple[list[int], list[int]]:
        """The pieces that forbid or except, and those that name the subject or a condition."""
        number = self.pieces[place].sentence
        own, lead_in = self.sentences[number], self._lead_in(number)
        before, after = [other for other in own if other < place], [other for other in own if other > place]
        limits = [other for other in before + lead_in if _PROHIBITION.search(self.words(other))]
        limits += [other for other in after if _EXCEPTION.search(self.words(other))]
        following = self.sentences.get(number + 1, [])
        if following and _EXCEPTING_SENTENCE.search(self.text[slice(*self.sentence_span(number + 1))]):
            limits += following
        limits += self._waivers(place)
        conditions = [other for other in reversed(before) if _CONDITION.search(self.words(other))][:2]
        # A condition says nothing without what follows from it, nor a cut-off piece without its rest.
        words = self.words(place)
        consequence = (
            after[:1] if _CONDITION.search(words) or not words.rstrip().endswith(tuple("，,")) else []
        )
        subject = [other for other in before[:1] if len(words) <= _FRAGMENT or self.pieces[other].is_specific]
        heading = [other for other in lead_in[-1:] if _is_telling(self.words(other))]
        return limits, consequence + heading + conditions + subject

    def _waivers(self, place: int) -> list[int]:
        """Later pieces that lift this one's duty, as 可以不停车 does 应当停车, each after its condition."""
        words, end = self.words(place), self.pieces[place].end
        spots = [found.start() for found in _WAIVER.finditer(self.text, end) if found[1] in words][:1]
        waiving = [
            other
            for other, piece in enumerate(self.pieces)
            for spot in spots
            if piece.start <= spot < piece.end
        ]
        return [
            near
            for other in waiving
            for near in self.sentences[self.pieces[other].sentence]
            if 0 <= other - near <= 1
        ]

    def _lead_in(self, number: int) -> list[int]:
        """The pieces of the sentence that opens the list that this sentence is in."""
        line = self.text.rfind("\n", 0, self.sentence_span(number)[0]) + 1
        if not self._is_item(number) and not ITEM.match(self.text, line):
            return []
        for earlier in range(number - 1, min(self.sentences) - 1, -1):
            if self.words(self.sentences[earlier][-1]).rstrip().endswith(("：", ":")):
                return self.sentences[earlier]
        first = min(self.sentences)
        opening = self.text[slice(*self.sentence_span(first))]
        return self.sentences[first] if first < number and re.search("下列|以下|如下", opening) else []

    def list_around(self, place: int) -> list[int]:
        """Every piece of the list, or else of the sentence, that this piece is in or opens."""
        number = self.pieces[place].sentence
        if not self._is_item(number) and not self._is_item(number + 1):
            return self.sentences[number]
        opening = self._lead_in(number if self._is_item(number) else number + 1)
        items = [
            other for other in self.sentences if self._is_item(other) and self._lead_in(other) == opening
        ]
        return [piece for item in items for piece in self.sentences[item]]

    def _is_item(self, number: int) -> bool:
        return number in self.sentences and bool(ITEM.match(self.text, self.sentence_span(number)[0]))

    def span(self, place: int) -> Span:
        return self.pieces[place].start, self.pieces[place].end

    def words(self, place: int) -> str:
        return self.text[slice(*self.span(place))]

    def sentence_span(self, number: int) -> Span:
        own = self.sentences[number]
        return self.pieces[own[0]].start, self.pieces[own[-1]].end
