"""Pre-labels for the sentences that no person has edited: by the corpus's model, or else by its terms."""

import json
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from common.progress import Progress
from entities.annotation.corpora import Corpora
from entities.annotation.corpus import Corpus, Label, labels_of
from entities.annotation.models import Models
from entities.annotation.rows import SENTENCE, UNKNOWN, Item, pairs_of, sentences_in
from entities.annotation.terms import Terms
from knowledge_base import schema

Suggest = Callable[[Sequence[str]], list[tuple[tuple[Label, ...], float]]]
_AT_ONCE = 100


class Prelabeller:
    def __init__(self, corpora: Corpora, terms: Terms, models: Models) -> None:
        self._corpora, self._terms, self._models = corpora, terms, models

    def remaining(self, corpus: Corpus) -> int:
        with self._corpora.database.reading() as connection:
            return connection.execute(
                sentences_in(corpus, sa.func.count()).where(SENTENCE.stale)
            ).scalar_one()

    def label_one(self, corpus: Corpus, item: Item) -> None:
        """Without a model it is always done afresh, so a term that was just confirmed counts at once."""
        if not item.edited and (item.stale or not corpus.model):
            self._store(corpus, [item.id], self._suggester(corpus, item.text)([item.text]))

    def label_all(self, progress: Progress) -> None:
        """Goes on until no corpus has a stale sentence, so it takes in what is added meanwhile."""
        while corpus := next(filter(self.remaining, self._corpora.all()), None):
            suggest, done, total = self._suggester(corpus), 0, self.remaining(corpus)
            stale = sentences_in(corpus, SENTENCE.id, SENTENCE.text).where(SENTENCE.stale).limit(_AT_ONCE)
            while done < total:
                progress(f"正在预标注“{corpus.name}”", done, total)
                with self._corpora.database.reading() as connection:
                    texts = pairs_of(connection, stale)
                if not (texts and self._store(corpus, list(texts), suggest(list(texts.values())))):
                    break
                done += len(texts)

    def _suggester(self, corpus: Corpus, only: str | None = None) -> Suggest:
        if corpus.model:
            return self._models.of(corpus).suggest
        lexicon, codes = self._terms.known(corpus.id, only), corpus.codes

        def by_terms(text: str) -> tuple[Label, ...]:
            return labels_of((span for span in lexicon.label(text).spans if span.type in codes), codes)

        return lambda texts: [(by_terms(text), UNKNOWN) for text in texts]

    def _store(self, corpus: Corpus, ids: list[int], results: list[tuple[tuple[Label, ...], float]]) -> bool:
        """Unless the corpus has another model by now."""
        update = schema.corpus_sentences.update().where(
            SENTENCE.id == sa.bindparam("sentence"), ~SENTENCE.edited
        )
        rows = [
            {"sentence": id, "suggested": json.dumps(labels), "certainty": certainty, "stale": False}
            for id, (labels, certainty) in zip(ids, results, strict=True)
        ]
        with self._corpora.writing(corpus.id) as (connection, present):
            if present.model == corpus.model:
                connection.execute(update, rows)
            return present.model == corpus.model
