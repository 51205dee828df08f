"""Reading a document by its contents."""

from ui.web.page import Event, Page, Updates, view
from ui.web.rendering import render

_LINES = 100


class Browsing:
    def __init__(self, page: Page) -> None:
        self._page, self._library = page, page.railqa.library
        self._view = view("shelf", "contents", "open", elem_id="browsing")
        page.on([*page.shown, self._view.shelf], self._list_documents, outputs=[self._view])
        page.on(self._view.contents, self._list_contents, outputs=[self._view])
        page.on(self._view.open, self._open, outputs=[self._view])

    def _list_documents(self, event: Event) -> Updates:
        return self._show("library.documents", documents=self._library.documents(), action="contents")

    def _list_contents(self, event: Event) -> Updates:
        name = event.text("document")
        points = self._library.documents().get(name, [])
        # Coming back from a clause opens the page that it is on.
        place = next((place for place, point in enumerate(points) if point.id == event.text("id")), 0)
        offset = event.number("offset") or place - place % _LINES
        return self._show("library.contents", name=name, points=points, offset=offset, size=_LINES)

    def _open(self, event: Event) -> Updates:
        return self._show("library.reading", around=self._library.around(event.text("id")))

    def _show(self, template: str, **values: object) -> Updates:
        return {self._view: render(template, **values)} | self._page.signal("top")
