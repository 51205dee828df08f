"""Training: start it, watch its curves, cancel it, or go back to an earlier model."""

import gradio as gr
from pandas import DataFrame

from railqa.jobs import Job
from ui.web.page import EPOCH, POLL_SECONDS, Event, Page, Updates, curve, showing, view
from ui.web.rendering import render

_LOSS, _ACCURACY = "损失", "验证集成对准确率"
# Guessing gets half of the pairs right.
_LIMITS: dict[str, list[float | None]] = {_LOSS: [0, None], _ACCURACY: [0.5, 1]}


class Training:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa = page, page.railqa
        self._status = view("train", "halt", elem_id="training")
        with gr.Row(visible="hidden", elem_id="curves") as self._curves:
            self._plots = [curve(name, limits) for name, limits in _LIMITS.items()]
        self._models = view("activate", elem_id="models")
        self._timer = gr.Timer(POLL_SECONDS, active=False)

        outputs = [self._status, self._curves, *self._plots, self._models, self._timer]
        page.on([*page.shown, self._timer.tick], self._show, outputs=outputs)
        page.on(self._status.train, self._start, outputs=outputs)
        page.on(self._status.halt, self._cancel)
        page.on(self._models.activate, self._activate, outputs=outputs, waiting="正在切换模型…")

    def _show(self, event: Event) -> Updates:
        training, job = self._railqa.training, self._railqa.jobs.latest("train")
        running = bool(job and job.running)
        curves, model = self._curves_of(job), training.active()
        offer_teacher = self._railqa.settings.teacher != "none" and not (model and model.info["teacher"])
        return dict.fromkeys(self._plots, curves) | {
            self._status: render("training.status", job=job, model=model, offer_teacher=offer_teacher),
            self._curves: showing(not curves.empty),
            self._models: render("training.models", models=training.models(), active=model),
            self._timer: gr.update(active=running),
        }

    def _curves_of(self, job: Job | None) -> DataFrame:
        """Those of the latest training, or else of the model in use."""
        model = self._railqa.training.active()
        if job and job.state in ("running", "done"):
            figures = [(epoch.loss, epoch.accuracy) for epoch in job.events]
        else:
            figures = (
                list(zip(model.info["losses"], model.info["validation_pairwise"], strict=False))
                if model
                else []
            )
        # As text, or the axis would show fractions of an epoch.
        return DataFrame(
            [(str(n), *pair) for n, pair in enumerate(figures, 1)], columns=[EPOCH, _LOSS, _ACCURACY]
        )

    def _start(self, event: Event) -> Updates:
        self._railqa.start_training(fetch_teacher=bool(event.number("fetch")))
        return self._show(event)

    def _cancel(self, event: Event) -> Updates:
        self._railqa.jobs.cancel("train")
        return self._page.notice("正在取消…")

    def _activate(self, event: Event) -> Updates:
        self._railqa.training.activate(event.number("id"))
        self._railqa.prepare_in_background(train=False)
        return self._show(event) | self._page.notice(f"已换用模型 #{event.number('id')}。")
