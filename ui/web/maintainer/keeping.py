"""Keeping the knowledge safe: its history, its documents, exports and backups."""

from ui.web.page import PAGE_SIZE, Event, Page, Updates, view
from ui.web.rendering import render


class History:
    def __init__(self, page: Page) -> None:
        self._page, self._knowledge = page, page.railqa.knowledge
        self._view = view("turn", "details", "undo", elem_id="history")
        page.on([*page.shown, self._view.turn], self._show, outputs=[self._view])
        page.on(self._view.details, self._show_details, outputs=[self._view])
        page.on(self._view.undo, self._undo, outputs=[self._view], waiting="正在撤销…")

    def _show(self, event: Event) -> Updates:
        offset = event.number("offset")
        changes = self._knowledge.history(offset=offset, limit=PAGE_SIZE + 1)
        return {self._view: render("knowledge.history", changes=changes, offset=offset, size=PAGE_SIZE)}

    def _show_details(self, event: Event) -> Updates:
        number = event.number("id")
        return {
            self._view: render("knowledge.change", number=number, outcomes=self._knowledge.change(number))
        }

    def _undo(self, event: Event) -> Updates:
        change = self._knowledge.undo(event.number("id"), event.visitor.author)
        return self._show(event) | self._page.notice(f"已撤销：{change.summary}")


class Files:
    def __init__(self, page: Page) -> None:
        self._page, self._knowledge = page, page.railqa.knowledge
        self._view = view("withdraw", "backup", elem_id="files")
        page.on(page.shown, self._show, outputs=[self._view])
        page.on(self._view.withdraw, self._withdraw, outputs=[self._view], waiting="正在废止…")
        page.on(self._view.backup, self._back_up, outputs=[self._view], waiting="正在备份…")

    def _show(self, event: Event) -> Updates:
        values = {"documents": self._knowledge.documents(), "backups": self._knowledge.backups()}
        return {self._view: render("knowledge.files", **values)}

    def _withdraw(self, event: Event) -> Updates:
        count = self._knowledge.remove(document=event.text("document"), author=event.visitor.author)
        return self._show(event) | self._page.notice(f"已废止 {count} 条。在“历史”里可以撤销。")

    def _back_up(self, event: Event) -> Updates:
        path = self._knowledge.backup_here(pretrained=bool(event.number("pretrained")))
        return self._show(event) | self._page.notice(f"已备份为 {path.name}。")
