"""Whether a stretch of text meets the question's conditions, and offers the type of answer asked for."""

import numpy as np
from numpy.typing import NDArray

from qa.answer_types import ANSWER_TYPES
from qa.conditions import BARE
from qa.layout import Layout
from qa.query import Query

Floats = NDArray[np.float32]

_MOST_CONDITIONS = 8
# A piece states the question's value, a range around it, or another value of the same group.
EQUAL, WITHIN, RIVAL = 1, 2, 4
# By kind of condition (label or quantity) and verdict: a flag for each outcome, in that kind's columns.
_OUTCOMES = np.array(
    [
        [np.kron([bits & EQUAL > 0, bits & WITHIN > 0, bits == RIVAL, bits == 0], kind) for bits in range(8)]
        for kind in np.eye(2)
    ],
    np.float32,
)
_TYPE_BITS = 1 << np.arange(len(ANSWER_TYPES), dtype=np.int32)


def piece_verdicts(query: Query, layout: Layout) -> NDArray[np.uint8]:
    """By piece and condition of the question, the bits EQUAL, WITHIN and RIVAL."""
    asked, stated = query.conditions[:_MOST_CONDITIONS], layout.conditions
    verdicts = np.zeros((len(layout.pieces), len(asked)), np.uint8)
    piece_of = np.arange(len(layout.pieces)).repeat(layout.pieces["conditions"])
    for column, (group, low, high, scale) in enumerate(asked):
        same = stated["group"] == group
        # A number with no unit is compared as written with every quantity.
        comparable = (
            same | ((stated["scale"] > 0) & ((stated["group"] == BARE) | (group == BARE))) if scale else same
        )
        rows = np.flatnonzero(comparable)
        found, same = stated[rows], same[rows]
        factor = np.where(same, found["scale"] / scale, 1) if scale else 1
        lows, highs = found["low"] * factor, found["high"] * factor
        value = low if np.isfinite(low) else high
        tolerance = abs(value) * 1e-6
        equal = (abs(lows - value) <= tolerance) | (abs(highs - value) <= tolerance)
        within = (lows <= value) & (value <= highs) & (lows < highs) & (same | np.isfinite(highs - lows))
        np.bitwise_or.at(
            verdicts[:, column],
            piece_of[rows],
            (equal * EQUAL + within * WITHIN + same * RIVAL).astype(np.uint8),
        )
    return verdicts


def condition_features(query: Query, verdicts: NDArray[np.uint8]) -> Floats:
    """For each row of verdicts, how many labels and quantities are met, contradicted and unmentioned."""
    is_quantity = [asked.scale > 0 for asked in query.conditions[:_MOST_CONDITIONS]]
    if not is_quantity:
        return np.zeros((len(verdicts), _OUTCOMES.shape[-1]), np.float32)
    return np.minimum(_OUTCOMES[np.array(is_quantity, np.int8), verdicts].sum(axis=1), 2)


def type_flags(types: NDArray[np.int32]) -> Floats:
    return (types[:, None] & _TYPE_BITS > 0).astype(np.float32)


def type_features(query: Query, offers: NDArray[np.int32]) -> Floats:
    """For each type of answer: 1 if it is asked for and offered, -1 if it is asked for and not offered."""
    return np.multiply(2 * type_flags(offers) - 1, query.asks & _TYPE_BITS > 0)
