"""The graph between keywords and characters: each character's neighbours, as rows of an embedding table."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from entities.lexicon import Lexicon
from entities.spans import Sentence, Span

# The paper's receptive field, and the table rows that describe one neighbour.
NEIGHBOURS, ASPECTS = 4, 4
# A character begins, is inside, ends or is all of a keyword here, or belongs to one that is not here.
_BEGIN, _INSIDE, _END, _SINGLE, _ELSEWHERE = range(5)
_ROLES = 5
_LONGEST_KEYWORD, _LENGTHS, _IDENTITIES = 24, 6, 4096
_SHARE_STEPS, _COUNT_STEPS = (0.01, 0.15, 0.4, 0.7, 0.95), (1, 2, 5)
_TRUSTS = (len(_SHARE_STEPS) + 1) * (len(_COUNT_STEPS) + 1) * 2
# Row 0 is for no neighbour.
_FIRST_TRUST = 1 + _IDENTITIES
_FIRST_SHAPE = _FIRST_TRUST + _TRUSTS * 2
_FIRST_RELATION = _FIRST_SHAPE + _LENGTHS * 2 * _ROLES


class Keyword(NamedTuple):
    """`trust` says if the user listed it, how often the corpus has it, and how often with a label."""

    type: str
    trust: int


def table_rows(types: Sequence[str]) -> int:
    # One more type stands for those that only the lexicon has.
    return _FIRST_RELATION + (len(types) + 1) * _ROLES * 2


def _occurrences(lexicon: Lexicon, text: str) -> Iterator[tuple[Span, bool]]:
    """Each match, and whether it lies inside a longer one."""
    reach = 0
    for span in sorted(lexicon.matches(text), key=lambda span: (span.start, -span.end)):
        yield span, span.end <= reach
        reach = max(reach, span.end)


class KeywordGraph:
    def __init__(self, keywords: Mapping[str, Keyword], types: Sequence[str]) -> None:
        self.keywords = keywords
        self._lexicon = Lexicon({term: keyword.type for term, keyword in keywords.items()})
        self._type_numbers = {kind: number for number, kind in enumerate(types)}
        self._elsewhere: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        for term in sorted(keywords, key=lambda term: (-keywords[term].trust, term)):
            for character in set(term):
                if len(self._elsewhere[character]) < NEIGHBOURS:
                    self._elsewhere[character].append(self._neighbour(term, _ELSEWHERE, False))

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], listed: Mapping[str, str], types: Sequence[str]) -> Self:
        """The keywords are the `listed` terms and the labelled spans."""
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for text, spans in sentences:
            for start, end, kind in spans:
                if end - start <= _LONGEST_KEYWORD:
                    labels[text[start:end]][kind] += 1
        kinds = {**listed, **{term: counts.most_common(1)[0][0] for term, counts in labels.items()}}
        lexicon = Lexicon(kinds)
        seen = Counter(
            text[span.start : span.end]
            for text, _ in sentences
            for span, nested in _occurrences(lexicon, text)
            if not nested
        )
        keywords = {}
        for term, kind in kinds.items():
            labelled = labels[term][kind]
            count = max(seen[term], labelled)
            share = bisect_right(_SHARE_STEPS, labelled / max(count, 1))
            trust = share * (len(_COUNT_STEPS) + 1) + bisect_right(_COUNT_STEPS, count)
            keywords[term] = Keyword(kind, trust * 2 + (term in listed))
        return cls(keywords, types)

    def neighbours(self, text: str) -> NDArray[np.int32]:
        """For each character, the keywords that cover it here, longest first, then others that contain it."""
        found: list[list[tuple[int, ...]]] = [[] for _ in text]
        occurrences = sorted(_occurrences(self._lexicon, text), key=lambda each: each[0].start - each[0].end)
        for (start, end, _), nested in occurrences:
            roles = [_SINGLE] if end - start == 1 else [_BEGIN, *[_INSIDE] * (end - start - 2), _END]
            for place, role in enumerate(roles, start):
                found[place].append(self._neighbour(text[start:end], role, nested))
        none = [(0,) * ASPECTS] * NEIGHBOURS
        rows = [
            (here + self._elsewhere.get(character, []) + none)[:NEIGHBOURS]
            for character, here in zip(text, found, strict=True)
        ]
        return np.array(rows, np.int32).reshape(len(text), NEIGHBOURS, ASPECTS)

    def _neighbour(self, term: str, role: int, nested: bool) -> tuple[int, ...]:
        kind, trust = self.keywords[term]
        standing = role * 2 + nested
        number = self._type_numbers.get(kind, len(self._type_numbers))
        relation = _FIRST_RELATION + number * _ROLES * 2 + standing
        if role == _ELSEWHERE:
            return relation, 0, 0, 0
        return (
            relation,
            _FIRST_SHAPE + (min(len(term), _LENGTHS) - 1) * _ROLES * 2 + standing,
            _FIRST_TRUST + trust * 2 + nested,
            1 + crc32(term.encode(errors="replace")) % _IDENTITIES,
        )
