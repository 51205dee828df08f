"""Turning a report into tables with the corpus's model."""

from functools import partial
from typing import Literal

import gradio as gr
from fastapi import APIRouter, Response

from entities.annotation.corpus import Corpus
from entities.annotation.extracting import REPORT_SENTENCES
from entities.presets import SAMPLE
from railqa import InputError
from ui.api.access import Home, Trainer
from ui.api.downloads import written
from ui.web.page import PAGE_SIZE, Event, Updates
from ui.web.rendering import render
from ui.web.workbench.annotating import Id
from ui.web.workbench.corpus_page import CorpusPage, bench_view, uploaded

router = APIRouter(prefix="/api/corpora/{corpus_id}", tags=["downloads"], default_response_class=Response)
_ENDINGS = {"xlsx": ".xlsx", "csv": ".csv", "totals": "-合计.csv"}


@router.get("/report")
def report(
    _: Trainer, railqa: Home, corpus_id: Id, key: str = "", format: Literal["xlsx", "csv", "totals"] = "xlsx"
) -> Response:
    """The tables of the latest report. `key` is in the page's links."""
    job = railqa.workbench.job("extract", corpus_id)
    if not (job and job.result and job.key == key):
        raise InputError("这份报告的结果已经不在了。请重新上传报告。")
    return written(job.result.name + _ENDINGS[format], partial(job.result.write, totals=format == "totals"))


class Extracting:
    def __init__(self, page: CorpusPage) -> None:
        self._page, self._workbench = page, page.workbench
        with gr.Row(elem_classes="bar wrap"):
            upload = gr.UploadButton("上传报告", variant="primary", scale=0, min_width=110)
            sample = gr.Button("用示例报告", scale=0, min_width=130)
        self._view = bench_view("refresh", elem_id="extracting")

        page.on_corpus([*page.shown, self._view.refresh], self._show, outputs=[self._view])
        page.on_corpus(upload.upload, self._start, [upload], [self._view])
        page.on_corpus(
            sample.click, partial(self._start, path=str(SAMPLE / "report.txt")), outputs=[self._view]
        )

    def _show(self, event: Event, corpus: Corpus) -> Updates:
        html = render(
            "taggers.extraction",
            corpus=corpus,
            job=self._workbench.job("extract", corpus.id),
            most=REPORT_SENTENCES,
            title=event.text("title"),
            offset=event.number("offset"),
            size=PAGE_SIZE,
        )
        return {self._view: html}

    def _start(self, event: Event, corpus: Corpus, path: str | None) -> Updates:
        self._workbench.start_extraction(corpus.id, uploaded(path))
        return self._show(event, corpus) | self._page.changed(corpus)
