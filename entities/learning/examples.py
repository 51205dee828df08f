"""Turns labelled sentences into the windows that a network learns from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from entities.characters import WINDOW, windows
from entities.inputs import neighbours_of
from entities.keywords import KeywordGraph
from entities.spans import Sentence, Span

_FOLDS = 5
# A corpus of fewer characters is brought nearer to this by variations, up to so many for each sentence.
_ENOUGH_CHARACTERS, _MOST_VARIATIONS = 16_000, 5


class Example(NamedTuple):
    sentence: Sentence
    neighbours: NDArray[np.int32]


def pieces(sentence: Sentence) -> Iterator[Sentence]:
    """The sentence's windows. A cut moves past a span that it would split, unless that is a window long."""
    text, spans = sentence
    start = 0
    for _, end in windows(text):
        end = next((span.end for span in spans if span.start < end < span.end < end + WINDOW), end)
        if start < end:
            inside = (span for span in spans if start <= span.start and span.end <= end)
            yield Sentence(text[start:end], tuple(Span(a - start, b - start, kind) for a, b, kind in inside))
            start = end


def examples_of(sentences: Sequence[Sentence], graph: KeywordGraph) -> list[Example]:
    return [Example(piece, neighbours_of(piece.text, graph)) for each in sentences for piece in pieces(each)]


def training_examples(
    sentences: Sequence[Sentence],
    listed: Mapping[str, str],
    types: Sequence[str],
    random: np.random.Generator,
) -> list[Example]:
    """A sentence sees only the keywords of the other folds. With its own, every entity would be known."""
    folds: list[list[Sentence]] = [[] for _ in range(_FOLDS)]
    for sentence in sentences:
        folds[crc32(sentence.text.encode(errors="replace")) % _FOLDS].append(sentence)
    variations = min(
        _ENOUGH_CHARACTERS // sum(len(sentence.text) for sentence in sentences), _MOST_VARIATIONS
    )
    examples = []
    for fold in folds:
        others = [sentence for other in folds if other is not fold for sentence in other]
        graph = KeywordGraph.learn(others, listed, types)
        examples += examples_of([*fold, *_varied(fold * variations, random)], graph)
    return examples


def _varied(sentences: Sequence[Sentence], random: np.random.Generator) -> Iterator[Sentence]:
    """Each sentence with half of its entities swapped for others of their type."""
    mentions = defaultdict(list)
    for text, spans in sentences:
        for start, end, kind in spans:
            mentions[kind].append(text[start:end])
    for text, spans in sentences:
        varied, moved, done = "", [], 0
        for start, end, kind in spans:
            mention = (
                mentions[kind][random.integers(len(mentions[kind]))]
                if random.random() < 0.5
                else text[start:end]
            )
            varied += text[done:start] + mention
            moved.append(Span(len(varied) - len(mention), len(varied), kind))
            done = end
        yield Sentence(varied + text[done:], tuple(moved))
