"""How soon the server is ready, and how quickly the pages respond in Chromium.

python -m benchmarks.web [--keep DIR] [--shared DIR]
"""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.homes import add_home_options, open_homes
from benchmarks.measuring import percentile
from benchmarks.served import ask_in, chromium, serving

QUESTIONS, REPEATS = 40, 5
# Timed inside the page: from the last key or click to the frame after the HTML has changed.
_STOPWATCH = """selector => {
  const read = () => document.querySelector(selector)?.innerHTML, before = read();
  let start;
  for (const name of ["keydown", "click"]) addEventListener(name, event => start = event.timeStamp, true);
  window.elapsed = new Promise(resolve => new MutationObserver((_, observer) => {
    if (!start || !document.querySelector(selector)?.innerText.trim() || read() === before) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(document.body, {childList: true, subtree: true}));
}"""


def timed(page: Page, selector: str, act: Callable[[], object]) -> float:
    page.wait_for_timeout(300)
    page.evaluate(_STOPWATCH, selector)
    act()
    return page.evaluate(
        "Promise.race([elapsed, new Promise((_, fail) => setTimeout(fail, 120000, 'no reply'))])"
    )


def show(name: str, times: list[float]) -> None:
    print(f"  {name}: median {percentile(times, 50):.0f} ms, slowest {max(times):.0f} ms, n={len(times)}")


def answers(page: Page, url: str, questions: Path) -> None:
    with questions.open(encoding="utf-8-sig") as file:
        asked = [row["question"] for row in csv.DictReader(file)][:QUESTIONS]
    page.goto(url)
    page.locator(".welcome").wait_for()
    show("Enter to the answer", [timed(page, "#thread", lambda q=q: ask_in(page, q)) for q in asked])


def lists(page: Page, url: str) -> None:
    def search() -> None:
        page.get_by_placeholder("按词、条款号或编号查找").fill("违约金")
        page.keyboard.press("Enter")

    def tab(name: str) -> Callable[[], None]:
        return page.get_by_role("tab", name=name).click

    steps: dict[str, list[tuple[str, str, Callable[[], None]]]] = {
        "/": [
            ("all documents", "#browsing", tab("查阅")),
            ("a document's contents", "#browsing", page.locator("#browsing .choice").first.click),
            ("a clause", "#browsing", page.locator(".contents button").first.click),
        ],
        "/maintainer/": [
            ("all points", "#points", tab("知识点")),
            ("the next page of points", "#points", page.locator("#points").get_by_text("下一页").click),
            ("a search of the points", "#points", search),
            ("the history", "#history", tab("历史")),
            ("the details of the import", "#history", page.get_by_text("详情").first.click),
            ("the documents and backups", "#files", tab("备份")),
        ],
    }
    times: dict[str, list[float]] = {}
    for path, actions in list(steps.items()) * REPEATS:
        page.goto(url + path)
        page.get_by_role("link", name="维护").wait_for()
        for name, selector, act in actions:
            times.setdefault(name, []).append(timed(page, selector, act))
    for name, each in times.items():
        show(name, each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_home_options(parser)
    with open_homes(parser.parse_args()) as homes:
        for name, questions in (("railway", "field-dev.csv"), ("statutes", "dev.csv")):
            with serving(homes.trained(name)) as server, chromium() as browser:
                print(name)
                print(f"  from the command to the first answer: {server.ready_seconds:.1f} s")
                server.settle()
                page = browser.new_page(viewport={"width": 1000, "height": 800})
                page.set_default_timeout(120_000)
                answers(page, server.url, homes.data(name) / questions)
                if name == "statutes":
                    lists(page, server.url)


if __name__ == "__main__":
    main()
