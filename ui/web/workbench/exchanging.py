"""Text and corpus files in, and corpus files out."""

from collections.abc import Callable

import gradio as gr
from fastapi import APIRouter, Response

from entities.annotation.corpus import Corpus
from entities.annotation.intake import MOST_SENTENCES, SENTENCE_CHARACTERS, Added
from entities.corpus import Format
from railqa import RailQAError
from ui.api.access import Home, Trainer
from ui.api.downloads import written
from ui.web.page import Event, Updates, view
from ui.web.rendering import render
from ui.web.workbench.annotating import Id
from ui.web.workbench.corpus_page import CorpusPage, uploaded

router = APIRouter(prefix="/api/corpora/{corpus_id}", tags=["downloads"], default_response_class=Response)


@router.get("/corpus.{format}")
def export(_: Trainer, railqa: Home, corpus_id: Id, format: Format) -> Response:
    """The confirmed sentences."""
    name = railqa.workbench.corpora.get(corpus_id).name
    return written(f"{name}.{format}", lambda path: railqa.workbench.export(corpus_id, path, format))


class Exchanging:
    def __init__(self, page: CorpusPage) -> None:
        self._page, self._workbench = page, page.workbench
        self._text = gr.Textbox(
            label="要标注的文本", placeholder="粘贴到这里，会自动分句", lines=4, max_lines=10
        )
        with gr.Row(elem_classes="bar wrap"):
            paste = gr.Button("添加文本", variant="primary", scale=0, min_width=110)
            report, labelled, lexicon = (
                gr.UploadButton(label, scale=0, min_width=130)
                for label in ("打开文件", "导入标注", "上传词表")
            )
        self._result = view(elem_id="added")
        self._view = view("clear", elem_id="exchanging")

        outputs = [self._text, self._result, self._view]
        page.on_corpus(page.shown, self._show, outputs=outputs)
        page.on_corpus(self._view.clear, self._clear_lexicon, outputs=outputs)
        for trigger, handler, field in (
            (paste.click, self._add_text, self._text),
            (report.upload, self._add_report, report),
            (labelled.upload, self._import, labelled),
            (lexicon.upload, self._set_lexicon, lexicon),
        ):
            page.on_corpus(trigger, self._reported(handler), [field], outputs, waiting="正在读取…")

    def _show(self, event: Event, corpus: Corpus) -> Updates:
        html = render(
            "corpora.exchange",
            corpus=corpus,
            terms=self._workbench.terms.count_uploaded(corpus.id),
            confirmed=self._workbench.corpora.counts(corpus.id)["confirmed"],
            most_sentences=MOST_SENTENCES,
            most_characters=SENTENCE_CHARACTERS,
        )
        return {self._view: html, self._result: ""}

    def _reported(self, handler: Callable[[Corpus, str], Updates]) -> Callable[..., Updates]:
        """A file's faults may be many, so they stay on the page."""

        def handle(event: Event, corpus: Corpus, value: str) -> Updates:
            try:
                updates = handler(corpus, value)
            except RailQAError as error:
                return {self._result: render("corpora.refused", message=str(error))}
            return self._show(event, corpus) | updates | self._page.changed(corpus)

        return handle

    def _add_text(self, corpus: Corpus, text: str) -> Updates:
        return self._added(self._workbench.add_text(corpus.id, text), "待标注") | {self._text: ""}

    def _add_report(self, corpus: Corpus, path: str) -> Updates:
        return self._added(self._workbench.add_report(corpus.id, uploaded(path)), "待标注")

    def _import(self, corpus: Corpus, path: str) -> Updates:
        return self._added(self._workbench.import_corpus(corpus.id, uploaded(path)), "已确认")

    def _added(self, added: Added, state: str) -> Updates:
        return {self._result: render("corpora.added", added=added, state=state)}

    def _set_lexicon(self, corpus: Corpus, path: str) -> Updates:
        self._workbench.set_lexicon(corpus.id, uploaded(path))
        return self._page.notice("词表已更新。")

    def _clear_lexicon(self, event: Event, corpus: Corpus) -> Updates:
        self._workbench.set_lexicon(corpus.id, None)
        return self._show(event, corpus) | self._page.changed(corpus)
