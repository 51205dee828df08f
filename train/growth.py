"""Tells when the knowledge has outgrown the model that was trained on it."""

import zlib
from collections.abc import Sequence

from knowledge_base.point import Point

_SAMPLED = 256
# A model is outgrown once this share of the points is new to it.
_NEW_SHARE = 1 / 3


def sketch(points: Sequence[Point]) -> list[int]:
    """The smallest hashes of the texts: a small, fair sample that the same texts always give again."""
    return sorted({zlib.crc32(point.text.encode()) for point in points})[:_SAMPLED]


def has_outgrown(trained_on: Sequence[int], points: Sequence[Point]) -> bool:
    known = set(trained_on)
    # Above the largest hash of a full sketch, nothing can be said of a point.
    comparable = [value for value in sketch(points) if len(known) < _SAMPLED or value <= trained_on[-1]]
    return not comparable or sum(value not in known for value in comparable) > _NEW_SHARE * len(comparable)
