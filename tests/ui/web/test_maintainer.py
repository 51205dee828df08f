import pytest
from playwright.sync_api import expect

from railqa import RailQA


@pytest.fixture
def tab(site, visit):
    def open_tab(name):
        page = visit(f"{site.url}/maintainer/", width=1100)
        page.get_by_role("tab", name=name).click()
        return page

    return open_tab


def choose(page, path, text):
    path.write_text(text, "gbk")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="选择文件").click()
    chooser.value.set_files(path)


def test_an_empty_home_leads_to_previewing_and_importing_two_editions(serving, visit, tmp_path):
    with serving(points=[]) as site:
        page = visit(site.url, width=1100)
        page.get_by_text("去导入文件").click()
        with page.expect_download() as started:
            page.get_by_text("下载模板").click()
        assert started.value.suggested_filename == "知识点模板.csv"
        page.get_by_text("文件名称、版本和训练").click()
        page.get_by_label("导入后需要时自动训练").uncheck()

        page.route("**/upload*", lambda route: route.abort(), times=1)
        choose(page, tmp_path / "断.csv", "内容\n条文。\n")
        expect(page.locator("#notice")).to_contain_text("连不上服务器")
        choose(page, tmp_path / "坏.csv", "甲,乙\n1,2\n")
        expect(page.locator("#importing .alert")).to_contain_text("坏.csv")
        choose(
            page,
            tmp_path / "旧.csv",
            "文件,条款,内容\n规则,第1条,超高不得大于175mm。\n规则,第2条,夜间作业应有照明。\n规则,第3条,\n",
        )
        expect(page.locator("#importing")).to_contain_text("新增 2 条，修改 0 条，未变 0 条，拒收 1 条")
        assert site.railqa.points() == []
        page.get_by_text("确认导入").click()
        expect(page.locator("#importing")).to_contain_text("已导入：新增 2 条")

        choose(page, tmp_path / "新.csv", "文件,条款,内容\n规则,第1条,超高不得大于170mm。\n")
        expect(page.locator("#importing")).to_contain_text("175→170")
        page.get_by_placeholder("2025年版").fill("2026年版")
        page.get_by_text("确认导入").click()
        expect(page.locator("#notice")).to_contain_text("请再确认一次")
        expect(page.locator("#importing")).to_contain_text("废止 1 条")
        assert len(site.railqa.points()) == 2
        page.get_by_text("确认导入").click()
        expect(page.locator("#importing")).to_contain_text("已导入")
        assert [(point.text, point.edition) for point in site.railqa.points()] == [
            ("超高不得大于170mm。", "2026年版")
        ]
        page.close()


def test_two_people_editing_one_point_do_not_overwrite_each_other(site, tab):
    pages = tab("知识点"), tab("知识点")
    for page, value in zip(pages, ("140", "130"), strict=True):
        page.locator("#points [data-action=open][data-id=ballast]").click()
        expect(page.get_by_label("内容")).to_have_value("有砟轨道曲线超高最大值不得大于150mm。")
        page.get_by_label("内容").fill(f"超高不得大于{value}mm。")
    for page, notice in zip(pages, ("已保存", "刚被别人修改过"), strict=True):
        page.get_by_role("button", name="保存").click()
        expect(page.locator("#notice")).to_contain_text(notice)
    expect(page.locator(".conflict")).to_contain_text("140mm")
    expect(page.get_by_label("内容")).to_have_value("超高不得大于130mm。")
    assert site.railqa.knowledge.get("ballast").text == "超高不得大于140mm。"
    page.get_by_text("载入最新内容").click()
    expect(page.get_by_label("内容")).to_have_value("超高不得大于140mm。")


def test_a_point_is_added_found_withdrawn_and_brought_back(site, tab, awkward):
    page = tab("知识点")
    page.get_by_text("新增知识点").click()
    page.get_by_label("标题").fill(f"道钉{awkward}")
    page.get_by_label("内容").fill("道钉浮起不得超过2mm。")
    page.get_by_role("button", name="保存").click()
    page.get_by_placeholder("按词、条款号或编号查找").fill("道钉")
    page.keyboard.press("Enter")
    expect(page.locator("#points .item b")).to_have_text([f"道钉{awkward}"])
    page.locator("#points").get_by_text("废止").click()
    expect(page.locator("#points")).to_contain_text("共 0 条")

    page.get_by_role("tab", name="历史").click()
    page.get_by_text("详情").first.click()
    expect(page.locator("#history .line")).to_contain_text("道钉浮起不得超过2mm。")
    page.get_by_text("‹ 全部改动").click()
    page.get_by_role("button", name="撤销").first.click()
    expect(page.locator("#history .tag")).to_have_text("已撤销")
    assert site.railqa.knowledge.search("道钉").total == 1


def test_the_glossary_accounts_export_and_backup(site, tab, tmp_path):
    page = tab("口语")
    page.get_by_role("textbox", name="口语").fill("道心|道芯")
    page.get_by_label("规范用语").fill("线路中心")
    page.get_by_role("button", name="添加", exact=True).click()
    page.locator("#glossary [data-spoken=道芯]").click()
    expect(page.locator("#glossary .item div")).to_have_text(["道心 → 线路中心"])

    page.get_by_role("tab", name="账号").click()
    page.get_by_role("textbox", name="账号").fill("小李")
    page.get_by_label("密码").fill("long enough")
    page.get_by_label("培训员").check()
    page.get_by_text("添加账号").click()
    page.get_by_text("生成令牌").click()
    secret = page.locator(".secret").inner_text()
    assert site.railqa.accounts.holder(secret).role == "trainer"
    page.get_by_text("吊销").click()
    expect(page.get_by_text("吊销")).to_have_count(0)
    assert site.railqa.accounts.holder(secret) is None

    page.get_by_role("tab", name="备份").click()
    with page.expect_download() as started:
        page.get_by_text("导出全部知识点").click()
    assert "1435mm" in started.value.path().read_text("utf-8")
    page.get_by_text("立即备份").click()
    expect(page.locator("#files .line")).to_contain_text(".zip")
    site.railqa.knowledge.restore(site.railqa.knowledge.backups()[0], tmp_path / "restored")
    with RailQA.open(tmp_path / "restored") as restored:
        assert restored.knowledge.glossary() == [("道心", "线路中心")]
