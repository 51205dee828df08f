"""Quotes the words of a point that answer, together with the words that they must not be read without."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knowledge_base.text_tables import Table, blocks
from qa.passage import Passage, Quotable
from qa.reply import Span

LONGEST_ANSWER = 120
# Up to this length an answer also takes its subject, or its whole sentence, to read well.
_COMFORTABLE = 44
# A further piece must add this much chance of holding the answer for each character that it adds.
_WORTH_A_CHARACTER = 0.006
_MOST_TRIED, _NEGLIGIBLE = 8, 0.04
_TRIMMED = " \t\n\u3000，,；;、"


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


class _Quoter:
    def __init__(self, text: str, pieces: Sequence[Quotable], limit: int) -> None:
        self.text, self.pieces, self.limit = text, pieces, limit
        self.passage = Passage(text, pieces)
        self.spans: list[Span] = []
        self.tables = [block for block in blocks(text) if isinstance(block, Table)] if "|" in text else []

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
        if not self._table_of(place) and not self._take([self.passage.sentence_span(number)], _COMFORTABLE):
            self._take([self.passage.span(self.passage.sentences[number][0])], _COMFORTABLE)

    def _table_of(self, place: int) -> Table | None:
        return next(
            (table for table in self.tables if table.start <= self.pieces[place].start < table.end), None
        )

    def add(self, place: int, forced: bool = False) -> bool:
        """Adds a piece with all that qualifies it. If that is too long, a forced piece takes what fits."""
        piece = self.pieces[place]
        if table := self._table_of(place):
            return self._add_row(table, place, forced)
        limits, conditions = self.passage.qualifiers(place)
        needed = [self.passage.span(other) for other in (place, *limits, *conditions)]
        if self._take(needed):
            return True
        if forced:
            self.spans.append((piece.start, min(piece.end, piece.start + self.limit)))
            # The words that forbid or except come first, then as much around them as there is room for.
            for other in limits:
                self._take(self.passage.limiting_words(other))
            for span in needed:
                self._take([span])
        return forced

    def _add_row(self, table: Table, place: int, forced: bool) -> bool:
        piece = self.pieces[place]
        lines = [(table.heading.start, table.heading.end), (piece.start, piece.end)]
        if self._take(lines):
            return True
        # Too wide: the first column, which names the row, and the column that was asked for.
        column = self.passage.sentences[piece.sentence].index(place)
        for wanted in (column, 0, 1)[: 3 * forced]:
            self._take([cell for line in lines for cell in self._cells(line)[wanted : wanted + 1]])
        if forced and not self.spans:
            start, end = (self._cells(lines[1])[column:] or lines[1:])[0]
            self.spans.append((start, min(end, start + self.limit)))
        return forced

    def _cells(self, line: Span) -> list[Span]:
        return [cell.span(1) for cell in re.compile(r"\|((?:\\\||[^|])*)(?=\|)").finditer(self.text, *line)]

    def add_list(self, place: int) -> bool:
        """Adds the list around a piece, and says whether it fitted. If not, the likeliest items go in."""
        before, places = list(self.spans), self.passage.list_around(place)
        if all(map(self.add, places)):
            return True
        self.spans = before
        items = {self.pieces[other].sentence for other in places}
        for item in sorted(
            items, key=lambda item: -sum(self.pieces[other].chance for other in self.passage.sentences[item])
        ):
            before = list(self.spans)
            if not all(map(self.add, self.passage.sentences[item])):
                self.spans = before
                break
        return False
