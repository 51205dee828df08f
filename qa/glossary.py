"""The glossary from spoken to formal Chinese: the bundled one, and what maintainers add."""

import csv
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from qa.atoms import to_atoms
from qa.normalise import normalise

_BUNDLED = Path(__file__).parent / "data" / "glossary"
_LONGEST_FORM = 12


class Rewording(NamedTuple):
    """The atoms from `start` to `end` may stand for `formal`. `strength` is at most 1."""

    start: int
    end: int
    formal: str
    strength: float


@cache
def _bundled_groups() -> list[tuple[list[str], list[str]]]:
    rows = [
        row
        for path in sorted(_BUNDLED.glob("*.csv"))
        for row in list(csv.reader(path.read_text(encoding="utf-8").splitlines()))[1:]
    ]
    cells = normalise("\n".join(cell for row in rows for cell in row)).split("\n")
    forms = [[to_atoms(form) for form in cell.split("|")] for cell in cells]
    return list(zip(forms[::2], forms[1::2], strict=True))


class Glossary:
    """Every form is held as atoms."""

    def __init__(
        self, added: Iterable[tuple[str, str]] = (), bundled: bool = True, terms: Iterable[str] = ()
    ) -> None:
        """`terms` have no other wording, and are only to be known as words."""
        self.terms = [to_atoms(normalise(term)) for term in terms]
        groups = [([to_atoms(normalise(spoken))], [to_atoms(normalise(formal))]) for spoken, formal in added]
        self.formal_of: dict[str, list[str]] = {}
        for spoken_forms, formal_forms in groups + (_bundled_groups() if bundled else []):
            for spoken in spoken_forms:
                known = self.formal_of.setdefault(spoken, [])
                known += [form for form in formal_forms if form and form != spoken and form not in known]

    @cached_property
    def formal(self) -> set[str]:
        return {form for forms in self.formal_of.values() for form in forms}

    def spoken_of(self) -> dict[str, list[str]]:
        inverse: dict[str, list[str]] = {}
        for spoken, formal_forms in self.formal_of.items():
            for formal in formal_forms:
                inverse.setdefault(formal, []).append(spoken)
        return inverse

    def rewordings(self, atoms: str, word_edges: set[int]) -> Iterator[Rewording]:
        """A form counts for less when it cuts through a word, or lies inside a longer form."""
        covered_to = 0
        for start in range(len(atoms)):
            for end in range(min(len(atoms), start + _LONGEST_FORM), start, -1):
                formal_forms = self.formal_of.get(atoms[start:end])
                whole_words = start in word_edges and end in word_edges
                if not formal_forms or (end - start == 1 and not whole_words):
                    continue
                strength = (1 if whole_words else 0.6) * (1 if end > covered_to else 0.6)
                covered_to = max(covered_to, end)
                for formal in formal_forms:
                    yield Rewording(start, end, formal, strength * len(formal_forms) ** -0.25)
