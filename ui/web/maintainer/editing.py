"""Searching, adding, editing and withdrawing points."""

from dataclasses import replace

import gradio as gr

from knowledge_base.editing import EditConflict
from railqa import Point
from ui.web.page import PAGE_SIZE, Event, Page, Updates, held, search_bar, showing, view
from ui.web.rendering import render

_LINES = {"document": "文件", "section": "章节", "clause": "条款", "title": "标题"}


class Editing:
    def __init__(self, page: Page) -> None:
        self._page, self._knowledge = page, page.railqa.knowledge
        with gr.Column() as self._finder:
            words, searches = search_bar("按词、条款号或编号查找")
            self._list = view("turn", "open", "withdraw", elem_id="points")
        with gr.Column(visible="hidden", elem_id="editor") as self._editor:
            with gr.Row():
                lines = [gr.Textbox(label=label, max_lines=1, min_width=140) for label in _LINES.values()]
            text = gr.Textbox(label="内容", info="表格每行写成 | 甲 | 乙 |，第一行是表头。", lines=6)
            questions = gr.Textbox(label="其他问法", info="每行一个，可不填。", lines=2)
            with gr.Row(elem_classes="bar"):
                save = gr.Button("保存", variant="primary", scale=0, min_width=110)
                back = gr.Button("返回", scale=0, min_width=110)
            self._about = view("open")
        self._fields = [held(), held(), text, questions, *lines]

        outputs = [self._finder, self._list, self._editor, self._about, *self._fields]
        page.on([*page.shown, *searches, self._list.turn, back.click], self._search, [words], outputs)
        page.on([self._list.open, self._about.open], self._open, outputs=outputs)
        page.on(self._list.withdraw, self._withdraw, [words], outputs)
        page.on(save.click, self._save, [words, *self._fields], outputs)

    def _search(self, event: Event, words: str) -> Updates:
        offset = event.number("offset")
        found = self._knowledge.search(words, offset=offset, limit=PAGE_SIZE)
        html = render("knowledge.points", found=found, offset=offset, size=PAGE_SIZE)
        return {self._list: html} | self._editing(False)

    def _open(self, event: Event) -> Updates:
        """With no id, an empty form."""
        point = self._knowledge.get(event.text("id")) if event.text("id") else Point("", "")
        values = [point.id, self._knowledge.version(point), point.text, "\n".join(point.questions)]
        values += [getattr(point, name) for name in _LINES]
        changes = self._knowledge.history(point.id, limit=PAGE_SIZE) if point.id else []
        about = {self._about: render("knowledge.about", point=point, changes=changes)}
        return (
            dict(zip(self._fields, values, strict=True))
            | about
            | self._editing(True)
            | self._page.signal("top")
        )

    def _save(
        self, event: Event, words: str, id: str, version: str, text: str, questions: str, *lines: str
    ) -> Updates:
        document, section, clause, title = lines
        point = replace(
            self._knowledge.get(id) if id else Point("", ""),
            text=text,
            questions=tuple(filter(None, map(str.strip, questions.splitlines()))),
            document=document,
            section=section,
            clause=clause,
            title=title,
        )
        author = event.visitor.author
        try:
            point = self._knowledge.edit(point, version, author) if id else self._knowledge.add(point, author)
        except EditConflict as conflict:
            about = render("knowledge.conflict", message=str(conflict), current=conflict.current)
            return {self._about: about} | self._page.signal("notice", text=str(conflict), error=True)
        return self._search(event, words) | self._page.notice(f"已保存 {point.source}。")

    def _withdraw(self, event: Event, words: str) -> Updates:
        self._knowledge.remove([event.text("id")], author=event.visitor.author)
        return self._search(event, words) | self._page.notice("已废止。在“历史”里可以撤销。")

    def _editing(self, editing: bool) -> Updates:
        return {self._finder: showing(not editing), self._editor: showing(editing)}
