"""Quotes the words of a point that answer, together with the words that they must not be read without."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knowledge_base.text_tables import Table, blocks
from qa.entries import ITEM
from qa.reply import Span

LONGEST_ANSWER = 120
# Up to this length an answer also takes its subject, or its whole sentence, to read well.
_COMFORTABLE = 44
# A further piece must add this much chance of holding the answer for each character that it adds.
_WORTH_A_CHARACTER = 0.006
_MOST_TRIED, _NEGLIGIBLE = 8, 0.04
# A piece this short means nothing without its subject.
_FRAGMENT = 12
_SHORT_LEAD_IN = 24
_TRIMMED = " \t\n\u3000，,；;、"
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


class ShortAnswer(NamedTuple):
    text: str
    marks: tuple[Span, ...]


def quote(
    text: str, pieces: Sequence[Quotable], wants_list: bool = False, limit: int = LONGEST_ANSWER
) -> ShortAnswer:
    """At most `limit` characters, verbatim, with … between the parts."""
    quoter = _Quoter(text, pieces, limit)
    likely = sorted(range(len(pieces)), key=lambda place: -pieces[place].chance)
    quoter.add(likely[0], forced=True)
    for place in likely[1:_MOST_TRIED]:
        if pieces[place].chance >= _NEGLIGIBLE:
            quoter.add_if_worthwhile(place)
    # The opening of a list says nothing by itself.
    wants_list |= text[: max(end for _, end in quoter.spans)].rstrip().endswith(("：", ":"))
    whole = not wants_list or quoter.add_list(likely[0])
    quoter.round_off(likely[0])
    return quoter.result(whole)


def opening(text: str, pieces: Sequence[Quotable], limit: int = LONGEST_ANSWER) -> ShortAnswer:
    """As much of the text, from its start, as fits."""
    quoter = _Quoter(text, pieces, limit - 1)
    quoter.add(0, forced=True)
    return quoter.result(all(map(quoter.add, range(1, len(pieces)))))


def _is_telling(lead_in: str) -> bool:
    """A long opening of a list is left to the whole point, unless it may turn an item's meaning round."""
    return len(lead_in.strip()) <= _SHORT_LEAD_IN or bool(re.search("[不无未非免除禁]", lead_in))


