"""Remakes docs/images from the bundled sample and synthetic bars.

python -m benchmarks.screenshots [--keep DIR]
"""

import argparse
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, expect

from benchmarks.served import ask_in, chromium, serving
from railqa import RailQA
from railqa.facade import SAMPLE

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PHONE, DESKTOP = (390, 760), (1000, 720)
_GAP = 24
_NEW_EDITION = """文件,条款,标题,内容
示例：线路常识,第1条,标准轨距,我国铁路的标准轨距为1435mm，在钢轨踏面下16mm处测量。
示例：线路常识,第99条,轨缝,普通线路的钢轨接头处应预留轨缝。
示例：线路常识,第100条,防爬设备,
"""


def visit(browser: Browser, url: str, size: tuple[int, int]) -> Page:
    page = browser.new_page(viewport={"width": size[0], "height": size[1]}, locale="zh-CN")
    page.set_default_timeout(120_000)
    page.goto(url)
    return page


def shot(page: Page, once_shown: str) -> Image.Image:
    expect(page.locator(once_shown).last).to_be_visible(timeout=120_000)
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)
    return Image.open(io.BytesIO(page.screenshot()))


def save(name: str, *shots: Image.Image) -> None:
    """Side by side, in few colours, which keeps the file small."""
    width, height = shots[0].size
    sheet = Image.new("RGB", ((width + _GAP) * len(shots) + _GAP, height + 2 * _GAP), "#dbe2ee")
    for place, image in enumerate(shots):
        sheet.paste(image, (_GAP + place * (width + _GAP), _GAP))
    small = sheet.quantize(256, kmeans=1, dither=Image.Dither.NONE)
    small.save(IMAGES / f"{name}.png", optimize=True)


def staff(browser: Browser, url: str) -> None:
    page, chats = visit(browser, url, PHONE), []
    for question in (None, "接触网断线了要离多远", "60kg/m钢轨的高度是多少"):
        page.reload()
        expect(page.locator(".welcome")).to_be_visible(timeout=120_000)
        if question:
            ask_in(page, question)
        chats.append(shot(page, ".reply" if question else ".welcome"))
    save("chat", *chats)
    page.reload()
    ask_in(page, "信号机显示什么颜色")
    shots = [shot(page, ".reply")]
    for tab, view, shown in (("查阅", "#browsing", ".contents"), ("练习", "#practice", ".exercise")):
        page.get_by_role("tab", name=tab).click()
        page.locator(f"{view} .choice").first.click()
        shots.append(shot(page, shown))
    save("staff", *shots)


def trainer(browser: Browser, url: str) -> None:
    page = visit(browser, f"{url}/trainer/", DESKTOP)
    page.get_by_text("用示例题集").click()
    page.get_by_text("开始评测").first.click()
    save("testing", shot(page, ".figures"))
    page.get_by_role("tab", name="训练").click()
    save("training", shot(page, "#curves :is(svg.marks, canvas)"))
    for question in ("食堂几点开饭", "年假有几天", "年假有几天"):
        page.request.post(f"{url}/api/ask", data={"question": question})
    page.get_by_role("tab", name="待处理").click()
    page.set_viewport_size({"width": DESKTOP[0], "height": 420})
    save("queue", shot(page, "#queue .times"))


def workbench(browser: Browser, url: str) -> None:
    page = visit(browser, f"{url}/entities/", (DESKTOP[0], 860))
    page.get_by_text("用示例开始").click()
    # The first sentence begins with a member that the terms do not know.
    text = page.locator("[data-part=text]:has(mark)")
    text.evaluate("text => getSelection().selectAllChildren(text) || getSelection().extend(text, 1)")
    page.keyboard.press("1")
    save("workbench", shot(page, "[data-part=after]"))


def corrosion(browser: Browser, url: str) -> None:
    page = visit(browser, f"{url}/corrosion/", (DESKTOP[0], 900))
    page.get_by_text("试一根合成钢筋").click()
    save("corrosion", shot(page, ".grade img"))


def maintainer(browser: Browser, url: str) -> None:
    page = visit(browser, f"{url}/maintainer/", DESKTOP)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="选择文件").click()
    chooser.value.set_files({"name": "线路常识.csv", "mimeType": "text/csv", "buffer": _NEW_EDITION.encode()})
    save("importing", shot(page, "[data-action=accept]"))
    page.get_by_role("tab", name="知识点").click()
    save("points", shot(page, "#points .card"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the home, and so its trained sample, in this folder")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, chromium() as browser:
        home = options.keep or Path(scratch)
        with serving(home, "--sample") as server:
            staff(browser, server.url)
            trainer(browser, server.url)
        # The sample itself cannot be changed, so the maintainer gets a copy.
        with RailQA.open(home) as railqa:
            railqa.knowledge.import_files([SAMPLE / "knowledge.csv"])
            if not railqa.grading.report():
                railqa.grading.train_on_synthetic()
        with serving(home) as server:
            maintainer(browser, server.url)
            workbench(browser, server.url)
            corrosion(browser, server.url)


if __name__ == "__main__":
    main()
