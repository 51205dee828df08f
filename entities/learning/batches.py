"""Batches of like length, so that little is spent on padding."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Batch = NDArray[np.int64]


def by_length(lengths: Sequence[int], tokens: int, random: np.random.Generator) -> list[Batch]:
    """The places of the lengths, in shuffled batches of about `tokens`. Every draw has as many batches."""
    if not lengths:
        return []
    sizes = np.array(lengths)
    order = np.argsort(sizes * random.uniform(0.93, 1.07, len(sizes)))
    count = batch_count(lengths, tokens)
    before = np.cumsum(sizes[order]) - sizes[order]
    batches = np.split(order, np.searchsorted(before, np.arange(1, count) * sizes.sum() / count))
    return [batches[place] for place in random.permutation(count)]


def batch_count(lengths: Sequence[int], tokens: int) -> int:
    """No batch is narrower than the longest row, so none is empty."""
    return max(sum(lengths) // max(tokens, *lengths), 1) if lengths else 0
