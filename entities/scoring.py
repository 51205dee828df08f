"""Strict span scores: an entity is right only if its start, end and type all are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from entities.spans import Sentence

NO_ENTITY = ""


@dataclass(frozen=True, slots=True)
class Score:
    """`support` is the number of gold entities."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True, slots=True)
class Scores:
    """`overall` is the micro average. `confusion` counts (gold type, predicted type) of equal offsets."""

    overall: Score
    by_type: dict[str, Score]
    confusion: Counter[tuple[str, str]]


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores:
    confusion: Counter[tuple[str, str]] = Counter()
    for pair in zip(gold, predicted, strict=True):
        wanted, found = ({(start, end): type_ for start, end, type_ in each.spans} for each in pair)
        confusion.update((wanted.get(at, NO_ENTITY), found.get(at, NO_ENTITY)) for at in wanted | found)
    return scores_of(confusion)


def scores_of(confusion: Counter[tuple[str, str]]) -> Scores:
    types = sorted({type_ for pair in confusion for type_ in pair} - {NO_ENTITY})
    return Scores(_score(confusion, types), {type_: _score(confusion, [type_]) for type_ in types}, confusion)


def _score(confusion: Counter[tuple[str, str]], types: Sequence[str]) -> Score:
    right = sum(confusion[type_, type_] for type_ in types)
    wanted, found = (sum(n for pair, n in confusion.items() if pair[side] in types) for side in (0, 1))
    return Score(right / (found or 1), right / (wanted or 1), 2 * right / (wanted + found or 1), wanted)
