"""The CRF against a sum over every path."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from entities.crf import Crf, Lattice, path_of
from entities.spans import Sentence, Span

TYPES, LENGTH = ("甲", "乙"), 4


def every_tagging(start=0):
    if start == LENGTH:
        yield ()
        return
    yield from every_tagging(start + 1)
    for end, kind in product(range(start + 1, LENGTH + 1), TYPES):
        yield from ((Span(start, end, kind), *rest) for rest in every_tagging(end))


PATHS = {spans: path_of(Sentence("字" * LENGTH, spans), TYPES) for spans in every_tagging()}


def chances(emissions, transitions):
    weights = {
        spans: np.exp(emissions[range(LENGTH), path].sum() + transitions[[0, *path], [*path, 0]].sum())
        for spans, path in PATHS.items()
    }
    total = sum(weights.values())
    return {spans: weight / total for spans, weight in weights.items()}


def scores(seed):
    random = np.random.default_rng(seed)
    return random.normal(0, 2, (LENGTH, 9)), random.normal(0, 1, (9, 9))


@pytest.mark.parametrize("seed", range(10))
def test_chances_and_spans(seed):
    emissions, transitions = scores(seed)
    lattice, expected = Lattice(Crf(TYPES, transitions), emissions), chances(emissions, transitions)
    assert [np.exp(lattice.log_chance(path)) for path in PATHS.values()] == pytest.approx(
        list(expected.values())
    )
    by_span = Counter()
    for spans, chance in expected.items():
        by_span.update(dict.fromkeys(spans, chance))
    found = lattice.spans()
    assert found in PATHS
    assert {span for span in by_span if by_span[span] > 0.5} <= set(found)
    assert all(by_span[span] >= 0.4 for span in found)


def test_the_gradients_are_those_of_the_loss():
    spans = (Span(0, 2, "乙"), Span(3, 4, "甲"))
    arrays = scores(0)
    gradients = Lattice(Crf(TYPES, arrays[1]), arrays[0]).gradients(PATHS[spans])
    before = np.log(chances(*arrays)[spans])
    for array, gradient in zip(arrays, gradients, strict=True):
        for place in np.ndindex(array.shape):
            array[place] += 1e-6
            assert (before - np.log(chances(*arrays)[spans])) / 1e-6 == pytest.approx(
                gradient[place], abs=1e-4
            )
            array[place] -= 1e-6


def test_a_long_text_with_extreme_scores_does_not_overflow():
    spans = tuple(Span(start, start + 3, "甲") for start in range(0, 5000, 5))
    path = path_of(Sentence("字" * 5000, spans), TYPES)
    for transitions in (np.zeros((9, 9)), None):
        assert Lattice(Crf(TYPES, transitions), np.eye(9, dtype=np.float32)[path] * 900).spans() == spans
