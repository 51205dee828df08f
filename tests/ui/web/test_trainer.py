import re

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.ui.web.transfers import download, upload
from train.job import can_train


def test_a_set_is_uploaded_run_reported_and_compared(site, visit, tmp_path, awkward):
    book = Workbook()
    for row in [
        ("问题", "编号", "文件", "条款", "类型"),
        ("无砟轨道超高最大多少", "", "线路规则", "第三条", "数值"),
        ("有砟轨道曲线超高最大值不得大于多少", "fine", "", "", awkward),
    ]:
        book.active.append(row)
    book.save(tmp_path / "月考.xlsx")
    page = visit(f"{site.url}/trainer", width=1100)
    assert download(page, "下载模板").startswith("问题,编号")
    upload(page, "上传题集", tmp_path / "月考.xlsx")
    page.get_by_text("开始评测").click()
    expect(page.locator(".figures b").first).to_have_text("50.0%")
    expect(page.locator(".plot").first).to_contain_text(awkward)
    expect(page.locator(".plot").last).to_contain_text("线路规则50.0%（1/2）")
    miss = page.locator(".miss", has_text="有砟轨道曲线超高最大值不得大于多少")
    expect(miss).to_contain_text(re.compile("应答.*第4条.*排第一的.*第2条.*原因.*字面检索排第", re.DOTALL))
    assert "没答对的" in download(page, "下载报告")
    assert "错,有砟轨道曲线超高最大值不得大于多少" in download(page, "下载明细")

    site.railqa.knowledge.remove(["slab"])
    page.get_by_text("‹ 题集和记录").click()
    page.get_by_text("开始评测").click()
    expect(page.get_by_text("有 1 题的知识点已废止")).to_be_visible()
    site.railqa.knowledge.undo()
    page.reload()
    for number in (1, 2):
        page.get_by_label(f"勾选第 {number} 次评测").check()
    page.get_by_text("对比勾选的两次").click()
    expect(page.locator("table.grid tr")).to_have_count(2)
    expect(page.locator("table.grid td b")).to_have_text(["错", "错"])


def test_linking_a_queued_question_fixes_it_at_once(site, visit):
    for question in ("食堂几点开饭", "红烧肉怎么做", "红烧肉怎么做？"):
        assert site.http.post("/api/ask", json={"question": question}).json()["status"] == "not_covered"
    page = visit(f"{site.url}/trainer/")
    page.get_by_role("tab", name="待处理").click()
    expect(page.locator("#queue .times")).to_have_text(["2 次", "1 次"])
    page.locator("#queue").get_by_text("关联").first.click()
    expect(page.locator("#candidates article").first).to_be_visible()
    page.get_by_placeholder("下面没有").fill("罚款")
    page.keyboard.press("Enter")
    expect(page.locator("#candidates article")).to_have_count(1)
    page.get_by_text("就是这条").click()
    expect(page.locator("#queue .times")).to_have_text(["1 次"])
    assert site.railqa.ask("红烧肉怎么做").point.id == "fine"
    page.get_by_text("忽略").click()
    expect(page.get_by_text("没有待处理的问题")).to_be_visible()
    page.get_by_role("tab", name="提问记录").click()
    expect(page.locator("#log .item")).to_have_count(3)


@pytest.mark.skipif(not can_train(), reason="PaddlePaddle is not installed")
def test_training_is_cancelled_watched_and_rolled_back(site, visit):
    page = visit(f"{site.url}/trainer/", width=1100)
    page.get_by_role("tab", name="训练").click()
    page.get_by_text("开始训练").click()
    page.get_by_text("取消训练").click()
    expect(page.get_by_text("训练已取消")).to_be_visible(timeout=60_000)
    assert site.railqa.training.models() == []

    page.get_by_text("开始训练").click()
    expect(page.locator("#training progress")).to_be_visible()
    assert site.http.post("/api/ask", json={"question": "标准轨距"}).json()["status"] == "answered"
    expect(page.get_by_text("训练完成，已启用新模型")).to_be_visible(timeout=300_000)
    expect(page.locator("#curves").locator("svg.marks, canvas")).to_have_count(2)
    assert len(site.railqa.jobs.latest("train").events) == len(site.railqa.training.active().info["losses"])

    models = site.railqa.store.models
    models.add(models.data(1), models.active().info)
    page.reload()
    page.get_by_role("tab", name="训练").click()
    page.get_by_role("button", name="换用").click()
    expect(page.locator("#training")).to_contain_text("#1")
    assert models.active().id == 1
