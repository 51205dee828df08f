"""The service behind the annotation workbench. It starts the background work that each change calls for."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from common.errors import InputError, ModelError
from entities.annotation.corpora import Corpora
from entities.annotation.corpus import Corpus, Label
from entities.annotation.extracting import tag_report
from entities.annotation.history import Training
from entities.annotation.intake import Added, add_sentences
from entities.annotation.models import Models
from entities.annotation.prelabelling import Prelabeller
from entities.annotation.retraining import Retraining
from entities.annotation.rows import Item, State
from entities.annotation.sentences import Sentences
from entities.annotation.terms import Terms
from entities.corpus import Format, read_corpus, write_corpus
from entities.lexicon import Lexicon, read_lexicon
from entities.presets import PRESETS, SAMPLE
from entities.reports import read_pasted, read_report
from entities.spans import Sentence
from knowledge_base.database import AlreadyTraining
from knowledge_base.files import clean
from railqa.jobs import Job, Kind
from train.job import can_train

if TYPE_CHECKING:
    from railqa.facade import RailQA

SAMPLE_NAME = "示例：桥梁检测"
_KINDS: tuple[Kind, ...] = ("extract", "tagger", "prelabel")


@dataclass(frozen=True)
class Status:
    """This server's jobs on the corpus are `running`, or have `ended`: those are given by their keys.

    `unlabelled` sentences await pre-labels, perhaps because of a `failure`. A training is due once
    `lacking` more are confirmed.
    """

    running: dict[Kind, Job]
    ended: list[str]
    failure: str
    unlabelled: int
    lacking: int
    model: Training | None
    last: Training | None


class Workbench:
    def __init__(self, railqa: "RailQA") -> None:
        self._railqa, self._jobs = railqa, railqa.jobs
        self.corpora = Corpora(railqa.store.database)
        self.sentences = Sentences(self.corpora)
        self.terms = Terms(self.corpora)
        self.models = Models(railqa.store)
        growth = _growth(railqa.settings.retrain_growth)
        self.retraining = Retraining(self.corpora, self.models, growth, railqa.extraction.recipe)
        self._prelabeller = Prelabeller(self.corpora, self.terms, self.models)
        self._latest: dict[tuple[Kind, int], Job] = {}

    def sample(self) -> Corpus:
        """The bundled sample as a corpus, made if it is not there. It trains the quick method at once."""
        for corpus in self.corpora.all():
            if corpus.name == SAMPLE_NAME:
                return corpus
        corpus = self.corpora.create(SAMPLE_NAME, next(iter(PRESETS.values())), "graph")
        self.terms.replace(corpus.id, read_lexicon(SAMPLE / "lexicon.csv"))
        self.import_corpus(corpus.id, SAMPLE / "train.jsonl")
        self.add_report(corpus.id, SAMPLE / "unlabelled.txt")
        return self.corpora.get(corpus.id)

    def remove(self, corpus_id: int) -> None:
        if job := self.job("tagger", corpus_id):
            job.cancel()
        self.corpora.remove(corpus_id)

    def add_text(self, corpus_id: int, text: str) -> Added:
        if not (sentences := read_pasted(clean(text))):
            raise InputError("请先粘贴要标注的文本。")
        return self._add(corpus_id, [("粘贴的文本", sentence) for sentence in sentences])

    def add_report(self, corpus_id: int, path: Path) -> Added:
        """Text, Word or PDF."""
        warnings: list[str] = []
        texts = [(passage.place, passage.text) for passage in read_report(path, warn=warnings.append)]
        return replace(self._add(corpus_id, texts), warnings=warnings)

    def import_corpus(self, corpus_id: int, path: Path) -> Added:
        """BIO, BIOES or doccano JSONL. Its sentences count as confirmed."""
        warnings: list[str] = []
        numbered = enumerate(read_corpus(path, warnings.append), 1)
        read = [(f"{path.name} 第 {number} 句", sentence) for number, sentence in numbered]
        added = add_sentences(self.corpora, corpus_id, read, confirmed=True)
        self._train_if_due(corpus_id)
        return replace(added, warnings=warnings)

    def confirmed(self, corpus_id: int) -> list[Sentence]:
        corpus, items = self.sentences.confirmed(corpus_id)
        return [Sentence(item.text, corpus.spans(item.labels)) for item in items]

    def export(self, corpus_id: int, path: Path, format: Format) -> None:
        write_corpus(path, self.confirmed(corpus_id), format)

    def set_lexicon(self, corpus_id: int, path: Path | None) -> None:
        self.terms.replace(corpus_id, read_lexicon(path) if path else Lexicon({}))
        self.start_prelabelling()

    def share_terms(self, corpus_id: int, author: str = "") -> int:
        """Adds the confirmed terms to the question answering's vocabulary. Returns how many were new."""
        return self._railqa.extraction.add_terms(self.confirmed(corpus_id), author)

    def open(self, corpus_id: int, sentence_id: int, holder: str = "") -> Item:
        """A sentence to work on, with its pre-labels up to date."""
        item = self.sentences.hold(corpus_id, sentence_id, holder)
        # People can work without pre-labels, and `status` says what is wrong with the model.
        with suppress(ModelError):
            self._prelabeller.label_one(self.corpora.get(corpus_id), item)
        return self.sentences.get(corpus_id, sentence_id)

    def save(
        self, corpus_id: int, sentence_id: int, version: int, state: State, labels: Sequence[Label] | None
    ) -> Item:
        """Raises `Conflict` if the sentence is no longer at `version`. See `Sentences.save`."""
        item = self.sentences.save(corpus_id, sentence_id, version, state, labels)
        if state == "confirmed":
            self._train_if_due(corpus_id)
        return item

    def start_training(self, corpus_id: int, only_if_due: bool = False) -> Job:
        def work(job: Job) -> None:
            try:
                self.retraining.train(corpus_id, job.progress, only_if_due)
            except AlreadyTraining:
                # Another server's training is no failure of one that nobody asked for.
                if not only_if_due:
                    raise
            self.start_prelabelling()

        return self._start("tagger", corpus_id, work)

    def start_extraction(self, corpus_id: int, report: Path) -> Job:
        """The job's result is a `TaggedReport`."""
        corpus = self.corpora.get(corpus_id)
        model = self.models.of(corpus)
        return self._start("extract", corpus_id, lambda job: tag_report(corpus, model, report, job.progress))

    def start_prelabelling(self) -> None:
        """One job serves every corpus, so if it is running there is nothing to start."""
        with suppress(InputError):
            self._jobs.start("prelabel", lambda job: self._prelabeller.label_all(job.progress))

    def job(self, kind: Kind, corpus_id: int) -> Job | None:
        """This server's latest job of a kind on the corpus."""
        return self._latest.get((kind, corpus_id))

    def status(self, corpus: Corpus) -> Status:
        running, ended, failure = {}, [], ""
        # A training starts pre-labelling before it ends, so in this order the two leave no gap.
        for kind in _KINDS:
            job = self._jobs.latest(kind) if kind == "prelabel" else self.job(kind, corpus.id)
            if job and job.running:
                running[kind] = job
            elif job:
                ended.append(job.key)
                failure = job.message if (kind, job.state) == ("prelabel", "failed") else ""
        history = self.retraining.history
        if not self._jobs.is_running("tagger"):
            history.settle()
        return Status(
            running,
            ended,
            failure,
            unlabelled=self._prelabeller.remaining(corpus),
            lacking=self.retraining.lacking(corpus.id) if can_train() else 0,
            model=history.get(corpus.model),
            last=next(iter(history.of(corpus.id, limit=1)), None),
        )

    def _start(self, kind: Kind, corpus_id: int, work: Callable[[Job], object]) -> Job:
        job = self._latest[kind, corpus_id] = self._jobs.start(kind, work)
        return job

    def _add(self, corpus_id: int, texts: Sequence[tuple[str, str]]) -> Added:
        sentences = [(source, Sentence(text)) for source, text in texts]
        added = add_sentences(self.corpora, corpus_id, sentences, confirmed=False)
        self.start_prelabelling()
        return added

    def _train_if_due(self, corpus_id: int) -> None:
        if can_train() and not self.retraining.lacking(corpus_id):
            # If another is running, this corpus's next confirmation tries again.
            with suppress(InputError):
                self.start_training(corpus_id, only_if_due=True)


def _growth(setting: str) -> float:
    with suppress(ValueError):
        if 0 < (percent := float(setting.removesuffix("%"))) < math.inf:
            return percent
    raise InputError(f"RAILQA_RETRAIN_GROWTH 应是大于 0 的百分数，如 20，现在是“{setting}”。")
