import re
from dataclasses import replace
from itertools import count

import pytest
from docx import Document
from openpyxl import load_workbook
from playwright.sync_api import expect

from entities.presets import SAMPLE
from entities.spans import Sentence, Span
from entities.tagger import Tagger
from railqa.accounts import Role
from tests.ui.web.transfers import download, save, upload
from train.job import can_train

# Where each edge of some characters is on the screen, found without the editor's own arithmetic.
EDGES = """(element, wanted) => {
  scrollTo(0, 0);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), boxes = [];
  while (walker.nextNode())
    for (let at = 0; at < walker.currentNode.length; at++) {
      const range = new Range();
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      boxes.push(range.getBoundingClientRect());
    }
  const at = element.textContent.indexOf(wanted), [first, last] = [boxes[at], boxes[at + wanted.length - 1]];
  return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
}"""
_numbers = count()


@pytest.fixture
def bench(site):
    return site.railqa.workbench


@pytest.fixture
def corpus(bench):
    return bench.corpora.create(f"桥检{next(_numbers)}", ["构件", "病害"]).id


@pytest.fixture
def open_corpus(site, visit, corpus):
    return lambda: visit(f"{site.url}/entities/?corpus={corpus}", width=1000)


def text_of(page):
    return page.locator("[data-part=text]")


def drag(page, wanted, backwards=False):
    expect(text_of(page)).to_contain_text(wanted)
    start, end = text_of(page).evaluate(EDGES, wanted)[:: -1 if backwards else 1]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def expect_labels(page, *labels, part="text"):
    marks = page.locator(f"[data-part={part}] mark")
    expect(marks).to_have_text([text for text, _ in labels])
    for place, (_, type_) in enumerate(labels):
        expect(marks.nth(place)).to_have_attribute("data-type", type_)
    expect(page.locator("[data-part=saving][aria-busy=true]")).to_have_count(0)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_labels_are_made_by_mouse_and_keys_and_undone_after_a_reload(bench, corpus, open_corpus):
    text = "😀𠮷墩  <b>支座</b> 锈蚀&lt开裂"
    bench.add_text(corpus, f"{text}\n栏杆锈蚀")
    page = open_corpus()
    drag(page, "𠮷墩 ")
    expect_labels(page, ("𠮷墩", "构件"))
    drag(page, "锈蚀", backwards=True)
    page.keyboard.press("2")
    expect_labels(page, ("𠮷墩", "构件"), ("锈蚀", "病害"))
    drag(page, "支座")
    page.get_by_role("button", name="1 构件").click()
    expect_labels(page, ("𠮷墩", "构件"), ("支座", "构件"), ("锈蚀", "病害"))
    drag(page, "锈蚀&lt开裂")
    expect_labels(page, ("𠮷墩", "构件"), ("支座", "构件"), ("锈蚀&lt开裂", "病害"))
    text_of(page).get_by_text("支座").click()
    page.keyboard.press("Delete")
    expect_labels(page, ("𠮷墩", "构件"), ("锈蚀&lt开裂", "病害"))
    text_of(page).get_by_text("𠮷墩").click(button="right")
    expect_labels(page, ("锈蚀&lt开裂", "病害"))
    assert bench.sentences.find(corpus).items[0].labels == ((15, 22, 1),)

    page.reload()
    expect_labels(page, ("锈蚀&lt开裂", "病害"))
    for _ in range(3):
        page.keyboard.press("Control+z")
    expect_labels(page, ("𠮷墩", "构件"), ("支座", "构件"), ("锈蚀", "病害"))
    assert text_of(page).text_content() == text
    page.keyboard.press("Enter")
    expect(text_of(page)).to_have_text("栏杆锈蚀")
    spans = (Span(1, 3, "构件"), Span(8, 10, "构件"), Span(15, 17, "病害"))
    assert bench.confirmed(corpus) == [Sentence(text, spans)]

    expect_labels(page, ("锈蚀", "病害"))
    for key in ("ArrowLeft", "1"):
        page.keyboard.press(key)
    expect_labels(page, ("锈蚀", "病害"), part="before")
    expect_labels(page, ("锈蚀", "构件"), part="after")
    expect(page.locator("[data-part=changes]")).to_have_text("改类型 1 处")
    page.get_by_text("恢复预标注").click()
    expect(page.get_by_text("校正前")).to_be_hidden()
    assert not bench.sentences.find(corpus).items[0].edited


