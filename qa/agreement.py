"""Whether a stretch of text meets the question's conditions, and offers the type of answer asked for."""

import numpy as np
from numpy.typing import NDArray

from qa.answer_types import ANSWER_TYPES
from qa.conditions import BARE
from qa.layout import Layout
from qa.query import Query
from qa.signals import Floats

_MOST_CONDITIONS = 8
# A piece states the question's value, a range around it, or another value of the same group.
EQUAL, WITHIN, RIVAL = 1, 2, 4


def piece_verdicts(query: Query, layout: Layout) -> NDArray[np.uint8]:
    """By piece and condition of the question, the bits EQUAL, WITHIN and RIVAL."""
    asked, stated = query.conditions[:_MOST_CONDITIONS], layout.conditions
    verdicts = np.zeros((len(layout.pieces), len(asked)), np.uint8)
    piece_of = np.repeat(np.arange(len(layout.pieces)), layout.pieces["conditions"])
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
    """For each row of verdicts, how many labels and how many quantities are met, contradicted and unmentioned."""
    is_quantity = np.array([bool(asked.scale) for asked in query.conditions[:_MOST_CONDITIONS]], np.float32)
    outcomes = [verdicts & EQUAL > 0, verdicts & WITHIN > 0, verdicts == RIVAL, verdicts == 0]
    counts = np.stack(outcomes, axis=1).astype(np.float32) @ np.stack([1 - is_quantity, is_quantity], axis=1)
    return np.minimum(counts, 2).reshape(len(verdicts), -1)


def type_flags(types: NDArray[np.integer]) -> Floats:
    return ((types[:, None] >> np.arange(len(ANSWER_TYPES))) & 1).astype(np.float32)


def type_features(query: Query, offers: NDArray[np.integer]) -> Floats:
    """For each type of answer: 1 if it is asked for and offered, -1 if it is asked for and not offered."""
    return type_flags(query.asks & offers) - type_flags(query.asks & ~offers)
