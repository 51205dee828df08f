"""Listening, and running the application until the operator stops it."""

import errno
import gc
import logging
import os
import socket
import ssl
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from railqa import InputError, RailQA, RailQAError
from ui.api.access import Policy

_log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"端口 {port} 已被占用。请用 --port 换一个，或先关掉占用它的程序。") from error
        raise InputError(
            f"无法在 {host} 的端口 {port} 上提供服务（{error}）。请检查 --host 和 --port。"
        ) from error
    # Otherwise a reply's body waits some 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def check_certificate(certificate: Path, key: Path | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"无法使用证书 {certificate}（{error.strerror}）。证书和私钥应是配对的 PEM 文件，私钥不能有密码。"
        ) from error


class _Server(uvicorn.Server):
    on_ready: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.on_ready()


def run(
    railqa: RailQA,
    policy: Policy,
    listener: socket.socket,
    certificate: Path | None,
    key: Path | None,
    on_ready: Callable[[], None],
) -> None:
    def ready() -> None:
        on_ready()
        railqa.follow()
        Thread(target=_look_after, args=(railqa,), daemon=True).start()

    # A question gives up the interpreter's lock often, and waits this long each time if a thread is busy.
    sys.setswitchinterval(0.0005)
    with TemporaryDirectory(prefix="railqa-uploads-", ignore_cleanup_errors=True) as uploads:
        os.environ.update(GRADIO_TEMP_DIR=uploads, GRADIO_ANALYTICS_ENABLED="False")
        from ui.web.app import create_app

        config = uvicorn.Config(
            create_app(railqa, policy),
            log_level="warning",
            ws="none",
            # Unlike httptools, it limits the size of the headers.
            http="h11",
            # The gate must see the real peer, not the one that a header claims, unless it is our proxy.
            proxy_headers=bool(railqa.settings.proxies),
            forwarded_allow_ips=railqa.settings.proxies,
            timeout_graceful_shutdown=3,
            ssl_certfile=certificate,
            ssl_keyfile=key,
        )
        # Full collections would walk all of Gradio's objects, and every request would wait.
        gc.freeze()
        server = _Server(config)
        server.on_ready = ready
        server.run([listener])


def _look_after(railqa: RailQA) -> None:
    """Loads the index and the speech models before anyone waits for them, then keeps the log's retention."""
    try:
        railqa.examples()
        railqa.voice.warm_up()
    except (RailQAError, ImportError) as error:
        _log.warning("%s", error)
    while True:
        railqa.log.forget_old()
        time.sleep(60)
