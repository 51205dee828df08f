"""The words of a ranked point that are shown: as the answer, or as the label of a choice."""

import numpy as np

from qa.agreement import EQUAL, RIVAL, WITHIN, Floats
from qa.answer_types import LIST
from qa.conditions import conditions
from qa.features import quotable_pieces
from qa.layout import Integers
from qa.normalise import normalise
from qa.passage import Quotable
from qa.reply import Choice
from qa.search import Evidence, Searcher, summing_to_one
from qa.short_answer import LONGEST_ANSWER, ShortAnswer, opening, quote
from qa.twins import spelling, telling_conditions

_LONGEST_LABEL, _LONGEST_SUBJECT = 64, 16
# What is left of a piece's chance if it is for another kind or band than the one asked about.
_OTHER_CASE = 0.02
# Only points that hold about as much of the question are told apart by their conditions.
_ALIKE = 0.15


def quoted(searcher: Searcher, evidence: Evidence, place: int, limit: int = LONGEST_ANSWER) -> ShortAnswer:
    layout, text = evidence.signals.layout, searcher.index.point(evidence.rows[place]).text
    pieces = quotable_pieces(layout, place)
    sentences = layout.sentence_pieces.searchsorted(pieces, "right")
    columns = (
        layout.pieces["start"][pieces],
        layout.pieces["end"][pieces],
        sentences,
        _for_the_case_asked(searcher.rank_pieces(evidence, place), evidence, pieces, sentences),
        layout.pieces["conditions"][pieces] > 0,
    )
    quotable = list(map(Quotable, *(column.tolist() for column in columns)))
    if evidence.query.asks_for_clause:
        return opening(text, quotable, limit)
    return quote(text, quotable, bool(evidence.query.asks & LIST), limit)


def _for_the_case_asked(chances: Floats, evidence: Evidence, pieces: Integers, sentences: Integers) -> Floats:
    """Where one row or sentence meets a condition of the question, those for other cases step back."""
    for asked, verdicts in zip(evidence.query.conditions, evidence.signals.verdicts[pieces].T, strict=False):
        meets = verdicts & (WITHIN if asked.scale else EQUAL) > 0
        if meets.any():
            met = np.isin(sentences, sentences[meets])
            rival = np.isin(sentences, sentences[verdicts & RIVAL > 0]) & ~met
            # Two kinds may share a sentence, but a band is followed by its own values.
            chances = np.where(rival | ((verdicts == RIVAL) & (not asked.scale)), _OTHER_CASE, 1) * chances
    return np.asarray(summing_to_one(chances), np.float32)


def choices_of(searcher: Searcher, evidence: Evidence, places: list[int]) -> tuple[Choice, ...]:
    index, covered = searcher.index, evidence.signals.coverage()
    alike = [place for place in places if covered[place] > covered[places].max() - _ALIKE]
    telling = dict(zip(alike, telling_conditions(evidence, alike), strict=True))
    choices: list[Choice] = []
    for place in places:
        row = evidence.rows[place]
        point, subject = index.point(row), index.entries[row].subject[:_LONGEST_SUBJECT]
        words = point.title or " ".join(quoted(searcher, evidence, place, _LONGEST_LABEL).text.split())
        said = conditions(normalise(words)) if telling.get(place) else []
        spelt = (spelling(index, row, each) for each in telling.get(place, ()) if each not in said)
        unsaid = "、".join([word for word in spelt if word and word[0] != "最"][:2])
        label = f"【{unsaid}】{words}" if unsaid else f"（上文：{subject}…）{words}" if subject else words
        if any(choice.label == label for choice in choices):
            label += f"（{point.source}，{point.id}）"
        choices.append(Choice(label, point))
    return tuple(choices)
