"""Making, changing and removing corpora."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sqlalchemy as sa

from common.errors import InputError
from entities.annotation.corpus import METHODS, Corpus, EntityType, checked_name
from entities.annotation.rows import SENTENCE, SPAN, count_states, spans_in
from knowledge_base import schema
from knowledge_base.database import Database

_c = schema.corpora.c


class Corpora:
    def __init__(self, database: Database) -> None:
        self.database = database

    def all(self) -> list[Corpus]:
        with self.database.reading() as connection:
            return _load(connection)

    def get(self, corpus_id: int) -> Corpus:
        with self.database.reading() as connection:
            return _get(connection, corpus_id)

    def counts(self, corpus_id: int) -> Counter[str]:
        """How many sentences are in each state."""
        with self.reading(corpus_id) as (connection, corpus):
            return count_states(connection, corpus)

    @contextmanager
    def reading(self, corpus_id: int) -> Iterator[tuple[sa.Connection, Corpus]]:
        """One moment of the database, and the corpus as it is then."""
        with self.database.snapshot() as connection:
            yield connection, _get(connection, corpus_id)

    @contextmanager
    def writing(self, corpus_id: int) -> Iterator[tuple[sa.Connection, Corpus]]:
        """One transaction, and the corpus as it is then."""
        with self.database.writing("corpora") as connection:
            yield connection, _get(connection, corpus_id)

    def create(self, name: str, types: Sequence[str] = (), method: str = "auto") -> Corpus:
        corpus = Corpus(0, name.strip(), method).with_types(types)
        with self.database.writing("corpora") as connection:
            insert = schema.corpora.insert().values(_checked_row(connection, corpus))
            return replace(corpus, id=connection.execute(insert.returning(_c.id)).scalar_one())

    def change(self, corpus_id: int, name: str, method: str) -> Corpus:
        return self._change(corpus_id, lambda corpus: replace(corpus, name=name.strip(), method=method))

    def add_types(self, corpus_id: int, names: Sequence[str]) -> Corpus:
        return self._change(corpus_id, lambda corpus: corpus.with_types(names))

    def change_type(self, corpus_id: int, code: int, name: str, colour: str) -> Corpus:
        return self._change(
            corpus_id, lambda corpus: corpus.with_type(code, EntityType(name.strip(), colour))
        )

    def remove_type(self, corpus_id: int, code: int) -> Corpus:
        with self.writing(corpus_id) as (connection, corpus):
            removed = corpus.type(code)._replace(removed=True)
            uses = spans_in(corpus, sa.func.count()).where(SPAN.type == code, SENTENCE.state != "deleted")
            if count := connection.scalar(uses):
                raise InputError(
                    f"还有 {count} 处标为“{removed.name}”，不能删除这种类型。"
                    "请在“标注”里按类型筛选，改掉或删去它们。"
                )
            return store_corpus(connection, corpus.with_type(code, removed))

    def remove(self, corpus_id: int) -> None:
        """With its sentences, lexicon, history and model."""
        with self.writing(corpus_id) as (connection, corpus):
            sentences = sa.select(SENTENCE.id).where(SENTENCE.corpus == corpus.id)
            connection.execute(schema.corpus_spans.delete().where(SPAN.sentence.in_(sentences)))
            for table in (schema.corpus_sentences, schema.corpus_terms, schema.corpus_trainings):
                connection.execute(table.delete().where(table.c.corpus == corpus.id))
            connection.execute(schema.corpora.delete().where(_c.id == corpus.id))
            drop_unused_models(connection)

    def _change(self, corpus_id: int, change: Callable[[Corpus], Corpus]) -> Corpus:
        with self.writing(corpus_id) as (connection, corpus):
            return store_corpus(connection, change(corpus))


def store_corpus(connection: sa.Connection, corpus: Corpus) -> Corpus:
    row = _checked_row(connection, corpus)
    connection.execute(schema.corpora.update().where(_c.id == corpus.id).values(row))
    return corpus


def drop_unused_models(connection: sa.Connection) -> None:
    parts = schema.tagger_parts
    connection.execute(parts.delete().where(parts.c.name.not_in(sa.select(_c.model))))


def _checked_row(connection: sa.Connection, corpus: Corpus) -> dict[str, object]:
    if _load(connection, _c.name == checked_name(corpus.name, "语料库"), _c.id != corpus.id):
        raise InputError(f"已经有名为“{corpus.name}”的语料库。请换一个名称。")
    if corpus.method not in METHODS:
        raise InputError(f"没有“{corpus.method}”这种方法。可选：{'、'.join(METHODS)}。")
    return {"name": corpus.name, "method": corpus.method, "model": corpus.model, "types": corpus.all_types}


def _get(connection: sa.Connection, corpus_id: int) -> Corpus:
    for corpus in _load(connection, _c.id == corpus_id):
        return corpus
    raise InputError(f"没有编号为 {corpus_id} 的语料库，它可能已被删除。请刷新页面。")


def _load(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Corpus]:
    rows = connection.execute(sa.select(schema.corpora).where(*conditions).order_by(_c.id))
    return [
        Corpus(row.id, row.name, row.method, row.model, tuple(EntityType(*each) for each in row.types))
        for row in rows
    ]
