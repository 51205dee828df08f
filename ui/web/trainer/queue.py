"""The questions that went unanswered or were answered wrongly, and the log of all questions."""

import gradio as gr

from ui.web.page import PAGE_SIZE, Event, Page, Updates, held, search_bar, showing, view
from ui.web.rendering import render

_CANDIDATES = 5


class Queue:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa = page, page.railqa
        self._list = view("turn", "pick", "dismiss", elem_id="queue")
        with gr.Column(visible="hidden") as self._panel:
            self._question = gr.Textbox(
                label="问题", info="追问或听错的句子，请先改成完整的问题。", max_lines=1
            )
            self._words, searches = search_bar("下面没有？按词或条款号查找")
            self._found = view("link", "turn", elem_id="candidates")
        self._asked = held()

        outputs = [self._list, self._panel, self._question, self._words, self._found, self._asked]
        page.on([*page.shown, self._list.turn, self._found.turn], self._show, outputs=outputs)
        page.on(self._list.pick, self._pick, outputs=outputs)
        page.on(self._list.dismiss, self._dismiss, outputs=outputs)
        page.on([*searches, self._question.submit], self._search, [self._question, self._words], outputs)
        page.on(self._found.link, self._link, [self._question, self._asked], outputs)

    def _show(self, event: Event) -> Updates:
        offset = event.number("offset")
        waiting = self._railqa.log.queue(offset, PAGE_SIZE + 1)
        return {
            self._list: render("training.queue", waiting=waiting, offset=offset, size=PAGE_SIZE),
            self._panel: showing(False),
        }

    def _pick(self, event: Event) -> Updates:
        question = event.text("question")
        return self._search(event, question, "") | {
            self._list: "",
            self._panel: showing(True),
            self._question: question,
            self._asked: question,
            self._words: "",
        }

    def _search(self, event: Event, question: str, words: str) -> Updates:
        if words.strip():
            points = self._railqa.knowledge.search(words, limit=PAGE_SIZE).points
        else:
            points = [match.point for match in self._railqa.ask(question).matches[:_CANDIDATES]]
        return {self._found: render("training.candidates", points=points)}

    def _link(self, event: Event, question: str, asked: str) -> Updates:
        self._railqa.log.link(question, event.text("id"), event.visitor.author, asked)
        return self._show(event) | self._page.notice("已关联。这个问题现在就能答对，下次训练也会学到它。")

    def _dismiss(self, event: Event) -> Updates:
        self._railqa.log.dismiss(event.text("question"))
        return self._show(event)


class Log:
    def __init__(self, page: Page) -> None:
        self._log = page.railqa.log
        self._view = view("turn", elem_id="log")
        page.on([*page.shown, self._view.turn], self._show, outputs=[self._view])

    def _show(self, event: Event) -> Updates:
        offset = event.number("offset")
        entries = self._log.recent(offset, PAGE_SIZE + 1)
        return {self._view: render("training.log", entries=entries, offset=offset, size=PAGE_SIZE)}
