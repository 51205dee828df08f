"""A corpus's statistics, and handing its terms to the question answering."""

from entities.annotation.corpus import Corpus
from entities.annotation.statistics import statistics
from railqa import InputError
from railqa.accounts import Role
from ui.api.access import SAMPLE_IS_FIXED
from ui.web.page import Event, Updates, view
from ui.web.rendering import render
from ui.web.workbench.corpus_page import CorpusPage


class Counting:
    def __init__(self, page: CorpusPage) -> None:
        self._page, self._workbench = page, page.workbench
        # Gradio keeps an event named "share" for itself.
        self._view = view("teach", elem_id="counting")
        page.on_corpus(page.shown, self._show, outputs=[self._view])
        page.on_corpus(self._view.teach, self._share, waiting="正在加入术语…")

    def _show(self, event: Event, corpus: Corpus) -> Updates:
        counted = statistics(self._workbench.corpora, corpus.id)
        return {self._view: render("corpora.statistics", counted=counted, refusal=self._refusal(event))}

    def _share(self, event: Event, corpus: Corpus) -> Updates:
        if refusal := self._refusal(event):
            raise InputError(refusal)
        count = self._workbench.share_terms(corpus.id, event.visitor.author)
        return self._page.notice(f"问答的词汇里新增了 {count} 个术语。可以在“维护”的“历史”里撤销。")

    def _refusal(self, event: Event) -> str:
        if not event.visitor.may(Role.MAINTAINER):
            return "只有维护员能改动问答的词汇。请让维护员来做。"
        return SAMPLE_IS_FIXED if self._page.railqa.is_sample else ""
