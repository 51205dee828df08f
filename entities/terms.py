"""The words of a corpus that are worth knowing as terms."""

import re
from collections.abc import Iterable

from entities.presets import Role, roles_for
from entities.records import without_number
from entities.spans import Sentence
from qa.numerals import to_digits

_FIGURES = (Role.COUNT, Role.DISTRIBUTION, Role.VALUE)
_TERM = re.compile("[一-鿿]{2,12}")
_QUANTITY = re.compile(r"第?[\d.~]+\D{0,2}|(?:[一多数几]|若干)[处条个块根道]|距.*处")


def terms_of(sentences: Iterable[Sentence]) -> dict[str, str]:
    """Each Chinese term with its first type. A member loses its number: 3-2#盖梁 gives 盖梁."""
    found = [(text[start:end], type_) for text, spans in sentences for start, end, type_ in spans]
    roles = roles_for({type_ for _, type_ in found})
    terms: dict[str, str] = {}
    for text, type_ in dict.fromkeys(found):
        term = without_number(text) if roles.get(type_) == Role.MEMBER else text.strip()
        if (
            roles.get(type_) not in _FIGURES
            and _TERM.fullmatch(term)
            and not _QUANTITY.fullmatch(to_digits(term))
        ):
            terms.setdefault(term, type_)
    return terms
