"""Mounts a Gradio page so that only its role reaches it, and only by the routes that pages use."""

import re
from contextlib import ExitStack
from urllib.parse import urlencode

import gradio as gr
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import RedirectResponse
from gradio.utils import get_upload_folder, is_in_or_equal
from gradio_client.utils import traverse
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from knowledge_base.limits import FILE_BYTES
from railqa.accounts import Role
from ui.api.errors import error_response
from ui.api.gate import PHOTOGRAPHS
from ui.api.lanes import PAGES
from ui.web.rendering import STATIC

# Gradio's file, proxy and queue routes are not among them. Downloads go through the API.
_USED = re.compile(
    r"/(config|theme\.css|manifest\.json|favicon\.ico|(assets|static|svelte)/.+|gradio_api/run/predict)?"
)
_UPLOAD = "/gradio_api/upload"
_FONTS = ("system-ui", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif")


class PageGate:
    def __init__(self, app: ASGIApp, path: str, role: Role) -> None:
        self._app, self._path, self._role = app, path, role

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        with ExitStack() as held:
            try:
                reply = self._admit(request, held)
            except HTTPException as error:
                reply = error_response(request, error)
            await reply(scope, receive, send)

    def _admit(self, request: Request, held: ExitStack) -> ASGIApp:
        route = request.scope["path"].removeprefix(self._path.rstrip("/"))
        visitor = request.state.visitor
        if route == "/" and not visitor.may(self._role):
            return RedirectResponse(f"/login?{urlencode({'next': self._path})}", 303)
        visitor.require(self._role)
        takes_uploads = self._role is not Role.STAFF or request.scope["path"] == PHOTOGRAPHS
        if not (_USED.fullmatch(route) or (route == _UPLOAD and takes_uploads)):
            raise HTTPException(404, "没有这个地址，或请求方法不对。接口见 /api/openapi.json。")
        if route.startswith("/gradio_api/"):
            held.enter_context(PAGES.place())
        return self._app


async def _accept_only_uploads(request: Request) -> None:
    """Gradio would download an input that names a URL, and hand on any path that is not marked as a file."""

    def check(file: dict[str, object]) -> None:
        path = file["path"]
        if not (isinstance(path, str) and "\0" not in path and is_in_or_equal(path, get_upload_folder())):
            raise HTTPException(400, "不接受网址或服务器上的路径。请上传文件。")

    if request.scope["path"].endswith("/predict"):
        try:
            body = await request.json()
        except ValueError:
            return
        traverse(body, check, lambda value: isinstance(value, dict) and "path" in value)


def mount(app: FastAPI, blocks: gr.Blocks, path: str, role: Role) -> None:
    theme = gr.themes.Base(primary_hue="blue", neutral_hue="slate", font=_FONTS, font_mono=("monospace",))
    theme.set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_600",
        button_secondary_background_fill="white",
        button_secondary_text_color="*primary_700",
        button_secondary_background_fill_dark="*neutral_800",
        button_secondary_text_color_dark="*primary_300",
        button_border_width="1px",
        button_large_radius="10px",
        block_radius="14px",
        input_radius="10px",
        input_border_width="1px",
        input_text_size="16px",
        color_accent="*primary_600",
    )
    if path != "/":
        app.add_route(path.rstrip("/"), lambda request: RedirectResponse(path), include_in_schema=False)
    # Gradio keeps a copy of the page's settings for each recent tab. No handler relies on it.
    blocks.state_session_capacity = 200
    # No event uses the queue, whose idle polling would take a twentieth of a core.
    blocks._queue.sleep_when_free = blocks._queue.progress_update_sleep_when_free = 3600
    gr.mount_gradio_app(
        app,
        blocks,
        path.rstrip("/"),
        app_kwargs={
            "middleware": [Middleware(PageGate, path=path, role=role)],
            "dependencies": [Depends(_accept_only_uploads)],
            "exception_handlers": {HTTPException: error_response},
        },
        theme=theme,
        css_paths=sorted(STATIC.glob("*.css")),
        head='<link rel="icon" href="/ui/icon.svg">',
        footer_links=[],
        max_file_size=FILE_BYTES,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
    )
