"""Accounts, and tokens for programs."""

import gradio as gr

from railqa import InputError
from railqa.accounts import Role
from ui.web.page import Event, Page, Updates, view
from ui.web.rendering import render


class Users:
    def __init__(self, page: Page) -> None:
        self._page, self._accounts = page, page.railqa.accounts
        with gr.Row():
            self._name = gr.Textbox(label="账号", max_lines=1, min_width=140)
            self._password = gr.Textbox(
                label="密码",
                type="password",
                placeholder="至少 8 个字符",
                min_width=140,
                html_attributes=gr.InputHTMLAttributes(autocomplete="new-password"),
            )
            role = gr.Radio(
                [(each.label, each.value) for each in Role], value="staff", label="角色", min_width=320
            )
        with gr.Row(elem_classes="bar"):
            add = gr.Button("添加账号", variant="primary", scale=0, min_width=110)
            reset = gr.Button("重设密码", scale=0, min_width=110)
        self._view = view("drop", "token", "revoke", elem_id="users")

        form = [self._name, self._password]
        page.on(page.shown, self._show, outputs=[self._view])
        page.on(add.click, self._add, [*form, role], [self._view, *form])
        page.on(reset.click, self._reset, form, form)
        page.on(self._view.drop, self._remove, outputs=[self._view])
        page.on(self._view.token, self._add_token, outputs=[self._view])
        page.on(self._view.revoke, self._revoke, outputs=[self._view])

    def _show(self, event: Event, secret: str = "") -> Updates:
        values = {"accounts": self._accounts.all(), "tokens": self._accounts.tokens(), "secret": secret}
        return {self._view: render("knowledge.users", **values)}

    def _add(self, event: Event, name: str, password: str, role: str) -> Updates:
        account = self._accounts.add(name, password, Role(role))
        return self._show(event) | self._done(f"已添加{account.role.label}账号 {account.name}。")

    def _reset(self, event: Event, name: str, password: str) -> Updates:
        self._accounts.set_password(name, password)
        return self._done("密码已重设，这个账号需要重新登录。")

    def _done(self, text: str) -> Updates:
        return {self._name: "", self._password: ""} | self._page.notice(text)

    def _remove(self, event: Event) -> Updates:
        if event.text("name") == event.visitor.name:
            raise InputError("不能删除自己正在用的账号。请让另一位维护员来删除。")
        self._accounts.remove(event.text("name"))
        return self._show(event)

    def _add_token(self, event: Event) -> Updates:
        return self._show(event, self._accounts.add_token(event.text("name"), f"{event.visitor.author} 生成"))

    def _revoke(self, event: Event) -> Updates:
        self._accounts.revoke(event.text("id"))
        return self._show(event)
