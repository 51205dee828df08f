"""Signing in and out. A plain form, so that no Gradio route is open to strangers."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from railqa.accounts import SIGNED_IN_DAYS, Accounts, Role, plain_name
from ui.api.access import COOKIE
from ui.api.lanes import SIGNING_IN
from ui.web.rendering import render

WAIT_MINUTES = 10
_PAGES = {"/": Role.STAFF, "/trainer/": Role.TRAINER, "/maintainer/": Role.MAINTAINER}
Field = Annotated[str, Form()]


class Attempts:
    """Counts failed sign-ins for each name, and for each address."""

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._by_name = RateLimitItemPerMinute(5, WAIT_MINUTES)
        self._by_address = RateLimitItemPerMinute(50, WAIT_MINUTES)

    def begin(self, name: str, address: str) -> bool:
        """A name's attempt is counted before the password is checked, so that parallel ones count too."""
        return self._limiter.test(self._by_address, address) and self._limiter.hit(self._by_name, name)

    def end(self, name: str, address: str, succeeded: bool) -> None:
        if succeeded:
            self._limiter.clear(self._by_name, name)
        else:
            self._limiter.hit(self._by_address, address)


def routes(accounts: Accounts) -> APIRouter:
    router, attempts = APIRouter(include_in_schema=False), Attempts()

    def form(next: str, message: str = "", status: int = 200) -> Response:
        next = next if next in _PAGES else "/"
        values = {
            "next": next,
            "role": _PAGES[next],
            "message": message,
            "has_accounts": accounts.exist(),
        }
        return HTMLResponse(render("frame.sign_in", **values), status)

    @router.get("/login")
    def show(next: str = "/") -> Response:
        return form(next)

    @router.post("/login")
    async def sign_in(
        request: Request, name: Field = "", password: Field = "", next: Field = "/"
    ) -> Response:
        return await SIGNING_IN.run(check, request, name, password, next)

    def check(request: Request, name: str, password: str, next: str) -> Response:
        name, address = plain_name(name[:100]), request.client.host if request.client else ""
        if not attempts.begin(name, address):
            return form(next, f"输错的次数太多。请过 {WAIT_MINUTES} 分钟再试。", 429)
        secret = accounts.sign_in(name, password)
        attempts.end(name, address, secret is not None)
        if secret is None:
            return form(next, "账号或密码不对。", 401)
        response = RedirectResponse(next if next in _PAGES else "/", 303)
        secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
        response.set_cookie(COOKIE, secret, SIGNED_IN_DAYS * 86_400, httponly=True, secure=secure)
        return response

    @router.post("/logout")
    def sign_out(request: Request) -> Response:
        if request.state.visitor.name:
            accounts.sign_out(request.cookies.get(COOKIE, ""))
        response = RedirectResponse("/", 303)
        response.delete_cookie(COOKIE)
        return response

    return router
