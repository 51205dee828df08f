"""Finding, opening and correcting sentences."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from common.errors import Conflict, InputError
from entities.annotation.corpora import Corpora
from entities.annotation.corpus import Corpus, Label, labels_of
from entities.annotation.rows import (
    SENTENCE,
    SPAN,
    Item,
    State,
    count_states,
    load_items,
    sentences_in,
    store_labels,
)
from entities.corpus import checked_spans
from knowledge_base import schema
from knowledge_base.browsing import MOST_SEARCH_WORDS

HELD_SECONDS = 120


@dataclass(frozen=True)
class Listing:
    """One page of the `total` that were found. `busy` are the ids of those that others have open."""

    corpus: Corpus
    items: list[Item]
    total: int
    counts: Counter[str]
    busy: list[int]


class Sentences:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora

    def find(
        self,
        corpus_id: int,
        state: State = "waiting",
        words: str = "",
        code: int | None = None,
        offset: int = 0,
        limit: int = 20,
        holder: str = "",
    ) -> Listing:
        """Waiting sentences come least certain first, and the others latest first."""
        conditions = [SENTENCE.state == state]
        for word in words.split()[:MOST_SEARCH_WORDS]:
            conditions.append(SENTENCE.text.icontains(word, autoescape=True))
        if code is not None:
            by_person = sa.exists().where(SPAN.sentence == SENTENCE.id, SPAN.type == code)
            conditions.append(by_person | (~SENTENCE.edited & SENTENCE.suggested.contains(f", {code}]")))
        order = SENTENCE.certainty if state == "waiting" else SENTENCE.moved.desc()
        is_busy = (SENTENCE.holder != holder) & (SENTENCE.held_until > time.time())
        with self._corpora.reading(corpus_id) as (connection, corpus):
            found = sentences_in(corpus, SENTENCE.id, is_busy).where(*conditions)
            page = connection.execute(found.order_by(order, SENTENCE.id).offset(offset).limit(limit)).all()
            items = {item.id: item for item in load_items(connection, corpus, [id for id, _ in page])}
            return Listing(
                corpus,
                [items[id] for id, _ in page],
                connection.execute(found.with_only_columns(sa.func.count())).scalar_one(),
                count_states(connection, corpus),
                [id for id, busy in page if busy],
            )

    def confirmed(self, corpus_id: int) -> tuple[Corpus, list[Item]]:
        with self._corpora.reading(corpus_id) as (connection, corpus):
            ids = sentences_in(corpus, SENTENCE.id).where(SENTENCE.state == "confirmed")
            return corpus, load_items(connection, corpus, ids)

    def unconfirmed_texts(self, corpus_id: int, limit: int) -> list[str]:
        """A fair sample, because digests are in no order."""
        with self._corpora.reading(corpus_id) as (connection, corpus):
            query = sentences_in(corpus, SENTENCE.text).where(SENTENCE.state.in_(("waiting", "skipped")))
            return list(connection.scalars(query.order_by(SENTENCE.digest).limit(limit)))

    def get(self, corpus_id: int, sentence_id: int) -> Item:
        with self._corpora.reading(corpus_id) as (connection, corpus):
            return _get(connection, corpus, sentence_id)

    def hold(self, corpus_id: int, sentence_id: int, holder: str) -> Item:
        """For a while, or until the holder opens another, others' pages pass over the sentence."""
        with self._corpora.writing(corpus_id) as (connection, corpus):
            held = (SENTENCE.holder == holder, SENTENCE.held_until > time.time())
            connection.execute(schema.corpus_sentences.update().where(*held).values(held_until=0))
            _update(connection, sentence_id, holder=holder, held_until=time.time() + HELD_SECONDS)
            return _get(connection, corpus, sentence_id)

    def save(
        self, corpus_id: int, sentence_id: int, version: int, state: State, labels: Sequence[Label] | None
    ) -> Item:
        """`version` is the one that the person saw. With no `labels`, the pre-labels stand."""
        with self._corpora.writing(corpus_id) as (connection, corpus):
            item = _get(connection, corpus, sentence_id)
            if item.version != version:
                raise Conflict("别人刚改过这一句，你的这次改动没有保存。请核对现在的标注，需要时再改一次。")
            if labels is None and state == "confirmed":
                raise InputError("确认一句时，请同时给出它的全部标注。")
            spans = [(start, end, corpus.type(code).name) for start, end, code in labels or ()]
            checked = labels_of(checked_spans(item.text, spans, "这一句"), corpus.codes)
            connection.execute(schema.corpus_spans.delete().where(SPAN.sentence == item.id))
            store_labels(connection, [(item.id, item.text, checked)])
            _update(
                connection,
                item.id,
                version=version + 1,
                state=state,
                edited=labels is not None,
                stale=item.stale and labels is None and state != "deleted",
                moved=SENTENCE.moved if state == item.state else time.time(),
            )
            return _get(connection, corpus, sentence_id)


def _get(connection: sa.Connection, corpus: Corpus, sentence_id: int) -> Item:
    for item in load_items(connection, corpus, [sentence_id]):
        return item
    raise InputError(f"“{corpus.name}”里没有编号为 {sentence_id} 的句子。请刷新页面。")


def _update(connection: sa.Connection, sentence_id: int, **values: object) -> None:
    connection.execute(schema.corpus_sentences.update().where(SENTENCE.id == sentence_id).values(values))
