"""Sentences and their labels as rows, and the queries that several modules make of them."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from entities.annotation.corpus import Corpus, Label
from knowledge_base import schema
from knowledge_base.records import grouped

State = Literal["waiting", "skipped", "confirmed", "deleted"]
Query = sa.Select[*tuple[Any, ...]]
SENTENCE, SPAN = schema.corpus_sentences.c, schema.corpus_spans.c
# The certainty of a sentence that no model has labelled.
UNKNOWN = -1.0
# The pre-labels of a sentence that came with labels.
NEVER_SUGGESTED = "null"


@dataclass(frozen=True)
class Item:
    """A sentence of a corpus. `labels` are a person's if it is `edited`, and else the same as `suggested`."""

    id: int
    version: int
    text: str
    source: str
    part: str
    state: State
    edited: bool
    stale: bool
    imported: bool
    certainty: float | None
    labels: tuple[Label, ...]
    suggested: tuple[Label, ...]


def sentences_in(corpus: Corpus, *columns: Any) -> Query:
    return sa.select(*columns).select_from(schema.corpus_sentences).where(SENTENCE.corpus == corpus.id)


def spans_in(corpus: Corpus, *columns: Any) -> Query:
    return sentences_in(corpus, *columns).join(schema.corpus_spans, SPAN.sentence == SENTENCE.id)


def pairs_of(connection: sa.Connection, query: Query) -> dict[Any, Any]:
    """The second column by the first."""
    return {row[0]: row[1] for row in connection.execute(query)}


def count_states(connection: sa.Connection, corpus: Corpus) -> Counter[str]:
    query = sentences_in(corpus, SENTENCE.state, sa.func.count()).group_by(SENTENCE.state)
    return Counter(pairs_of(connection, query))


def load_items(connection: sa.Connection, corpus: Corpus, ids: Query | list[int]) -> list[Item]:
    """In the order of their ids."""
    spans = sa.select(SPAN.sentence, SPAN.start, SPAN.stop, SPAN.type).where(SPAN.sentence.in_(ids))
    labels = grouped((id, Label(*label)) for id, *label in connection.execute(spans))
    query = sa.select(schema.corpus_sentences).where(SENTENCE.id.in_(ids)).order_by(SENTENCE.id)
    return [
        _item(corpus, row, sorted(labels.get(row.id, ())))
        for row in connection.execute(query)
        if row.corpus == corpus.id
    ]


def store_labels(connection: sa.Connection, labelled: Iterable[tuple[int, str, Iterable[Label]]]) -> None:
    """Takes the id, text and labels of sentences that have no rows of labels."""
    rows = [
        {"sentence": id, "start": start, "stop": end, "type": code, "term": text[start:end]}
        for id, text, labels in labelled
        for start, end, code in labels
    ]
    if rows:
        connection.execute(schema.corpus_spans.insert(), rows)


def mark_stale(connection: sa.Connection, corpus: Corpus) -> None:
    untouched = (SENTENCE.corpus == corpus.id, ~SENTENCE.edited, SENTENCE.state != "deleted")
    connection.execute(schema.corpus_sentences.update().where(*untouched).values(stale=True))


def _item(corpus: Corpus, row: sa.Row[*tuple[Any, ...]], labels: list[Label]) -> Item:
    suggested = corpus.current(Label(*label) for label in json.loads(row.suggested) or ())
    return Item(
        *(row.id, row.version, row.text, row.source, row.part, row.state, row.edited, row.stale),
        imported=row.suggested == NEVER_SUGGESTED,
        certainty=None if row.certainty == UNKNOWN else row.certainty,
        labels=corpus.current(labels) if row.edited else suggested,
        suggested=suggested,
    )
