"""The chat. The browser keeps the thread, and each event adds one card to it."""

import gradio as gr

from ui.api.monitoring import ask_on_record
from ui.web.page import Event, Page, Updates, view
from ui.web.rendering import render


class Chat:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa = page, page.railqa
        self._welcome = view("ask", elem_id="welcome")
        thread = view("ask", "open", "rate", script="thread", value=render("chat.thread"))
        with gr.Column(elem_id="composer"):
            with gr.Row(elem_id="typing"):
                self._question = gr.Textbox(
                    label="问题",
                    placeholder="输入问题",
                    show_label=False,
                    container=False,
                    max_lines=1,
                    min_width=0,
                    elem_id="question",
                    html_attributes=gr.InputHTMLAttributes(enterkeyhint="send", autocomplete="off"),
                )
                send = gr.Button("发送", scale=0, min_width=76, elem_id="send")
            talk = view("ask", script="voice", value=render("chat.talk"))

        page.on(page.load, self._greet, outputs=[self._welcome])
        page.on([self._question.submit, send.click], self._ask_typed, [self._question], [self._question])
        page.on([self._welcome.ask, thread.ask, talk.ask], self._ask_pressed)
        page.on(thread.open, self._open)
        page.on(thread.rate, self._rate)

    def _greet(self, event: Event) -> Updates:
        values = {"count": len(self._railqa.points()), "examples": self._railqa.examples()}
        return {self._welcome: render("chat.welcome", visitor=event.visitor, **values)}

    def _ask_typed(self, event: Event, question: str) -> Updates:
        return self._answer(event, question) | {self._question: ""}

    def _ask_pressed(self, event: Event) -> Updates:
        return self._answer(event, event.text("question"))

    def _answer(self, event: Event, question: str) -> Updates:
        railqa, spoken = self._railqa, bool(event.text("spoken"))
        reply, entry = ask_on_record(railqa, question, f"page {event.visitor.name}\0{event.tab}")
        card = render(
            "chat.exchange",
            question=question,
            spoken=spoken,
            reply=reply,
            entry=entry,
            around=reply.point and railqa.library.around(reply.point.id),
            script=railqa.voice.script,
        )
        return self._page.signal("card", html=card, spoken=spoken)

    def _open(self, event: Event) -> Updates:
        card = render("chat.opened", around=self._railqa.library.around(event.text("id")))
        return self._page.signal("card", html=card)

    def _rate(self, event: Event) -> Updates:
        correct = bool(event.number("correct"))
        self._railqa.log.rate(event.text("entry"), correct)
        return self._page.notice("已记下，谢谢。" if correct else "已记下，培训员会核对这个问题。")
