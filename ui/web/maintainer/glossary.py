"""The glossary from what staff say to what the documents call it."""

import gradio as gr

from knowledge_base.records import grouped
from railqa import InputError
from ui.web.page import PAGE_SIZE, Event, Page, Updates, search_bar, view
from ui.web.rendering import render


class Glossary:
    def __init__(self, page: Page) -> None:
        self._page, self._knowledge = page, page.railqa.knowledge
        with gr.Row():
            self._spoken = gr.Textbox(label="口语", placeholder="如 道钉", max_lines=1, min_width=140)
            self._formal = gr.Textbox(label="规范用语", placeholder="如 螺旋道钉", max_lines=1, min_width=140)
        with gr.Row(elem_classes="bar wrap"):
            add = gr.Button("添加", variant="primary", scale=0, min_width=100)
            upload = gr.UploadButton("从表格导入", scale=0, min_width=125)
            gr.Button("导出", link="/api/glossary.csv", scale=0, min_width=90)
        words, searches = search_bar("在对照表里查找")
        self._list = view("turn", "drop", elem_id="glossary")

        outputs = [self._list, self._spoken, self._formal]
        page.on([*page.shown, *searches, self._list.turn], self._show, [words], outputs)
        page.on([add.click, self._formal.submit], self._add, [self._spoken, self._formal], outputs)
        page.on(upload.upload, self._import, [upload], outputs)
        page.on(self._list.drop, self._remove, [words], outputs)

    def _show(self, event: Event, words: str = "") -> Updates:
        pairs = (pair for pair in reversed(self._knowledge.glossary()) if words.strip() in "\n".join(pair))
        entries, offset = list(grouped(pairs).items()), event.number("offset")
        return {self._list: render("knowledge.glossary", entries=entries, offset=offset, size=PAGE_SIZE)}

    def _add(self, event: Event, spoken: str, formal: str) -> Updates:
        count = self._knowledge.add_glossary(spoken, formal, event.visitor.author)
        return self._added(event, count) | {self._spoken: "", self._formal: ""}

    def _import(self, event: Event, path: str | None) -> Updates:
        if not path:
            raise InputError("请先选择有“口语”和“规范用语”两列的表格。")
        return self._added(event, self._knowledge.import_glossary(path, event.visitor.author))

    def _added(self, event: Event, count: int) -> Updates:
        return self._show(event) | self._page.notice(f"新增了 {count} 组对照。")

    def _remove(self, event: Event, words: str) -> Updates:
        self._knowledge.remove_glossary([event.text("spoken")], event.visitor.author)
        return self._show(event, words)
