"""Training the grader that the page uses, and its five-fold report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import gradio as gr
from fastapi import APIRouter, HTTPException, Response
from pandas import DataFrame

from common.progress import Progress
from corrosion.report import Report
from corrosion.specimen_table import write_template
from railqa import InputError, ModelError
from ui.api.access import Home, Staff, Trainer
from ui.api.downloads import written
from ui.web.corrosion.reports import write_page
from ui.web.page import EPOCH, POLL_SECONDS, Event, Page, Updates, curve, showing, view
from ui.web.rendering import render

_LOSS, _ACCURACY, _PART = "训练损失", "留出的准确率", "范围"

router = APIRouter(prefix="/api/corrosion", tags=["downloads"], default_response_class=Response)


@router.get("/template.csv")
def template(_: Staff) -> Response:
    """A table of specimens to fill in."""
    return written("试件表.csv", write_template, "text/csv")


@router.get("/report.html")
def report(_: Trainer, railqa: Home) -> Response:
    """The five-fold report of the page's grader, as one page that needs no server."""
    if not (found := railqa.grading.report()):
        raise HTTPException(404, "还没有训练过评级模型。")
    return written(f"{found.title}.html", partial(write_page, report=found), "text/html")


class Training:
    def __init__(self, page: Page) -> None:
        self._page, self._grading, self._jobs = page, page.railqa.grading, page.railqa.jobs
        with gr.Row(elem_classes="bar wrap"):
            self._files = gr.UploadButton(
                "选择训练数据", file_count="multiple", variant="primary", scale=0, min_width=140
            )
            gr.Button("下载试件表", link="/api/corrosion/template.csv", scale=0, min_width=130)
        self._status = status = view("train", "synthetic", "halt", elem_id="grader-training")
        self._summary = view(elem_id="grader-report")
        with gr.Row(visible="hidden", elem_id="curves") as self._curves:
            self._plots = [curve(_LOSS, [0, None]), curve(_ACCURACY, [0, 1], color=_PART)]
        self._matrices = view(elem_id="matrices")
        self._timer = gr.Timer(POLL_SECONDS, active=False)

        outputs = [
            self._files,
            status,
            self._summary,
            self._curves,
            *self._plots,
            self._matrices,
            self._timer,
        ]
        page.on([*page.shown, self._timer.tick], self._show, outputs=outputs)
        page.on(self._files.upload, self._show, [self._files], outputs)
        page.on(status.train, self._train, [self._files], outputs)
        page.on(
            status.synthetic,
            lambda event: self._start(event, self._grading.train_on_synthetic),
            outputs=outputs,
        )
        page.on(status.halt, self._cancel)

    def _show(self, event: Event, files: list[str] | None = None) -> Updates:
        running, report, damage = self._jobs.is_running("grader"), None, ""
        try:
            report = self._grading.report()
        except ModelError as error:
            damage = str(error)
        chosen, job = [Path(file).name for file in files or ()], self._jobs.latest("grader")
        updates = {
            self._status: render("corrosion.status", job=job, report=report, chosen=chosen, damage=damage),
            self._timer: gr.update(active=running),
        }
        # The old model's figures must not pass for those of the one being trained.
        shown = None if running else report
        return updates | self._figures(shown)

    def _figures(self, report: Report | None) -> Updates:
        if report is None:
            return {self._summary: "", self._matrices: "", self._curves: showing(False)}
        accuracies = [(n, share, part.name) for part in report.parts for n, share in enumerate(part.curve, 1)]
        return {
            self._summary: render("corrosion.summary", report=report, download=True),
            self._curves: showing(True),
            self._plots[0]: DataFrame(list(enumerate(report.losses, 1)), columns=[EPOCH, _LOSS]),
            self._plots[1]: DataFrame(accuracies, columns=[EPOCH, _ACCURACY, _PART]),
            self._matrices: render("corrosion.matrices", report=report),
        }

    def _train(self, event: Event, files: list[str] | None) -> Updates:
        if not files or not all(Path(file).is_file() for file in files):
            raise InputError("还没有选择训练数据，或者上传的文件已经过期。请重新选择。")
        return self._start(event, partial(self._grading.train_on_uploads, files))

    def _start(self, event: Event, train: Callable[[Progress], Report]) -> Updates:
        self._jobs.start("grader", lambda job: train(job.progress))
        return self._show(event) | {self._files: None}

    def _cancel(self, event: Event) -> Updates:
        self._jobs.cancel("grader")
        return self._page.notice("正在取消…")
