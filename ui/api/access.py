"""Who a request comes from, and what they may do."""

import ipaddress
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from railqa import RailQA
from railqa.accounts import Accounts, Role

COOKIE = "railqa"
SAMPLE_IS_FIXED = "示例不能导入或修改。要用自己的规章，请去掉 --sample，运行 railqa serve。"
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded", "x-real-ip", "x-client-ip", "true-client-ip", "cf-")


@dataclass(frozen=True)
class Visitor:
    """A visitor with no role must sign in. One with no name has no account."""

    role: Role | None
    name: str = ""

    @property
    def author(self) -> str:
        return self.name or "本机"

    def may(self, role: Role) -> bool:
        return self.role is not None and self.role.includes(role)

    def require(self, role: Role) -> None:
        if self.may(role):
            return
        if self.name:
            raise HTTPException(403, f"账号“{self.name}”没有这项权限。请改用{role.label}的账号。")
        message = "请先登录。程序请在 Authorization 头里带上 Bearer 令牌。"
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Policy:
    """`host` is the address listened on. `names` are this server's host names."""

    accounts: Accounts
    host: str = "127.0.0.1"
    open_asking: bool = False
    names: tuple[str, ...] = ()

    def identify(self, request: Request) -> Visitor:
        if self._is_local(request):
            return Visitor(Role.MAINTAINER)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        secret = bearer.strip() if scheme.lower() == "bearer" else request.cookies.get(COOKIE)
        if secret and (account := self.accounts.holder(secret)):
            return Visitor(account.role, account.name)
        # Any site can point a name of its own at this address, so an unknown name always needs an account.
        name = _host_name(request)
        known = name in self.names or is_loopback(name) or _address(name) is not None
        return Visitor(Role.STAFF if self.open_asking and known else None)

    def _is_local(self, request: Request) -> bool:
        peer = request.client.host if request.client else ""
        proxied = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
        return not proxied and all(map(is_loopback, (self.host, peer, _host_name(request))))


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _host_name(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _needing(role: Role) -> Callable[..., Awaitable[Visitor]]:
    # The bearer scheme is here for the OpenAPI description. The gate has read the token already.
    async def visitor(
        request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]
    ) -> Visitor:
        request.state.visitor.require(role)
        return request.state.visitor

    return visitor


# These are coroutines because FastAPI would hand each plain function to a thread.
async def _railqa(request: Request) -> RailQA:
    return request.app.state.railqa


async def _editable(request: Request) -> RailQA:
    if request.app.state.railqa.is_sample:
        raise HTTPException(403, SAMPLE_IS_FIXED)
    return request.app.state.railqa


Staff = Annotated[Visitor, Depends(_needing(Role.STAFF))]
Trainer = Annotated[Visitor, Depends(_needing(Role.TRAINER))]
Maintainer = Annotated[Visitor, Depends(_needing(Role.MAINTAINER))]
Home = Annotated[RailQA, Depends(_railqa)]
EditableHome = Annotated[RailQA, Depends(_editable)]
