"""Adding sentences to a corpus. Each addition is one transaction, and a text is kept only once."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from common.errors import InputError
from entities.annotation.corpora import Corpora, store_corpus
from entities.annotation.corpus import Corpus, labels_of
from entities.annotation.rows import (
    NEVER_SUGGESTED,
    SENTENCE,
    SPAN,
    UNKNOWN,
    count_states,
    pairs_of,
    sentences_in,
    store_labels,
)
from entities.annotation.split import digest_of, part_of
from entities.spans import Sentence
from knowledge_base import schema

MOST_SENTENCES, SENTENCE_CHARACTERS = 100_000, 5000
_AT_ONCE = 5000


@dataclass(frozen=True)
class Added:
    """`repeated` sentences were there already, and stay as they were."""

    sentences: int
    repeated: int
    new_types: list[str]
    warnings: Sequence[str] = ()


def add_sentences(
    corpora: Corpora, corpus_id: int, sentences: Sequence[tuple[str, Sentence]], confirmed: bool
) -> Added:
    """Takes each sentence with its source. A `confirmed` one replaces a twin that is unedited or deleted."""
    fresh: dict[str, tuple[str, Sentence]] = {}
    for source, sentence in sentences:
        if len(sentence.text) > SENTENCE_CHARACTERS:
            raise InputError(
                f"{source}：“{sentence.text[:20]}…”有 {len(sentence.text)} 字，"
                f"超过了每句 {SENTENCE_CHARACTERS} 字的上限。请把它断成几句。"
            )
        fresh.setdefault(digest_of(sentence.text), (source, sentence))
    with corpora.writing(corpus_id) as (connection, before):
        names = (span.type for _, sentence in sentences for span in sentence.spans)
        corpus = store_corpus(connection, before.with_types(names))
        digests, added = list(fresh), 0
        for start in range(0, len(digests), _AT_ONCE):
            batch = {digest: fresh[digest] for digest in digests[start : start + _AT_ONCE]}
            added += _add_batch(connection, corpus, batch, confirmed)
            _check_size(connection, corpus)
    return Added(added, len(sentences) - added, [name for name in corpus.codes if name not in before.codes])


def _add_batch(
    connection: sa.Connection, corpus: Corpus, batch: dict[str, tuple[str, Sentence]], confirmed: bool
) -> int:
    table, codes = schema.corpus_sentences, corpus.codes
    ids = sentences_in(corpus, SENTENCE.digest, SENTENCE.id).where(SENTENCE.digest.in_(batch))
    if confirmed:
        twins = ids.with_only_columns(SENTENCE.id).where(~SENTENCE.edited | (SENTENCE.state == "deleted"))
        replaced = list(connection.scalars(twins))
        connection.execute(schema.corpus_spans.delete().where(SPAN.sentence.in_(replaced)))
        connection.execute(table.delete().where(SENTENCE.id.in_(replaced)))
    known = set(connection.scalars(ids))
    new = {digest: pair for digest, pair in batch.items() if digest not in known}
    if not new:
        return 0
    common = {
        **{"corpus": corpus.id, "version": 0, "certainty": UNKNOWN, "moved": time.time()},
        **{"state": "confirmed" if confirmed else "waiting", "edited": confirmed, "stale": not confirmed},
        **{"suggested": NEVER_SUGGESTED if confirmed else "[]", "holder": "", "held_until": 0},
    }
    rows = [
        common | {"digest": digest, "text": text, "source": source, "part": part_of(text)}
        for digest, (source, (text, _)) in new.items()
    ]
    connection.execute(table.insert(), rows)
    stored = pairs_of(connection, ids)
    store_labels(
        connection,
        ((stored[digest], text, labels_of(spans, codes)) for digest, (_, (text, spans)) in new.items()),
    )
    return len(new)


def _check_size(connection: sa.Connection, corpus: Corpus) -> None:
    counts = count_states(connection, corpus)
    if counts.total() - counts["deleted"] > MOST_SENTENCES:
        raise InputError(
            f"一个语料库最多 {MOST_SENTENCES} 句，这次添加会超过它。请少添加一些，或另建语料库。"
        )
