"""A corpus's terms: those of its uploaded lexicon, and those of its confirmed sentences."""

import sqlalchemy as sa

from common.errors import InputError
from entities.annotation.corpora import Corpora, store_corpus
from entities.annotation.corpus import Corpus
from entities.annotation.rows import SENTENCE, SPAN, Query, mark_stale, spans_in
from entities.lexicon import TERM_CHARACTERS, Lexicon
from knowledge_base import schema

MOST_TERMS = 100_000
_c = schema.corpus_terms.c


class Terms:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora

    def replace(self, corpus_id: int, lexicon: Lexicon) -> None:
        """Its types are added to the corpus."""
        if len(lexicon.terms) > MOST_TERMS:
            raise InputError(f"词表有 {len(lexicon.terms)} 个术语，最多 {MOST_TERMS} 个。请删去一些。")
        with self._corpora.writing(corpus_id) as (connection, corpus):
            codes = store_corpus(connection, corpus.with_types(lexicon.terms.values())).codes
            connection.execute(schema.corpus_terms.delete().where(_c.corpus == corpus.id))
            rows = [
                {"corpus": corpus.id, "term": t, "type": codes[name]} for t, name in lexicon.terms.items()
            ]
            if rows:
                connection.execute(schema.corpus_terms.insert(), rows)
            if not corpus.model:
                mark_stale(connection, corpus)

    def uploaded(self, corpus_id: int) -> Lexicon:
        with self._corpora.reading(corpus_id) as (connection, corpus):
            return _lexicon(connection, corpus, _uploaded(corpus))

    def count_uploaded(self, corpus_id: int) -> int:
        with self._corpora.reading(corpus_id) as (connection, corpus):
            return connection.execute(_uploaded(corpus).with_only_columns(sa.func.count())).scalar_one()

    def known(self, corpus_id: int, within: str | None = None) -> Lexicon:
        """Both kinds, or only those that occur `within` a text. The commonest confirmed type wins."""
        with self._corpora.reading(corpus_id) as (connection, corpus):
            # A single character that was an entity once is seldom one elsewhere.
            confirmed = (
                spans_in(corpus, SPAN.term, SPAN.type)
                .where(SENTENCE.state == "confirmed", (SPAN.stop - SPAN.start).between(2, TERM_CHARACTERS))
                .group_by(SPAN.term, SPAN.type)
                .order_by(sa.func.count(), SPAN.type)
            )
            queries = [_uploaded(corpus), confirmed]
            if within is not None:
                queries = [
                    q.where(sa.func.replace(within, q.selected_columns.term, "") != within) for q in queries
                ]
            return _lexicon(connection, corpus, *queries)


def _uploaded(corpus: Corpus) -> Query:
    return sa.select(_c.term, _c.type).where(_c.corpus == corpus.id, _c.type.in_(corpus.types))


def _lexicon(connection: sa.Connection, corpus: Corpus, *queries: Query) -> Lexicon:
    rows = (row for query in queries for row in connection.execute(query))
    return Lexicon({term: corpus.all_types[code].name for term, code in rows})