class _Quoter:
    def __init__(self, text: str, pieces: Sequence[Quotable], limit: int) -> None:
        self.text, self.pieces, self.limit = text, pieces, limit
        self.spans: list[Span] = []
        self.tables = [block for block in blocks(text) if isinstance(block, Table)] if "|" in text else []
        self.sentences: dict[int, list[int]] = {}
        for place, piece in enumerate(pieces):
            self.sentences.setdefault(piece.sentence, []).append(place)

    def result(self, whole: bool) -> ShortAnswer:
        marks = self.merged(self.spans) or self.spans[:1]
        words = "…".join(self.text[start:end] for start, end in marks)
        # A list or clause that does not fit must not look complete.
        return ShortAnswer(words if whole or len(words) == LONGEST_ANSWER else words + "…", tuple(marks))

    def _holds(self, piece: Quotable) -> bool:
        return any(start <= piece.start and piece.end <= end for start, end in self.spans)

    def merged(self, spans: Iterable[Span]) -> list[Span]:
        joined: list[Span] = []
        for start, end in sorted(spans):
            if joined and not self.text[joined[-1][1] : start].strip():
                start, earlier_end = joined.pop()
                end = max(end, earlier_end)
            joined.append((start, end))
        trimmed = []
        for start, end in joined:
            part = self.text[start:end]
            if part.strip(_TRIMMED):
                trimmed.append((end - len(part.lstrip(_TRIMMED)), start + len(part.rstrip(_TRIMMED))))
        return trimmed

    def _length(self, spans: Iterable[Span]) -> int:
        return sum(end - start + 1 for start, end in self.merged(spans)) - 1

    def _take(self, spans: Sequence[Span], limit: int = LONGEST_ANSWER) -> bool:
        """Adds all of the spans if they fit, or none."""
        fits = self._length([*self.spans, *spans]) <= min(limit, self.limit)
        if fits:
            self.spans += spans
        return fits

    def add_if_worthwhile(self, place: int) -> None:
        before = list(self.spans)
        lacking = [piece for piece in self.pieces if piece.chance > 0.001 and not self._holds(piece)]
        if self.pieces[place] in lacking and self.add(place):
            gain = sum(piece.chance for piece in lacking if self._holds(piece))
            if gain < _WORTH_A_CHARACTER * (self._length(self.spans) - self._length(before)):
                self.spans = before

    def round_off(self, place: int) -> None:
        """Adds the piece's whole sentence, or else its subject, if the answer stays short."""
        number = self.pieces[place].sentence
        if not self._table_of(place) and not self._take([self._sentence_span(number)], _COMFORTABLE):
            self._take([self._span(self.sentences[number][0])], _COMFORTABLE)

    def _table_of(self, place: int) -> Table | None:
        return next(
            (table for table in self.tables if table.start <= self.pieces[place].start < table.end), None
        )

    def add(self, place: int, forced: bool = False) -> bool:
        """Adds a piece with all that qualifies it. If that is too long, a forced piece takes what fits."""
        piece = self.pieces[place]
        if table := self._table_of(place):
            return self._add_row(table, place, forced)
        limits, conditions = self._qualifiers(place)
        needed = [self._span(other) for other in (place, *limits, *conditions)]
        if self._take(needed):
            return True
        if forced:
            self.spans.append((piece.start, min(piece.end, piece.start + self.limit)))
            # The words that forbid or except come first, then as much around them as there is room for.
            for other in limits:
                found = _PROHIBITION.search(self._words(other)) or _EXCEPTION.search(self._words(other))
                start = self.pieces[other].start
                self._take([(start + found.start(), start + found.end())] if found else [])
            for span in needed:
                self._take([span])
        return forced

    def _add_row(self, table: Table, place: int, forced: bool) -> bool:
        piece = self.pieces[place]
        lines = [(table.heading.start, table.heading.end), (piece.start, piece.end)]
        if self._take(lines):
            return True
        # Too wide: the first column, which names the row, and the column that was asked for.
        column = self.sentences[piece.sentence].index(place)
        for wanted in (column, 0, 1)[: 3 * forced]:
            self._take([cell for line in lines for cell in self._cells(line)[wanted : wanted + 1]])
        if forced and not self.spans:
            start, end = (self._cells(lines[1])[column:] or lines[1:])[0]
            self.spans.append((start, min(end, start + self.limit)))
        return forced

    def _cells(self, line: Span) -> list[Span]:
        return [cell.span(1) for cell in re.compile(r"\|((?:\\\||[^|])*)(?=\|)").finditer(self.text, *line)]

    def _qualifiers(self, place: int) -> tuple[list[int], list[int]]:
        """The pieces that forbid or except, and those that name the subject or a condition."""
        number = self.pieces[place].sentence
        own, lead_in = self.sentences[number], self._lead_in(number)
        before, after = [other for other in own if other < place], [other for other in own if other > place]
        limits = [other for other in before + lead_in if _PROHIBITION.search(self._words(other))]
        limits += [other for other in after if _EXCEPTION.search(self._words(other))]
        following = self.sentences.get(number + 1, [])
        if following and _EXCEPTING_SENTENCE.search(self.text[slice(*self._sentence_span(number + 1))]):
            limits += following
        limits += self._waivers(place)
        conditions = [other for other in reversed(before) if _CONDITION.search(self._words(other))][:2]
        # A condition says nothing without what follows from it, nor a cut-off piece without its rest.
        words = self._words(place)
        consequence = (
            after[:1] if _CONDITION.search(words) or not words.rstrip().endswith(tuple("，,")) else []
        )
        subject = [other for other in before[:1] if len(words) <= _FRAGMENT or self.pieces[other].is_specific]
        heading = [other for other in lead_in[-1:] if _is_telling(self._words(other))]
        return limits, consequence + heading + conditions + subject

    def _waivers(self, place: int) -> list[int]:
        """Later pieces that lift this one's duty, as 可以不停车 does 应当停车, each after its condition."""
        words, end = self._words(place), self.pieces[place].end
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
        line = self.text.rfind("\n", 0, self._sentence_span(number)[0]) + 1
        if not self._is_item(number) and not ITEM.match(self.text, line):
            return []
        for earlier in range(number - 1, min(self.sentences) - 1, -1):
            if self._words(self.sentences[earlier][-1]).rstrip().endswith(("：", ":")):
                return self.sentences[earlier]
        first = min(self.sentences)
        opening = self.text[slice(*self._sentence_span(first))]
        return self.sentences[first] if first < number and re.search("下列|以下|如下", opening) else []

    def add_list(self, place: int) -> bool:
        """Adds the list around a piece, and says whether it fitted. If not, the likeliest items go in."""
        before, places = list(self.spans), self._list_around(place)
        if all(map(self.add, places)):
            return True
        self.spans = before
        items = {self.pieces[other].sentence for other in places}
        for item in sorted(
            items, key=lambda item: -sum(self.pieces[other].chance for other in self.sentences[item])
        ):
            before = list(self.spans)
            if not all(map(self.add, self.sentences[item])):
                self.spans = before
                break
        return False

    def _list_around(self, place: int) -> list[int]:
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
        return number in self.sentences and bool(ITEM.match(self.text, self._sentence_span(number)[0]))

    def _span(self, place: int) -> Span:
        return self.pieces[place].start, self.pieces[place].end

    def _words(self, place: int) -> str:
        return self.text[slice(*self._span(place))]

    def _sentence_span(self, number: int) -> Span:
        own = self.sentences[number]
        return self.pieces[own[0]].start, self.pieces[own[-1]].end
