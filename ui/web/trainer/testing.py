"""Test sets: upload one, run it, read its report, and compare two runs."""

from pathlib import Path

import gradio as gr
from fastapi import APIRouter, Response

from railqa import InputError, RailQA
from railqa.facade import SAMPLE
from railqa.run_results import shares
from ui.api.access import Home, Trainer
from ui.api.downloads import RunId, attachment
from ui.web.page import PAGE_SIZE, POLL_SECONDS, Event, Page, Updates, view
from ui.web.rendering import render

router = APIRouter(prefix="/api", tags=["downloads"])


@router.get("/runs/{run_id}/report.html", response_class=Response)
def report(_: Trainer, railqa: Home, run_id: RunId) -> Response:
    """A test run's report, as one page that needs no server."""
    page = render("testing.standalone", **_report(railqa, run_id))
    return attachment(f"评测{run_id}.html", page, "text/html")


def _report(railqa: RailQA, run_id: int) -> dict[str, object]:
    results = railqa.assessments.results(run_id)
    return {
        "run": railqa.assessments.get(run_id),
        "plots": {"按题型": shares(results, "kind"), "按文件": shares(results, "document")},
        "misses": [result for result in results if result.is_miss],
    }


class Testing:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa, self._assessments = page, page.railqa, page.railqa.assessments
        with gr.Row(elem_classes="bar wrap"):
            upload = gr.UploadButton("上传题集", variant="primary", scale=0, min_width=110)
            gr.Button("下载模板", link="/api/questions-template.csv", scale=0, min_width=110)
            sample = gr.Button("用示例题集", scale=0, min_width=130, visible=page.railqa.is_sample)
        self._status = view("halt")
        self._view = shown = view("lists", "run", "drop", "report", "compare", elem_id="testing")
        self._timer = gr.Timer(POLL_SECONDS, active=False)

        outputs = [self._status, shown, self._timer]
        page.on([*page.shown, shown.lists], self._list, outputs=outputs)
        page.on(upload.upload, self._add, [upload], outputs, waiting="正在读取题集…")
        page.on(sample.click, self._add_sample, outputs=outputs)
        page.on(shown.drop, self._remove, outputs=outputs)
        page.on(shown.run, self._run, outputs=outputs)
        page.on(self._status.halt, self._cancel)
        page.on(self._timer.tick, self._watch, outputs=outputs)
        page.on(shown.report, self._show_report, outputs=outputs)
        page.on(shown.compare, self._compare, outputs=outputs)

    def _list(self, event: Event) -> Updates:
        lists = render("testing.lists", sets=self._assessments.sets(), runs=self._assessments.runs())
        return {self._view: lists, self._timer: gr.update(active=self._railqa.jobs.is_running("test"))}

    def _add(self, event: Event, path: str | None, name: str = "") -> Updates:
        if not path:
            raise InputError("请先选择题集文件（CSV 或 Excel）。")
        kept, left_out = self._assessments.add(Path(path), name)
        return self._list(event) | {self._status: render("testing.added", kept=kept, left_out=left_out)}

    def _add_sample(self, event: Event) -> Updates:
        return self._add(event, str(SAMPLE / "questions.csv"), "示例题集")

    def _remove(self, event: Event) -> Updates:
        self._assessments.remove(event.number("id"))
        return self._list(event) | {self._status: ""}

    def _run(self, event: Event) -> Updates:
        job = self._railqa.jobs.start(
            "test", lambda job: self._assessments.run(event.number("id"), job.progress)
        )
        return {self._status: render("frame.job", job=job, name="评测"), self._timer: gr.update(active=True)}

    def _cancel(self, event: Event) -> Updates:
        self._railqa.jobs.cancel("test")
        return {}

    def _watch(self, event: Event) -> Updates:
        job = self._railqa.jobs.latest("test")
        running = bool(job and job.running)
        updates = {
            self._status: render("frame.job", job=job, name="评测"),
            self._timer: gr.update(active=running),
        }
        if job and job.state == "done":
            updates |= self._report_of(job.result.id, 0)
        return updates

    def _show_report(self, event: Event) -> Updates:
        return self._report_of(event.number("id"), event.number("offset"))

    def _report_of(self, run_id: int, offset: int) -> Updates:
        html = render("testing.report", offset=offset, size=PAGE_SIZE, **_report(self._railqa, run_id))
        return {self._view: html, self._status: ""}

    def _compare(self, event: Event) -> Updates:
        chosen = sorted(set(event.numbers("checked")))
        if len(chosen) != 2:
            raise InputError("请在评测记录里勾选两次评测，再按“对比”。")
        runs, pairs = list(map(self._assessments.get, chosen)), self._assessments.compare(*chosen)
        html = render(
            "testing.comparison", runs=runs, pairs=pairs, offset=event.number("offset"), size=PAGE_SIZE
        )
        return {self._view: html, self._status: ""}
