"""The one CRF. The forward and backward sums give the gradient, the spans and their certainty."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entities.spans import Sentence, Span
from entities.tags import to_tags

Floats = NDArray[np.floating[Any]]
Path = NDArray[np.int64]

# Tag 0 is O. Each type then has four tags, in this order.
_PLACES = "BIES"
_BEGIN, _INSIDE, _END, _SINGLE = range(4)
# Below one half, because a missed entity costs F1 more than a doubtful one.
_LEAST_CHANCE = 0.4
_FLOOR = -60.0


def tag_count(types: Sequence[str]) -> int:
    return 1 + len(_PLACES) * len(types)


def path_of(sentence: Sentence, types: Sequence[str]) -> Path:
    names = ["O", *(f"{place}-{kind}" for kind in types for place in _PLACES)]
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[tag] for tag in to_tags(sentence, "bioes")], np.int64)


def _allowed(count: int) -> NDArray[np.bool_]:
    kind, place = np.divmod(np.arange(count) - 1, len(_PLACES))
    is_open = (kind >= 0) & np.isin(place, (_BEGIN, _INSIDE))
    continues = (kind >= 0) & np.isin(place, (_INSIDE, _END))
    return np.where(is_open[:, None], continues & (kind[:, None] == kind), ~continues)


class Crf:
    """`transitions[a, b]` scores tag b after tag a. Without them, each tag is chosen by itself."""

    def __init__(self, types: Sequence[str], transitions: Floats | None) -> None:
        self.types = types
        count = tag_count(types)
        self.steps = np.ones((count, count))
        if transitions is not None:
            self.steps = np.exp(transitions.astype(np.float64)) * _allowed(count)


class Lattice:
    """Every tagging of one text, weighed. The text is taken to stand between two O tags."""

    def __init__(self, crf: Crf, emissions: Floats) -> None:
        self._types, self._steps = crf.types, crf.steps
        logs = np.maximum(emissions - emissions.max(axis=1, keepdims=True), _FLOOR)
        outside = np.eye(1, len(crf.steps))
        self._weights = np.concatenate([outside, np.exp(logs, dtype=np.float64), outside])
        self._forward, self._backward = self._weights.copy(), np.ones_like(self._weights)
        for place in range(1, len(self._weights)):
            sums = self._forward[place - 1].dot(self._steps) * self._weights[place]
            scale = sums.sum()
            self._forward[place] = sums / scale
            # Scaled thus, the weights of all paths add up to 1.
            self._weights[place] /= scale
        for place in range(len(self._weights) - 1, 0, -1):
            self._backward[place - 1] = self._steps.dot(self._weights[place] * self._backward[place])

    def log_chance(self, path: Path) -> float:
        tags = np.pad(path, 1)
        factors = self._steps[tags[:-1], tags[1:]] * self._weights[np.arange(1, len(tags)), tags[1:]]
        return float(np.log(factors).sum())

    def gradients(self, path: Path) -> tuple[Floats, Floats]:
        """Of minus the path's log chance, by the emissions and by the transitions."""
        by_emission = (self._forward * self._backward)[1:-1]
        by_emission[np.arange(len(path)), path] -= 1
        by_transition = self._forward[:-1].T @ (self._weights * self._backward)[1:] * self._steps
        tags = np.pad(path, 1)
        np.subtract.at(by_transition, (tags[:-1], tags[1:]), 1)
        return by_emission, by_transition

    def spans(self) -> tuple[Span, ...]:
        """The likely spans. Where two overlap, the likelier stays."""
        taken = np.zeros(len(self._weights), bool)
        chosen = []
        for _, span in sorted(self._candidates(), reverse=True):
            if not taken[span.start : span.end].any():
                taken[span.start : span.end] = True
                chosen.append(span)
        return tuple(sorted(chosen))

    def _candidates(self) -> list[tuple[float, Span]]:
        found = []
        chances = self._forward * self._backward
        for place, number in np.argwhere(chances[:, 1:] >= _LEAST_CHANCE).tolist():
            kind, role = divmod(number, len(_PLACES))
            if role == _SINGLE:
                found.append((chances[place, number + 1], Span(place - 1, place, self._types[kind])))
            elif role == _BEGIN:
                found += self._beginning_at(place, kind)
        return found

    def _beginning_at(self, first: int, kind: int) -> list[tuple[float, Span]]:
        tag, inside, end = (1 + len(_PLACES) * kind + role for role in (_BEGIN, _INSIDE, _END))
        found = []
        place, weight = first, self._forward[first, tag]
        while weight * self._backward[place, tag] >= _LEAST_CHANCE:
            place += 1
            chance = weight * self._steps[tag, end] * self._weights[place, end] * self._backward[place, end]
            if chance >= _LEAST_CHANCE:
                found.append((chance, Span(first - 1, place, self._types[kind])))
            weight *= self._steps[tag, inside] * self._weights[place, inside]
            tag = inside
        return found
