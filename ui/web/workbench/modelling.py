"""Training a corpus's model, the history of trainings, and their scores."""

from pathlib import Path

from fastapi import APIRouter, Response

from entities.annotation.corpus import Corpus
from entities.annotation.retraining import LEAST_SENTENCES
from entities.scoring import NO_ENTITY, Scores
from entities.tagger import MODEL_FILE
from ui.api.access import Home, Trainer
from ui.api.downloads import written
from ui.web.page import Event, Updates
from ui.web.rendering import render
from ui.web.workbench.annotating import Id
from ui.web.workbench.corpus_page import CorpusPage, bench_view

router = APIRouter(prefix="/api/corpora/{corpus_id}", tags=["downloads"], default_response_class=Response)


@router.get("/model")
def model(_: Trainer, railqa: Home, corpus_id: Id) -> Response:
    """The corpus's model. Put it in a folder, and give that to `railqa entities tag --model`."""
    corpus = railqa.workbench.corpora.get(corpus_id)
    return written(MODEL_FILE.path(Path()).name, lambda path: railqa.workbench.models.write(corpus, path))


class Modelling:
    def __init__(self, page: CorpusPage) -> None:
        self._page, self._workbench = page, page.workbench
        self._view = bench_view("refresh", "train", elem_id="modelling")
        page.on_corpus([*page.shown, self._view.refresh], self._show, outputs=[self._view])
        page.on_corpus(self._view.train, self._train, outputs=[self._view])

    def _show(self, event: Event, corpus: Corpus) -> Updates:
        retraining, status = self._workbench.retraining, self._workbench.status(corpus)
        scored = retraining.history.get(event.text("key")) or status.model
        html = render(
            "taggers.overview",
            corpus=corpus,
            status=status,
            job=self._workbench.job("tagger", corpus.id),
            method=retraining.method(corpus),
            growth=retraining.growth,
            least=LEAST_SENTENCES,
            trainings=retraining.history.of(corpus.id),
            scored=scored,
            tables=_tables(corpus, scored.scores) if scored and scored.scores else None,
        )
        return {self._view: html}

    def _train(self, event: Event, corpus: Corpus) -> Updates:
        self._workbench.start_training(corpus.id)
        return self._show(event, corpus) | self._page.changed(corpus)


def _tables(corpus: Corpus, scores: Scores) -> dict[str, object]:
    """In the corpus's order of types. One that has been renamed since goes last."""
    names = [name for name in corpus.codes | dict.fromkeys(scores.by_type) if name in scores.by_type]
    types = [*names, NO_ENTITY]
    return {
        "scores": [("全部", scores.overall), *((name, scores.by_type[name]) for name in names)],
        "rows": [*names, "（多标）"],
        "columns": [*names, "（漏标）"],
        "counts": [[scores.confusion[gold, found] for found in types] for gold in types],
    }
