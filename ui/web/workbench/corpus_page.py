"""The page around the tabs. It lists the corpora, or shows the one that `?corpus=` in its address names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from entities.annotation.corpus import Corpus
from entities.presets import PRESETS
from railqa import InputError, RailQA
from ui.web.page import POLL_SECONDS, Event, Page, Updates, view
from ui.web.rendering import render


def bench_view(*actions: str, **options: Any) -> Any:
    """A view whose action `refresh`, if it has one, is also raised when a background job ends."""
    return view(*actions, script="workbench", **options)


def uploaded(path: str | None) -> Path:
    if not path:
        raise InputError("请先选择文件。")
    return Path(path)


def type_names(text: str) -> list[str]:
    return [name for part in re.split("[,，、;；\n]", text) if (name := part.strip())]


class CorpusPage(Page):
    def __init__(self, railqa: RailQA, blocks: gr.Blocks, path: str) -> None:
        super().__init__(railqa, blocks, path)
        self.workbench = railqa.workbench
        self._corpora = bench_view("sample", "create", elem_id="corpora")
        self._status = bench_view("watch", "halt", "resume", elem_id="corpus-status")
        self._timer = gr.Timer(POLL_SECONDS, active=False)

        self.on(self.load, self._show, outputs=[self._corpora, self._status, self._timer])
        self.on(self._corpora.sample, self._add_sample, waiting="正在准备示例…")
        self.on(self._corpora.create, self._create)
        self.on_corpus([self._status.watch, self._timer.tick], lambda event, corpus: self._status_of(corpus))
        self.on_corpus(self._status.halt, self._cancel)
        self.on_corpus(self._status.resume, self._resume)

    def on_corpus(
        self,
        triggers: Any,
        handler: Callable[..., Updates],
        inputs: Sequence[Any] = (),
        outputs: Sequence[Any] = (),
        waiting: str = "",
    ) -> None:
        """Like `on`, but calls `handler(event, corpus, *inputs)`."""

        def handle(event: Event, *values: Any) -> Updates:
            try:
                corpus = self.workbench.corpora.get(_corpus_id(event))
            except InputError as error:
                gone = self.signal("notice", text=str(error), error=True)
                return gone | {self._timer: gr.update(active=False)}
            return handler(event, corpus, *values)

        self.on(triggers, handle, inputs, [*outputs, self._status, self._timer], waiting)

    def changed(self, corpus: Corpus) -> Updates:
        """For a handler that has changed the corpus, and may have started work in the background."""
        return self._status_of(self.workbench.corpora.get(corpus.id))

    def visit(self, corpus: Corpus | None) -> Updates:
        return self.signal("visit", query=f"corpus={corpus.id}" if corpus else "")

    def _show(self, event: Event) -> Updates:
        corpora = self.workbench.corpora.all()
        for corpus in corpora:
            if corpus.id == _corpus_id(event):
                return self._status_of(corpus)
        listed = [(corpus, self.workbench.corpora.counts(corpus.id)) for corpus in corpora]
        return {self._corpora: render("corpora.landing", corpora=listed, presets=PRESETS)}

    def _add_sample(self, event: Event) -> Updates:
        return self.visit(self.workbench.sample())

    def _create(self, event: Event) -> Updates:
        types = [*PRESETS.get(event.text("preset"), ()), *type_names(event.text("types"))]
        if not types:
            raise InputError("请选一套预设的类型，或填写自己的类型。")
        return self.visit(self.workbench.corpora.create(event.text("name"), types))

    def _status_of(self, corpus: Corpus) -> Updates:
        status = self.workbench.status(corpus)
        return {
            self._status: render("corpora.status", corpus=corpus, status=status),
            self._timer: gr.update(active=bool(status.running)),
        }

    def _cancel(self, event: Event, corpus: Corpus) -> Updates:
        for job in self.workbench.status(corpus).running.values():
            if job.key == event.text("key"):
                job.cancel()
        return self.changed(corpus) | self.notice("正在取消…")

    def _resume(self, event: Event, corpus: Corpus) -> Updates:
        self.workbench.start_prelabelling()
        return self.changed(corpus)


def _corpus_id(event: Event) -> int:
    return replace(event, data=event.query).number("corpus")
