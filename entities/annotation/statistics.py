"""What the confirmed sentences of a corpus hold, counted by the database."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from entities.annotation.corpora import Corpora
from entities.annotation.corpus import EntityType
from entities.annotation.rows import SENTENCE, SPAN, count_states, sentences_in, spans_in
from entities.annotation.split import PARTS

_COMMONEST = 5
# The longest name in each band of lengths.
_BANDS = {"1 字": 1, "2–4 字": 4, "5–6 字": 6, "7 字以上": 10**9}


class TypeCounts(NamedTuple):
    type: EntityType
    entities: int
    terms: int
    lengths: dict[str, int]
    commonest: list[str]


@dataclass(frozen=True)
class Statistics:
    states: Counter[str]
    parts: dict[str, int]
    characters: int
    types: list[TypeCounts]


def statistics(corpora: Corpora, corpus_id: int) -> Statistics:
    count, confirmed = sa.func.count(), SENTENCE.state == "confirmed"
    with corpora.reading(corpus_id) as (connection, corpus):
        sizes = sentences_in(corpus, SENTENCE.part, count, sa.func.sum(sa.func.length(SENTENCE.text)))
        parts = connection.execute(sizes.where(confirmed).group_by(SENTENCE.part)).all()
        terms: dict[int, Counter[str]] = {code: Counter() for code in corpus.types}
        uses = spans_in(corpus, SPAN.type, SPAN.term, count).where(confirmed).group_by(SPAN.type, SPAN.term)
        for code, term, times in connection.execute(uses):
            terms[code][term] = times
        return Statistics(
            count_states(connection, corpus),
            dict.fromkeys(PARTS.values(), 0) | {PARTS[part]: sentences for part, sentences, _ in parts},
            sum(characters for *_, characters in parts),
            [_type_counts(corpus.all_types[code], counted) for code, counted in terms.items()],
        )


def _type_counts(type_: EntityType, terms: Counter[str]) -> TypeCounts:
    lengths = dict.fromkeys(_BANDS, 0)
    for term, times in terms.items():
        lengths[next(band for band, longest in _BANDS.items() if len(term) <= longest)] += times
    return TypeCounts(
        type_, terms.total(), len(terms), lengths, [term for term, _ in terms.most_common(_COMMONEST)]
    )
