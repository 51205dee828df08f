"""Cutting words into pieces, so that playing starts while the rest is being synthesised."""

import re
from collections.abc import Iterator

from speech.dictionary import split_words

_FIRST_PIECE = 6
_LONGEST_PIECE = 40
_CLAUSE = re.compile(r"[^，。？；：、]+[，。？；：、]?")
# A cut inside a number, or between it and its sign or unit, could be heard as another number.
_NUMBER = re.compile(
    r"(?:[正负第]|[百千]?分之)*(?:[零一二两三四五六七八九十百千万亿点]|分之){1,30}+(?:[平立]方)?..?"
)


def split_into_pieces(words: str) -> Iterator[str]:
    """A short first piece, then ever longer ones, each synthesised in less time than the last one plays."""
    limit, piece = _FIRST_PIECE, ""
    for clause in _CLAUSE.findall(words):
        while len(piece) + len(clause) > limit + 1:
            if not piece:
                cut = _cut(clause, limit)
                piece, clause = clause[:cut], clause[cut:]
            yield piece
            limit, piece = min(max(2 * len(piece), limit), _LONGEST_PIECE), ""
        piece += clause
    if piece:
        yield piece


def _cut(clause: str, limit: int) -> int:
    """The last end of a word within the limit, or else the first one after it."""
    head = clause[: limit + 2 * _LONGEST_PIECE]
    inside = {at for number in _NUMBER.finditer(head) for at in range(number.start() + 1, number.end())}
    ends, end = [], 0
    for word in split_words(head):
        end += len(word)
        if end not in inside and clause[end : end + 1] not in tuple("，。？；：、"):
            ends.append(end)
    fitting = [end for end in ends if 3 <= end <= limit]
    return (
        max(fitting)
        if fitting
        else min([end for end in ends if limit < end <= limit + _LONGEST_PIECE] or [limit])
    )
