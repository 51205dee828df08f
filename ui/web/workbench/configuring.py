"""A corpus's name, method and types."""

from entities.annotation.corpus import METHODS, Corpus
from railqa import InputError
from ui.web.page import Event, Updates, view
from ui.web.rendering import render
from ui.web.workbench.corpus_page import CorpusPage, type_names


class Configuring:
    def __init__(self, page: CorpusPage) -> None:
        self._page, self._corpora = page, page.workbench.corpora
        self._view = shown = view("rename", "append", "retype", "untype", "drop", elem_id="configuring")
        for triggers, handler in (
            (page.shown, self._show),
            (shown.rename, self._change),
            (shown.append, self._add_types),
            (shown.retype, self._change_type),
            (shown.untype, self._remove_type),
            (shown.drop, self._remove),
        ):
            page.on_corpus(triggers, handler, outputs=[shown])

    def _show(self, event: Event, corpus: Corpus) -> Updates:
        return {self._view: render("corpora.settings", corpus=corpus, methods=METHODS)}

    def _saved(self, event: Event, corpus: Corpus) -> Updates:
        return self._show(event, corpus) | self._page.changed(corpus) | self._page.notice("已保存。")

    def _change(self, event: Event, corpus: Corpus) -> Updates:
        return self._saved(event, self._corpora.change(corpus.id, event.text("name"), event.text("method")))

    def _add_types(self, event: Event, corpus: Corpus) -> Updates:
        if not (names := type_names(event.text("types"))):
            raise InputError("请先填写新类型的名称。")
        return self._saved(event, self._corpora.add_types(corpus.id, names))

    def _change_type(self, event: Event, corpus: Corpus) -> Updates:
        name, colour = event.text("name"), event.text("colour")
        return self._saved(event, self._corpora.change_type(corpus.id, event.number("code"), name, colour))

    def _remove_type(self, event: Event, corpus: Corpus) -> Updates:
        return self._saved(event, self._corpora.remove_type(corpus.id, event.number("code")))

    def _remove(self, event: Event, corpus: Corpus) -> Updates:
        if event.text("typed").strip() != corpus.name:
            raise InputError(f"没有删除。要删除这个语料库，请先在框里填上它的名称“{corpus.name}”。")
        self._page.workbench.remove(corpus.id)
        return self._page.visit(None)
