"""A real `railqa serve` and a browser, for the benchmarks and the screenshots."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import httpx
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measuring import command


class Server(NamedTuple):
    url: str
    pid: int
    ready_seconds: float

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])

    def settle(self) -> None:
        """Waits for the speech models, which load in the background after the start."""
        used = -1.0
        while self.cpu_seconds() - used > 0.3:
            used = self.cpu_seconds()
            time.sleep(3)


@contextmanager
def serving(home: Path, *options: str, **settings: str) -> Iterator[Server]:
    """Ready means that it has answered a question, not only that it listens."""
    start = time.perf_counter()
    serve = command(home, "serve", "--port", "0", *options)
    with subprocess.Popen(
        serve, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | settings
    ) as process:
        try:
            lines = process.stderr or iter(())
            url = next((found[0] for line in lines if (found := re.search(r"http://[\d.:]+", line))), None)
            if url is None:
                sys.exit(f"failed: {' '.join(serve)}")
            Thread(target=sys.stderr.writelines, args=(lines,), daemon=True).start()
            httpx.post(f"{url}/api/ask", json={"question": "标准轨距"}, timeout=600, trust_env=False)
            yield Server(url, process.pid, time.perf_counter() - start)
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        yield browser


def ask_in(page: Page, question: str) -> None:
    page.get_by_label("问题").fill(question)
    page.keyboard.press("Enter")
