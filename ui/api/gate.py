"""What every request passes first: checks of its origin and identity, and limits on number and size."""

import asyncio
from contextlib import ExitStack

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from common.errors import RailQAError
from knowledge_base.limits import MEGABYTE
from railqa.accounts import Role
from ui.api.access import Policy, Visitor
from ui.api.errors import error_response
from ui.api.lanes import REQUESTS

LARGEST_REQUEST = MEGABYTE
# A minute of 48 kHz stereo in 32-bit floats is 22 MB.
LARGEST_RECORDING = 25 * MEGABYTE
LARGEST_UPLOAD = 500 * MEGABYTE
# The one place where staff may upload.
PHOTOGRAPHS, LARGEST_PHOTOGRAPHS = "/corrosion/gradio_api/upload", 200 * MEGABYTE
SILENT_SECONDS = 30
_HEADERS = {
    # Gradio needs inline and evaluated scripts. The browser is still kept from every other address.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'self'; object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_RAW_HEADERS = [(name.lower().encode(), value.encode()) for name, value in _HEADERS.items()]


class Gate:
    def __init__(self, app: ASGIApp, policy: Policy, remote_accounts: bool) -> None:
        self._app = app
        self._policy = policy
        self._remote_accounts = remote_accounts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_RAW_HEADERS]
            await send(message)

        with ExitStack() as held:
            try:
                if _from_another_site(request):
                    raise HTTPException(403, "不接受其他网站发来的请求。请直接打开本服务的地址。")
                held.enter_context(REQUESTS.place())
                request.state.visitor = await self._identify(request)
                receive = _limited(request, receive, _largest(request.state.visitor, scope["path"]))
            except (HTTPException, RailQAError) as error:
                return await error_response(request, error)(scope, receive, send_with_headers)
            await self._app(scope, receive, send_with_headers)

    async def _identify(self, request: Request) -> Visitor:
        if self._remote_accounts:
            return await REQUESTS.turn(self._policy.identify, request)
        # Reading SQLite never waits for a writer, and costs less than handing over to a thread.
        return self._policy.identify(request)


def _from_another_site(request: Request) -> bool:
    headers = request.headers
    if origin := headers.get("origin"):
        return origin.partition("://")[2] not in (headers.get("host"), headers.get("x-forwarded-host"))
    # Another site may link to a page, but may not load or download anything.
    is_link = headers.get("sec-fetch-dest") == "document" and not request.scope["path"].startswith("/api/")
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link


def _largest(visitor: Visitor, path: str) -> int:
    if path == "/api/hear":
        return LARGEST_RECORDING
    if path == PHOTOGRAPHS and visitor.may(Role.STAFF):
        return LARGEST_PHOTOGRAPHS
    is_upload = path.endswith(("/api/import", "/gradio_api/upload"))
    return LARGEST_UPLOAD if is_upload and visitor.may(Role.TRAINER) else LARGEST_REQUEST


def _limited(request: Request, receive: Receive, limit: int) -> Receive:
    """Counts what arrives as well, because a chunked request states no length."""
    too_large = HTTPException(413, f"请求超过了 {limit // MEGABYTE} MB 的上限。请缩短内容，或分几次发送。")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received, expecting = 0, True

    async def counted() -> Message:
        nonlocal received, expecting
        try:
            # A sender that has gone quiet must not keep its place.
            async with asyncio.timeout(SILENT_SECONDS if expecting else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "请求的内容没有传完。请检查网络后重试。") from None
        expecting = message.get("more_body", False)
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return counted