def test_sentences_are_skipped_deleted_searched_and_reopened(bench, corpus, open_corpus):
    bench.add_text(corpus, "。".join(f"{number}号墩开裂" for number in range(13)))
    page = open_corpus()
    for number, action in enumerate(("确认，下一句", "跳过 S", "删除这句")):
        expect(text_of(page)).to_have_text(f"{number}号墩开裂。")
        page.get_by_role("button", name=action).click()
    expect(page.locator("[data-state]")).to_have_text(["待标注 10", "已跳过 1", "已确认 1", "已删除 1"])
    expect(page.locator("#corpus-status")).to_contain_text("再确认 49 句后自动训练")
    page.keyboard.press("Control+z")
    expect(text_of(page)).to_have_text("2号墩开裂。")
    page.get_by_text("下一页").click()
    page.get_by_role("button", name="12号墩").click()
    expect(text_of(page)).to_have_text("12号墩开裂")
    page.get_by_label("查找句子").press_sequentially("11")
    expect(page.locator(".rows button")).to_have_text(["11号墩开裂。"])
    page.get_by_label("查找句子").clear()
    page.get_by_role("button", name="已确认").click()
    drag(page, "0号墩")
    expect_labels(page, ("0号墩", "构件"))
    assert bench.confirmed(corpus)[0].spans == (Span(0, 3, "构件"),)
    # A touch screen selects without the mouse.
    text_of(page).evaluate("text => getSelection().setBaseAndExtent(text.lastChild, 0, text.lastChild, 2)")
    page.get_by_role("button", name="2 病害").click()
    expect_labels(page, ("0号墩", "构件"), ("开裂", "病害"))
    page.get_by_text("退回待标注").click()
    expect(page.get_by_text("这里没有句子")).to_be_visible()
    assert bench.confirmed(corpus) == []
    page.get_by_role("button", name="已跳过").click()
    expect(text_of(page)).to_have_text("1号墩开裂。")
    page.get_by_label("按类型筛选").select_option("病害")
    expect(page.get_by_text("没有符合条件的句子")).to_be_visible()


def test_nothing_is_overwritten_or_lost_in_silence(bench, corpus, open_corpus):
    bench.add_text(corpus, "支座锈蚀。垫石开裂。")
    wang = open_corpus()
    drag(wang, "支座")
    expect_labels(wang, ("支座", "构件"))
    li = open_corpus()
    expect(text_of(li)).to_have_text("垫石开裂。")
    li.get_by_text("别人正在看").click()
    drag(li, "锈蚀")
    expect_labels(li, ("支座", "构件"), ("锈蚀", "构件"))

    for key in ("2", "Control+z"):
        wang.keyboard.press(key)
        wang.get_by_role("alert").get_by_text("别人刚改过这一句").click()
        expect_labels(wang, ("支座", "构件"), ("锈蚀", "构件"))
    wang.context.set_offline(True)
    wang.keyboard.press("Delete")
    expect(wang.get_by_role("alert")).to_contain_text("连不上服务器")
    expect(wang.locator("[data-part=saving]")).to_have_text("没有保存")
    expect_labels(wang, ("支座", "构件"), ("锈蚀", "构件"))
    assert bench.sentences.find(corpus).items[0].labels == ((0, 2, 0), (2, 4, 0))


