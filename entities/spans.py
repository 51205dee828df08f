"""The one corpus format: a text, and typed spans of it."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    type: str


class Sentence(NamedTuple):
    """A text of any length. Its spans are in order and never overlap."""

    text: str
    spans: tuple[Span, ...] = ()
