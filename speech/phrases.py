"""What questions are made of: the knowledge's phrases, ways of asking, the glossary and common words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qa.atoms import FIRST_CHINESE, LAST_CHINESE, to_codes
from qa.glossary import Glossary
from speech.dictionary import general_words
from speech.mishearing import mishearing_costs
from speech.question_phrases import load_question_phrases

# A phrase is packed into 64 bits, 16 for each character, and padded with zeros.
LONGEST_PHRASE = 4
# How much of a question comes from each source.
_KNOWLEDGE_SHARE = 0.4
_QUESTION_SHARE = 0.3
_GENERAL_SHARE = 0.3
_GLOSSARY_PROBABILITY = 1e-5
# A cost, on the scale of those in `mishearing`.
_UNKNOWN_CHARACTER = 18.0
# A handful of clauses should not make each of their phrases likelier than everyday words.
_FEWEST_CHARACTERS = 20_000
_PRIOR_USES = 1
_MOST_PHRASES = 1_000_000

Keys = NDArray[np.uint64]
Weighted = tuple[Keys, NDArray[np.float64]]


class Reading(NamedTuple):
    """What may have been said, and the cost of its being said and then heard as it was."""

    text: str
    cost: float


class Phrases:
    """A table of phrases and their probabilities, searched by sound."""

    def __init__(self, texts: Iterable[str], terms: Sequence[str] = ()) -> None:
        text = "\n".join(texts)
        self.numbers = frozenset(re.findall(r"\d+", text))
        # Added terms are a source of their own, so that a large knowledge base does not drown them.
        sources = [_knowledge(text), _knowledge("\n".join(terms)), *_everyday()]
        keys, places = np.unique(np.concatenate([keys for keys, _ in sources]), return_inverse=True)
        self._costs = -np.log(np.bincount(places, np.concatenate([weights for _, weights in sources])))
        self._codes = keys.astype(">u8").view(">u2").reshape(-1, LONGEST_PHRASE).T.astype(np.int32)
        self._starts = np.searchsorted(self._codes[0], np.arange(FIRST_CHINESE, LAST_CHINESE + 2))

    def readings(self, heard: str, reluctance: float) -> Iterator[Reading]:
        """The best phrase for the first character of `heard`, for its first two, and so on.

        `reluctance` is paid once for a respelt phrase: a recogniser that misses a term misspells all of it.
        """
        rows = self._starting_with(np.flatnonzero(np.isfinite(mishearing_costs(heard[0]))))
        costs = np.zeros(len(rows), np.float32)
        yield Reading(heard[0], _UNKNOWN_CHARACTER)
        for at, character in enumerate(heard[:LONGEST_PHRASE]):
            costs = costs + mishearing_costs(character)[self._codes[at, rows] - FIRST_CHINESE]
            possible = np.isfinite(costs)
            rows, costs = rows[possible], costs[possible]
            ends = self._codes[at + 1, rows] == 0 if at + 1 < LONGEST_PHRASE else np.ones(len(rows), bool)
            if ends.any():
                yield self._best(rows[ends], costs[ends] + reluctance * (costs[ends] > 0))
            rows, costs = rows[~ends], costs[~ends]

    def _best(self, rows: NDArray[np.intp], mishearing: NDArray[np.float32]) -> Reading:
        costs = self._costs[rows] + mishearing
        codes = self._codes[:, rows[costs.argmin()]]
        return Reading("".join(map(chr, codes[codes > 0])), float(costs.min()))

    def _starting_with(self, characters: NDArray[np.intp]) -> NDArray[np.intp]:
        starts = self._starts[characters]
        counts = self._starts[characters + 1] - starts
        return np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def _pack(rows: NDArray[np.uint32]) -> Keys:
    padded = np.zeros((len(rows), LONGEST_PHRASE), ">u2")
    padded[:, : rows.shape[1]] = rows
    return padded.view(">u8").ravel().astype(np.uint64)


def _is_chinese(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (codes >= FIRST_CHINESE) & (codes <= LAST_CHINESE)


def _knowledge(text: str) -> Weighted:
    """Every run of characters, since no dictionary knows a trade's terms."""
    codes = to_codes(text + "\n" * LONGEST_PHRASE)
    chinese = _is_chinese(codes)
    starts = _chance_of_starting(codes, chinese)
    runs, weights = [], []
    for length in range(1, LONGEST_PHRASE + 1):
        at = np.flatnonzero(sliding_window_view(chinese, length).all(axis=1))
        runs.append(_pack(sliding_window_view(codes, length)[at]))
        weights.append(starts[at])
    keys, places = np.unique(np.concatenate(runs), return_inverse=True)
    counts = np.bincount(places, np.concatenate(weights))
    kept = np.argsort(-counts, kind="stable")[:_MOST_PHRASES]
    return keys[kept], counts[kept] * _KNOWLEDGE_SHARE / max(chinese.sum(), _FEWEST_CHARACTERS)


def _chance_of_starting(codes: NDArray[np.uint32], chinese: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How likely a phrase is to start at each character: hardly at a 岔 that always follows 道."""

    def uses(values: NDArray[np.generic]) -> NDArray[np.intp]:
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        return counts[places]

    pairs = np.roll(codes, 1).astype(np.uint64) << np.uint64(32) | codes
    return np.where(np.roll(chinese, 1), 1 - (uses(pairs) - 1) / (uses(codes) + _PRIOR_USES), 1)


@cache
def _everyday() -> list[Weighted]:
    general = general_words()
    words = [word for word, count in general.FREQ.items() if count]
    shares = np.array([general.FREQ[word] for word in words]) * _GENERAL_SHARE / general.total
    glossary = Glossary().formal_of
    forms = sorted({*glossary, *(form for forms in glossary.values() for form in forms)})
    asked = load_question_phrases()
    return [
        _weighted(words, shares),
        _weighted(forms, np.full(len(forms), _GLOSSARY_PROBABILITY)),
        _weighted(list(asked), np.array(list(asked.values())) * _QUESTION_SHARE),
    ]


def _weighted(words: Sequence[str], weights: NDArray[np.float64]) -> Weighted:
    """Leaves out words that are too long or not all Chinese."""
    codes = np.array(words, f"U{LONGEST_PHRASE + 1}").view(np.uint32).reshape(len(words), -1)
    fits = (codes[:, -1] == 0) & (_is_chinese(codes) | (codes == 0)).all(axis=1) & (codes[:, 0] > 0)
    return _pack(codes[fits, :-1]), weights[fits]
