"""Spans as one tag a character, and back."""

from collections.abc import Iterator, Sequence
from typing import Literal

from entities.spans import Sentence, Span

Scheme = Literal["bio", "bioes"]
OUTSIDE = "O"


def to_tags(sentence: Sentence, scheme: Scheme) -> list[str]:
    tags = [OUTSIDE] * len(sentence.text)
    for start, end, type_ in sentence.spans:
        prefixes = "B" + "I" * (end - start - 1)
        if scheme == "bioes":
            prefixes = prefixes[:-1] + "E" if len(prefixes) > 1 else "S"
        tags[start:end] = [f"{prefix}-{type_}" for prefix in prefixes]
    return tags


def to_spans(tags: Sequence[str]) -> tuple[Span, ...]:
    """Reads either scheme. A tag that continues nothing begins a span, so no tagged character is lost."""
    spans: list[Span] = []
    for index, tag in enumerate(tags):
        if index and _continues(tags[index - 1], tag):
            spans[-1] = Span(spans[-1].start, index + 1, tag[2:])
        elif tag != OUTSIDE:
            spans.append(Span(index, index + 1, tag[2:]))
    return tuple(spans)


def broken_tags(tags: Sequence[str], scheme: Scheme) -> Iterator[tuple[int, str]]:
    """The index of each tag that breaks the scheme, and what it lacks."""
    for index, tag in enumerate(tags):
        before = tags[index - 1] if index else OUTSIDE
        after = tags[index + 1] if index + 1 < len(tags) else OUTSIDE
        if tag[0] in "IE" and not _continues(before, tag):
            yield index, f"{tag} 前面没有 B-{tag[2:]}"
        elif scheme == "bioes" and tag[0] in "BI" and not _continues(tag, after):
            yield index, f"{tag} 后面没有 E-{tag[2:]}"


def _continues(before: str, tag: str) -> bool:
    return tag[0] in "IE" and before[0] in "BI" and before[2:] == tag[2:]
