import shutil
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from railqa import Point, RailQA, Settings
from ui.api.access import Policy
from ui.web.app import create_app
from ui.web.server import listen

AWKWARD = "<img src=x onerror=alert(1)> **粗** $x$ 3~5mm, 6~8mm {{7*7}} ${7*7} @children"
POINTS = [
    Point(
        "gauge",
        "我国铁路的标准轨距为1435mm。",
        "线路规则",
        "轨道",
        "第1条",
        "标准轨距",
        ("铁路的标准轨距是多少",),
        "2024年版",
    ),
    Point("ballast", "有砟轨道曲线超高最大值不得大于150mm。", "线路规则", "轨道", "第2条"),
    Point("slab", "无砟轨道曲线超高最大值不得大于175mm。", "线路规则", "轨道", "第3条"),
    Point("fine", "违反本规则第1条规定的，处五万元罚款。", "线路规则", "罚则", "第4条", "罚款"),
    Point(
        "torque",
        "扣件扭矩见下表。\n| 型号 | 扭矩(N·m) |\n| 甲型 | 160 |\n| 乙型 | 250 |",
        "扣件细则",
        "",
        "第1条",
        "扣件扭矩",
    ),
    Point("awkward", f"原样显示：{AWKWARD}", AWKWARD, AWKWARD, "第1条", AWKWARD),
]
expect.set_options(timeout=20_000)


@dataclass
class Site:
    railqa: RailQA
    app: object
    url: str
    http: httpx.Client

    def token(self, role):
        """Headers that act for a new account of a role."""
        name = f"{role}{len(self.railqa.accounts.all())}"
        self.railqa.accounts.add(name, "long enough", role)
        return {"Authorization": f"Bearer {self.railqa.accounts.add_token(name)}"}


@pytest.fixture(scope="session")
def awkward():
    """Text that HTML, Markdown, TeX or a template would change."""
    return AWKWARD


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serve(points=POINTS, settings=None, is_sample=False, **policy):
        """A real server on loopback. `host` only tells the policy what to assume is listened on."""
        settings = Settings(
            **{"teacher": "none", "voice": "system", "whisper_model": "openai/whisper-tiny"}
            | (settings or {})
        )
        with (
            RailQA.open(tmp_path_factory.mktemp("home"), settings) as railqa,
            listen("127.0.0.1", 0) as listener,
        ):
            railqa.is_sample = is_sample
            for point in points:
                railqa.knowledge.add(point)
            railqa.points()
            app = create_app(railqa, Policy(railqa.accounts, **policy))
            server = uvicorn.Server(uvicorn.Config(app, log_level="error", proxy_headers=False, ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread.start()
            try:
                with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                    http.get("/health")
                    yield Site(railqa, app, url, http)
            finally:
                server.should_exit = True
                thread.join()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield serve


@pytest.fixture(scope="module")
def site(serving):
    with serving() as served:
        yield served


@pytest.fixture(scope="module")
def launch():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="module")
def chromium(launch):
    with launch() as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """Opens a page. Any request off this server, script error or alert fails the test."""
    faults = []

    def is_outside(url):
        return urlsplit(url).hostname not in ("127.0.0.1", "depot.test")

    def block(route):
        faults.append(route.request.url)
        route.abort()

    def answer(dialog):
        if dialog.type != "confirm":
            faults.append(dialog.message)
        dialog.accept()

    with ExitStack() as stack:

        def open_page(url, browser=chromium, script="", width=390):
            context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 800}))
            context.route(is_outside, block)
            page = context.new_page()
            page.on("dialog", answer)
            page.on("pageerror", lambda error: faults.append(str(error)))
            # A request that the content policy stops never reaches the route.
            page.on(
                "console", lambda note: "Content Security Policy" in note.text and faults.append(note.text)
            )
            if script:
                page.add_init_script(script)
            page.goto(url)
            return page

        yield open_page
    assert faults == []
