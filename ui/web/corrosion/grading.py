"""Grading: upload photographs, and see each one's grade and heat map."""

import secrets
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr

from corrosion.grades import GRADES, band_of
from corrosion.results import Result
from corrosion.specimen_table import read_specimens
from railqa import InputError, RailQAError
from ui.web.page import Event, Page, Updates, showing, view
from ui.web.rendering import render

MOST_PHOTOGRAPHS = 100


def instructions(page: Page) -> None:
    view(value=render("corrosion.instructions", bands={name: band_of(n) for n, name in enumerate(GRADES)}))


class Grading:
    def __init__(self, page: Page) -> None:
        self._page, self._grading = page, page.railqa.grading
        self._model = view("synthetic", elem_id="grader")
        with gr.Row(elem_classes="bar wrap", visible="hidden") as self._buttons:
            button = partial(gr.UploadButton, file_count="multiple", scale=0, min_width=160)
            self._one, batch = button("评一根钢筋", variant="primary"), button("评一批照片")
        self._results = view(elem_id="grades")

        outputs = [self._results]
        page.on(page.shown, self._show, outputs=[self._model, self._buttons, self._one])
        page.on(self._one.upload, partial(self._uploaded, True), [self._one], outputs, waiting="正在评级…")
        page.on(batch.upload, partial(self._uploaded, False), [batch], outputs, waiting="正在评级…")
        page.on(self._model.synthetic, self._grade_synthetic, outputs=outputs, waiting="正在生成合成钢筋…")

    def _show(self, event: Event) -> Updates:
        report = self._grading.report()
        return {
            self._model: render("corrosion.model", report=report, visitor=event.visitor),
            self._buttons: showing(bool(report)),
            self._one: showing(bool(report and report.bars)),
        }

    def _uploaded(self, together: bool, event: Event, files: Sequence[str] | None) -> Updates:
        try:
            return self._grade(together, files)
        except RailQAError as error:
            # In place of the last bar's grade, which would pass for this one's once a notice had faded.
            return {self._results: render("corrosion.refusal", reason=str(error))}

    def _grade(
        self, together: bool, files: Sequence[str | Path] | None, weighed: float | None = None
    ) -> Updates:
        if not files or len(files) > MOST_PHOTOGRAPHS:
            raise InputError(
                f"请选择 1 到 {MOST_PHOTOGRAPHS} 张照片。更多的请用 railqa corrosion grade 命令。"
            )
        # A folder would stand for all that is in it, other people's uploads too.
        if not all(Path(file).is_file() for file in files):
            raise InputError("上传的照片已经过期。请重新选择。")
        with TemporaryDirectory() as scratch:
            names, table = [Path(file).name for file in files], Path(scratch, "results.csv")
            results = self._grading.grade(files, names=names, together=together, heat_maps=scratch)
            self._grading.write_results(table, results)
            pictures = {
                each.heat_map: _inline(Path(each.heat_map), "image/jpeg") for each in results if each.heat_map
            }
            html = render(
                "corrosion.results",
                groups=_grouped(results, together),
                pictures=pictures,
                table=_inline(table, "text/csv"),
                weighed=weighed,
            )
        return {self._results: html} | self._page.signal("reveal", selector=".grade")

    def _grade_synthetic(self, event: Event) -> Updates:
        with TemporaryDirectory() as folder:
            (bar,) = read_specimens(self._grading.synthesise(folder, 1, seed=1 + secrets.randbelow(9999)))
            return self._grade(True, bar.photographs, weighed=bar.label)


def _inline(path: Path, media_type: str) -> str:
    """The file travels in the page, so nothing of a visit stays on the server."""
    return f"data:{media_type};base64,{b64encode(path.read_bytes()).decode()}"


def _grouped(results: Sequence[Result], together: bool) -> list[list[Result]]:
    """The graded faces of a specimen share a card."""
    groups: dict[object, list[Result]] = {}
    for place, result in enumerate(results):
        specimen = "all" if together else result.specimen
        groups.setdefault(specimen if specimen and result.grade else place, []).append(result)
    return list(groups.values())
