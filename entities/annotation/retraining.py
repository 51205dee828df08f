"""When to train again, and keeping the better of the old model and the new."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from common.errors import InputError, RailQAError
from common.progress import Cancelled, Progress
from entities.annotation.corpora import Corpora, drop_unused_models, store_corpus
from entities.annotation.corpus import Corpus
from entities.annotation.history import History, end_training
from entities.annotation.models import Model, Models
from entities.annotation.rows import Item, mark_stale
from entities.annotation.sentences import Sentences
from entities.annotation.split import PARTS
from entities.annotation.terms import Terms
from entities.recipe import Method, Recipe
from entities.scoring import score
from entities.spans import Sentence
from entities.tagger import MODEL_FILE, Tagger
from entities.training import has_backbone, train_tagger
from knowledge_base import schema
from knowledge_base.file_parts import store_parts

# Confirmed sentences: the fewest that can be trained on, and how many start the first training by themselves.
LEAST_SENTENCES, FIRST_TRAINING = 20, 50
MOST_UNLABELLED = 5000


class Retraining:
    """`growth` is in per cent. `recipe` is used for every corpus, but for its method."""

    def __init__(self, corpora: Corpora, models: Models, growth: float, recipe: Recipe) -> None:
        self._corpora, self._models = corpora, models
        self.history = History(corpora)
        self.growth, self.recipe = growth, recipe

    def method(self, corpus: Corpus) -> Method:
        is_possible = corpus.method == "auto" and has_backbone(self.recipe.backbone)
        return "bert" if corpus.method == "bert" or is_possible else "graph"

    def lacking(self, corpus_id: int) -> int:
        """How many more sentences must be confirmed before a training is due.

        A training that failed or was cancelled counts as one, so it does not start again by itself.
        """
        due = FIRST_TRAINING
        for last in self.history.of(corpus_id, limit=1):
            due = math.ceil(last.size * (100 + self.growth) / 100)
        return max(due - self._corpora.counts(corpus_id)["confirmed"], 0)

    def train(self, corpus_id: int, progress: Progress, only_if_due: bool = False) -> None:
        """To cancel, raise `Cancelled` in `progress`. While another runs, raises `AlreadyTraining`."""
        database = self._corpora.database
        with database.training("tagger") as keep_lock:

            def report(description: str, done: int, total: int) -> None:
                keep_lock()
                progress(description, done, total)

            if only_if_due and self.lacking(corpus_id):
                return
            corpus, items = Sentences(self._corpora).confirmed(corpus_id)
            if len(items) < LEAST_SENTENCES and not only_if_due:
                raise InputError(f"训练至少需要 {LEAST_SENTENCES} 句已确认的句子，现在有 {len(items)} 句。")
            recipe = replace(self.recipe, method=self.method(corpus))
            key = self.history.begin(corpus.id, len(items), recipe.method)
            try:
                self._train(corpus, _split(corpus, items), recipe, key, report)
            except BaseException as error:
                cancelled = isinstance(error, Cancelled)
                message = str(error) if isinstance(error, RailQAError) else ""
                with database.writing("corpora") as connection:
                    end_training(connection, key, "cancelled" if cancelled else "failed", message=message)
                raise

    def _train(
        self, corpus: Corpus, parts: dict[str, list[Sentence]], recipe: Recipe, key: str, progress: Progress
    ) -> None:
        started, lexicon = time.monotonic(), Terms(self._corpora).uploaded(corpus.id)
        with self._models.workspace() as folder:
            train_tagger(
                parts["train"],
                folder,
                recipe,
                validation=parts["validation"],
                unlabelled=Sentences(self._corpora).unconfirmed_texts(corpus.id, MOST_UNLABELLED),
                lexicon=lexicon if lexicon.terms else None,
                progress=progress,
            )
            test, texts = parts["test"], [sentence.text for sentence in parts["test"]]
            scores = score(test, Model(Tagger.open(folder), corpus.codes).tag(corpus, texts, progress))
            previous_f1 = None
            if corpus.model:
                previous_f1 = score(test, self._models.of(corpus).tag(corpus, texts, progress)).overall.f1
            kept = scores.overall.f1 >= (previous_f1 or 0)
            with self._corpora.writing(corpus.id) as (connection, present):
                if kept:
                    store_parts(connection, schema.tagger_parts, MODEL_FILE.path(folder), name=key)
                    store_corpus(connection, replace(present, model=key))
                    drop_unused_models(connection)
                    mark_stale(connection, present)
                end_training(
                    connection,
                    key,
                    "kept" if kept else "rejected",
                    scores,
                    previous_f1=previous_f1,
                    tested=len(test),
                    seconds=time.monotonic() - started,
                    codes=corpus.codes,
                )


def _split(corpus: Corpus, items: Sequence[Item]) -> dict[str, list[Sentence]]:
    parts: dict[str, list[Sentence]] = {part: [] for part in PARTS}
    for item in items:
        parts[item.part].append(Sentence(item.text, corpus.spans(item.labels)))
    for part, sentences in parts.items():
        if not any(sentence.spans for sentence in sentences):
            raise InputError(f"分到{PARTS[part]}的 {len(sentences)} 句里还没有实体。请再确认一些句子后重试。")
    return parts
