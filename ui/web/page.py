"""What the pages share: their frame, and the one way in which an event reaches a handler."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import gradio as gr

from railqa import RailQA, RailQAError
from ui.api.access import Visitor
from ui.web.rendering import render

PAGE_SIZE = 20
POLL_SECONDS = 0.7
EPOCH = "轮次"
Updates = dict[Any, Any]


@dataclass(frozen=True)
class Event:
    """`tab` names the browser tab. `data` holds the `data-` attributes of the element that was pressed,
    and the fields of its form. `query` is that of the page's address.
    """

    visitor: Visitor
    tab: str
    data: dict[str, Any]
    query: dict[str, str]

    def text(self, name: str) -> str:
        return str(self.data.get(name, ""))

    def number(self, name: str) -> int:
        return next(iter(self.numbers(name)), 0)

    def numbers(self, name: str) -> list[int]:
        return [int(word) for word in self.text(name).split() if word.isdecimal() and len(word) < 10]


class Page:
    """Made inside a `gr.Blocks`. Nothing about a visit is kept on the server: the browser holds it."""

    def __init__(self, railqa: RailQA, blocks: gr.Blocks, path: str) -> None:
        self.railqa = railqa
        self.load = blocks.load
        self._blocks = blocks
        # The events on which the tab that is being built comes into view.
        self.shown: list[Any] = []
        self._path = path
        self._header = view(value=self._render_header(Visitor(None)), elem_id="header")
        self._signal = gr.HTML(
            html_template="",
            js_on_load="watch('value', () => import('/ui/page.js').then(page => page.receive(props.value)))",
            elem_id="signal",
        )
        self.on(self.load, self._show_header, outputs=[self._header])

    def on(
        self,
        triggers: Any,
        handler: Callable[..., Updates],
        inputs: Sequence[Any] = (),
        outputs: Sequence[Any] = (),
        waiting: str = "",
    ) -> None:
        """Calls `handler(event, *inputs)`, showing `waiting` meanwhile. A `RailQAError` is a notice."""

        def handle(request: gr.Request, event: gr.EventData, *values: Any) -> Updates:
            # A text box that was never touched sends None.
            values = tuple(
                value or "" if isinstance(field, gr.Textbox) else value
                for field, value in zip(inputs, values, strict=True)
            )
            data = event._data if isinstance(event._data, dict) else {}
            _forget_tab_times(self._blocks)
            try:
                query = dict(request.query_params)
                updates = handler(
                    Event(request.state.visitor, request.session_hash or "", data, query), *values
                )
            except RailQAError as error:
                updates = self.signal("notice", text=str(error), error=True)
            return (self.signal("done") if waiting or not updates else {}) | updates

        for listen in triggers if isinstance(triggers, list) else [triggers]:
            if waiting:
                listen(None, js=f"() => {{ import('/ui/page.js').then(page => page.wait('{waiting}')) }}")
            listen(
                handle,
                list(inputs),
                [self._signal, *outputs],
                api_visibility="undocumented",
                # The queue would add a stream for each tab, and a poll's delay to each answer.
                queue=False,
                show_progress="hidden",
            )

    def signal(self, name: str, **detail: object) -> Updates:
        """An update that raises the event `railqa:NAME` in the browser."""
        return {self._signal: json.dumps({"name": name, "detail": detail, "id": uuid4().hex})}

    def notice(self, text: str) -> Updates:
        return self.signal("notice", text=text)

    def _show_header(self, event: Event) -> Updates:
        return {self._header: self._render_header(event.visitor)}

    def _render_header(self, visitor: Visitor) -> str:
        return render("frame.header", visitor=visitor, path=self._path, is_sample=self.railqa.is_sample)


def _forget_tab_times(blocks: gr.Blocks) -> None:
    """Gradio notes when each tab was last used, and never reads or drops the notes."""
    blocks.state_holder.time_last_used.clear()


def view(*actions: str, script: str = "page", **options: Any) -> Any:
    """HTML in which pressing `data-action="NAME"` raises the component's event of that name."""
    # Gradio takes a component's events from the names quoted in its script.
    start = f"import('/ui/{script}.js').then(script => script.start(element, trigger, {list(actions)}))"
    options.setdefault("value", "")
    return gr.HTML(js_on_load=start, apply_default_css=False, **options)


def search_bar(hint: str) -> tuple[gr.Textbox, list[Any]]:
    """A box for words, and the events that start the search."""
    with gr.Row(elem_classes="bar"):
        words = gr.Textbox(label="查找", placeholder=hint, container=False, max_lines=1, min_width=0)
        button = gr.Button("查找", scale=0, min_width=80)
    return words, [words.submit, button.click]


def curve(name: str, limits: list[float | None], **options: Any) -> gr.LinePlot:
    """A plot of the column `name` against the column `EPOCH`."""
    return gr.LinePlot(
        x=EPOCH, y=name, title=name, y_lim=limits, height=220, min_width=300, show_label=False, **options
    )


def showing(shown: bool) -> Any:
    """For a row or column. Gradio may never show one again that has been `visible=False` inside a tab."""
    return gr.update(visible=shown or "hidden")


def held() -> gr.Textbox:
    """A value that the browser keeps between events."""
    return gr.Textbox("", visible=False)
