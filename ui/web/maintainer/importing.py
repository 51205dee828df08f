"""Importing files: a preview first, then the very same import on confirmation."""

import hashlib
from datetime import date
from functools import partial

import gradio as gr

from knowledge_base.report import ImportReport
from railqa import InputError
from railqa.uploads import import_uploads
from ui.web.page import Event, Page, Updates, view
from ui.web.rendering import render


class Importing:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa = page, page.railqa
        with gr.Row(elem_classes="bar wrap"):
            self._files = gr.UploadButton(
                "选择文件", file_count="multiple", variant="primary", scale=0, min_width=110
            )
            gr.Button("下载模板", link="/api/template.csv", scale=0, min_width=110)
        with gr.Accordion("文件名称、版本和训练（可不填）", open=False):
            with gr.Row():
                self._names = [
                    gr.Textbox(label=label, placeholder=hint, max_lines=1)
                    for label, hint in (
                        ("文件名称", "不填则取自文件"),
                        ("版本", "如 2025年版，将替换旧版"),
                        ("生效日期", "如 2025-07-01，不填则立即生效"),
                    )
                ]
            train = gr.Checkbox(True, label="导入后需要时自动训练")
        self._view = view("preview", "accept", value=render("knowledge.formats"), elem_id="importing")

        inputs, outputs = [self._files, *self._names], [self._view, self._files, *self._names]
        previews = [self._files.upload, self._view.preview, *(name.submit for name in self._names)]
        page.on(previews, self._preview, inputs, outputs, waiting="正在读取文件…")
        page.on(self._view.accept, self._confirm, [train, *inputs], outputs, waiting="正在导入…")

    def _preview(self, event: Event, files: list[str] | None, *names: str) -> Updates:
        stamp = self._stamp(files, names)
        try:
            report = self._importer(files, *names)(dry_run=True)
        except InputError as error:
            # The last file's preview must not stay beside this one's failure.
            return {self._view: render("knowledge.unreadable", message=str(error))}
        return {self._view: render("knowledge.preview", report=report, stamp=stamp)}

    def _confirm(self, event: Event, train: bool, files: list[str] | None, *names: str) -> Updates:
        if event.text("stamp") != self._stamp(files, names):
            changed = "预览之后，选项或知识库有了变化。这是新的预览，请再确认一次。"
            return self._preview(event, files, *names) | self._page.signal("notice", text=changed, error=True)
        report = self._importer(files, *names)(author=event.visitor.author)
        training = self._railqa.prepare_in_background(train)
        # An edition's name must not carry over to the next file.
        cleared = dict.fromkeys(self._names, "") | {self._files: None}
        return cleared | {self._view: render("knowledge.imported", report=report, training=training)}

    def _importer(
        self, files: list[str] | None, document: str, edition: str, day: str
    ) -> partial[ImportReport]:
        if not files:
            raise InputError("请先选择要导入的文件。")
        options = {"document": document.strip(), "edition": edition.strip()}
        return partial(import_uploads, self._railqa.store, files, effective=_day(day), **options)

    def _stamp(self, files: list[str] | None, names: tuple[str, ...]) -> str:
        return hashlib.sha256(ascii((files, names, self._railqa.store.revision())).encode()).hexdigest()


def _day(text: str) -> date | None:
    numbers = "".join(each if each.isdecimal() else " " for each in text).split()
    try:
        year, month, day = map(int, numbers)
        return date(year if year > 1900 else 0, month, day)
    except (ValueError, OverflowError) as error:
        if not text.strip():
            return None
        raise InputError(f"看不懂生效日期“{text}”。请写成 2025-07-01 这样。") from error