def test_a_corpus_is_made_filled_exported_changed_and_removed(site, bench, visit, tmp_path):
    name, odd = "<i>${7*7}/{{7*7}}", "<img src=x onerror=alert(1)>"
    page = visit(f"{site.url}/trainer/", width=1000)
    page.get_by_role("link", name="实体").click()
    page.get_by_label("金矿地质").check()
    page.get_by_label("自己的类型").fill(f"矿种、{odd}")
    page.get_by_label("名称", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(name)
    expect(page.get_by_text("没有待标注的句子")).to_be_visible()

    tab(page, "导入导出")
    page.get_by_label("要标注的文本").fill("文峪矿区产金。文峪矿区产金。")
    page.get_by_text("添加文本").click()
    expect(page.locator("#added")).to_contain_text(re.compile("添加了 1 句.*另有 1 句是重复的"))
    report = Document()
    report.add_paragraph("Ⅰ号矿体较厚。Ⅱ号矿体较薄。")
    report.save(tmp_path / "报告.docx")
    upload(page, "打开文件", tmp_path / "报告.docx")
    expect(page.locator("#added")).to_contain_text("添加了 2 句")
    good = "文 B-矿区\n峪 I-矿区\n矿 I-矿区\n区 I-矿区\n\n"
    for content, said in [(f"{good}金\n", "语料.bio 第 6 行"), (good, "添加了 1 句，在“标注”的“已确认”里")]:
        (tmp_path / "语料.bio").write_text(content, "utf-8")
        upload(page, "导入标注", tmp_path / "语料.bio")
        expect(page.locator("#added")).to_contain_text(said)
    assert "区 E-矿区" in download(page, "BIOES")
    (tmp_path / "词表.csv").write_text("术语,类型\n较厚,矿体\n", "gbk")
    upload(page, "上传词表", tmp_path / "词表.csv")
    page.locator("#exchanging .item", has_text="1 个术语").get_by_text("清空").click()
    expect(page.get_by_text("清空")).to_be_hidden()

    tab(page, "设置")
    page.locator("form[data-code='0']").get_by_text("删除").click()
    expect(page.get_by_role("alert")).to_contain_text("还有 1 处标为“矿区”")
    page.get_by_label("矿区的名称").fill("矿田")
    page.keyboard.press("Enter")
    expect(page.get_by_label("矿田的名称")).to_be_visible()
    page.locator("form[data-code='0'] + form").get_by_text("删除").click()
    expect(page.get_by_label("矿床的名称")).to_have_count(0)
    page.get_by_label("新类型").fill("地层")
    page.keyboard.press("Enter")
    types = ["矿田", "矿段", "矿体", "矿种", odd, "地层"]
    for type_ in types:
        expect(page.get_by_label(f"{type_}的名称")).to_have_value(type_)
    expect(page.get_by_label("新类型")).to_be_empty()
    tab(page, "标注")
    expect(page.locator(".swatch")).to_have_text([f"{n}{type_}" for n, type_ in enumerate(types, 1)])
    expect_labels(page, ("文峪矿区", "矿田"))

    tab(page, "统计")
    expect(page.locator("#counting tr").nth(1)).to_contain_text("文峪矿区")
    page.get_by_text("加入问答词汇").click()
    expect(page.locator("#notice")).to_contain_text("新增了 1 个术语")
    assert site.railqa.extraction.terms() == {"文峪矿区": "矿田"}

    tab(page, "设置")
    page.get_by_text("永久删除").click()
    expect(page.get_by_role("alert")).to_contain_text("没有删除")
    page.get_by_label("要删除的语料库的名称").fill(name)
    page.get_by_text("永久删除").click()
    expect(page.get_by_text("新建语料库")).to_be_visible()
    assert name not in [corpus.name for corpus in bench.corpora.all()]


def test_only_a_maintainer_changes_the_vocabulary(site, bench, corpus):
    bench.add_text(corpus, "挡砟墙开裂")
    bench.save(corpus, bench.sentences.find(corpus).items[0].id, 0, "confirmed", [(0, 3, 0)])
    events = site.http.get("/entities/config").json()["dependencies"]
    share = next(event for event in events if event["backend_fn"] and event["targets"][0][1] == "teach")
    for role, is_added in [(Role.TRAINER, False), (Role.MAINTAINER, True)]:
        site.http.post(
            f"/entities/gradio_api/run/predict?corpus={corpus}",
            json={"fn_index": share["id"], "data": []},
            headers=site.token(role) | {"X-Forwarded-For": "127.0.0.1"},
        )
        assert ("挡砟墙" in site.railqa.extraction.terms()) == is_added


@pytest.mark.skipif(not can_train(), reason="PaddlePaddle is not installed")
def test_one_click_on_the_sample_trains_a_model_that_makes_a_table(site, bench, visit, tmp_path):
    bench.retraining.recipe = replace(bench.retraining.recipe, epochs=3)
    page = visit(f"{site.url}/entities/", width=1000)
    page.get_by_text("用示例开始").click()
    expect(text_of(page).locator("mark").first).to_be_visible()
    expect(page.locator("#corpus-status")).to_contain_text("关键词图模型，F1", timeout=300_000)
    expect(page.locator(".rows button").last).to_contain_text("把握")

    tab(page, "模型")
    expect(page.locator(".matrix tr")).to_have_count(10)
    assert len(Tagger.open(save(page, "下载模型", tmp_path).parent).types) == 8
    bench.retraining.recipe = replace(bench.retraining.recipe, epochs=10_000)
    page.get_by_text("现在训练").click()
    expect(page.get_by_text("现在训练")).to_be_disabled()

    tab(page, "提取")
    upload(page, "上传报告", SAMPLE / "report.txt")
    expect(page.locator("table.extracted")).to_contain_text("裂缝")
    page.get_by_role("button", name="取消").click()
    expect(page.locator("#corpus-status")).to_contain_text("上次训练：已取消", timeout=120_000)
    page.get_by_role("button", name="总计").click()
    expect(page.locator("table.extracted tr")).to_have_count(2)
    assert download(page, "记录 CSV").startswith("构件,") and download(page, "合计 CSV").startswith(
        "汇总方式"
    )
    assert load_workbook(save(page, "下载 Excel", tmp_path))["记录"].max_row > 5
    tab(page, "模型")
    expect(page.locator(".history .tag")).to_have_text(["已取消", "使用中"])
