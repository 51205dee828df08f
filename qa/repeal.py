"""Clauses that still stand in a document, with a note that they have been repealed."""

import re

from knowledge_base.point import Point

_NOTE = re.compile(
    r"[（(【\[〔](?:本条款?|该条款?|此条款?)?已?于?(?:[\d年月日./ -]{4,14}[^（()）\n]{0,24}?)?"
    r"已?(?:删除|删去|废止|作废|失效)[)）】\]〕]"
    r"|^(?:本条|此条)?已?(?:删除|删去|废止|作废)。?$|(?:本条|此条)款?已(?:于[^。]{4,20})?(?:删除|删去|废止|作废)"
)
# Says that a part has failed, as in 扣件伤损（失效）.
_NOT_A_NOTE = ("（失效）", "(失效)")


def repeal_note(point: Point) -> str:
    """The note, or "". It may cover a paragraph or the whole clause, so no part is taken to be in force."""
    found = (note[0] for text in (point.text, point.title, point.clause) for note in _NOTE.finditer(text))
    return next((note for note in found if note not in _NOT_A_NOTE), "")
