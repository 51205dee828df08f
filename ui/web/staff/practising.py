"""Practice: fill in the value that a clause has lost."""

import gradio as gr

from railqa import InputError
from ui.web.page import Event, Page, Updates, held, showing, view
from ui.web.rendering import render


class Practising:
    def __init__(self, page: Page) -> None:
        self._page, self._railqa = page, page.railqa
        self._view = view("draw", "shelf", elem_id="practice")
        with gr.Row(visible="hidden", elem_classes="bar", elem_id="guess") as self._form:
            self._answer = gr.Textbox(
                label="答案", placeholder="填入空格里的数", container=False, max_lines=1, min_width=0
            )
            check = gr.Button("核对", variant="primary", scale=0, min_width=88)
        self._point = held()
        self._start, self._right, self._asked = (gr.Number(0, precision=0, visible=False) for _ in range(3))

        exercise, score = [self._point, self._start], [self._right, self._asked]
        outputs = [self._view, self._form, self._answer, *exercise, *score]
        page.on([*page.shown, self._view.shelf], self._list_documents, outputs=outputs)
        page.on(self._view.draw, self._draw, [self._point], outputs)
        page.on([self._answer.submit, check.click], self._check, [self._answer, *exercise, *score], outputs)

    def _list_documents(self, event: Event) -> Updates:
        shelf = render("library.documents", documents=self._railqa.library.documents(), action="draw")
        return {self._view: shelf, self._form: showing(False), self._right: 0, self._asked: 0}

    def _draw(self, event: Event, last: str) -> Updates:
        exercise = self._railqa.practice.draw(event.text("document"), avoid=last)
        return {
            self._view: render("library.exercise", exercise=exercise),
            self._form: showing(True),
            self._answer: "",
            self._point: exercise.point.id,
            self._start: exercise.blank[0],
        } | self._page.signal("reveal", selector="#practice mark")

    def _check(self, event: Event, answer: str, point_id: str, start: int, right: int, asked: int) -> Updates:
        if not answer.strip():
            raise InputError("请先填入一个数。不会的话随便填一个，就能看到答案。")
        exercise = self._railqa.practice.recall(point_id, start)
        correct = exercise.accepts(answer)
        score = {"right": right + correct, "asked": asked + 1}
        return {
            self._view: render(
                "library.solution", exercise=exercise, answer=answer, correct=correct, **score
            ),
            self._form: showing(False),
            self._right: score["right"],
            self._asked: score["asked"],
        } | self._page.signal("top")
