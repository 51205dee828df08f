from contextlib import suppress

import pytest
from playwright.sync_api import expect

from railqa import Point


@pytest.fixture
def chat(site, visit):
    def open_chat():
        page = visit(site.url)
        expect(page.locator(".welcome .choice").first).to_be_visible()
        return page

    return open_chat


def ask(page, question):
    count = page.locator(".reply").count()
    page.get_by_label("问题").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_count(count + 1)
    return page.locator(".reply").last


def test_an_answer_with_its_source_neighbours_references_and_rating(site, chat):
    page = chat()
    page.locator(".welcome .choice").first.click()
    expect(page.locator(".reply")).to_have_attribute("data-status", "answered")

    reply = ask(page, "铁路的标准轨距是多少")
    expect(reply.locator(".answer")).to_contain_text("1435mm")
    expect(reply.locator(".answer strong")).to_have_text("1435mm")
    expect(reply.locator("mark")).to_contain_text("1435mm")
    expect(reply.locator(".source")).to_contain_text("《线路规则》（2024年版）第1条")
    expect(page.get_by_label("问题")).to_have_value("")
    reply.get_by_text("答错了").click()
    expect(page.locator("#notice")).to_contain_text("已记下")
    assert [(asked.question, asked.correct) for asked in site.railqa.log.queue()] == [
        ("铁路的标准轨距是多少", False)
    ]
    reply.get_by_text("下一条").click()
    expect(page.locator(".opened")).to_contain_text("150mm")

    ask(page, "罚款").get_by_text("引用：第1条").click()
    expect(page.locator(".opened").nth(1)).to_contain_text("1435mm")
    expect(ask(page, "乙型扣件的扭矩是多少").locator(".answer td")).to_have_text(["乙型", "250"])
    expect(ask(page, "扣件扭矩").locator(".clause tbody tr").last.locator("td")).to_have_text(["乙型", "250"])

    refusal = ask(page, "红烧肉怎么做好吃")
    expect(refusal).to_contain_text("资料里没有")
    expect(refusal.locator(".source")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_label("问题").fill("轨" * 1001)
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("最多 1000 个")
    expect(page.get_by_label("问题")).to_have_value("轨" * 1001)


def test_a_failure_is_told_in_chinese_and_loses_nothing(chat):
    page = chat()
    ask(page, "标准轨距")
    page.get_by_label("问题").fill("扣件扭矩")

    def enter_until(shown):
        """Enter is ignored until the last question has settled."""
        for _ in range(20):
            page.keyboard.press("Enter")
            with suppress(AssertionError):
                return expect(shown).to_be_visible(timeout=2000)
        pytest.fail(f"never shown: {shown}")

    for failure, message in (
        (lambda route: route.abort(), "连不上服务器"),
        (lambda route: route.fulfill(status=503, json={"message": "人太多"}), "人太多"),
        (lambda route: route.fulfill(status=401), "登录已失效"),
    ):
        page.route("**/predict*", failure)
        enter_until(page.locator("#notice", has_text=message))
    page.unroute("**/predict*")
    enter_until(page.locator(".asked", has_text="扣件扭矩"))
    expect(page.locator(".asked")).to_have_text(["标准轨距", "扣件扭矩"])


def test_a_long_list_of_documents_is_narrowed_by_name(serving, visit):
    with serving([Point("", "条文。", f"细则{number}") for number in range(13)]) as site:
        page = visit(site.url)
        page.get_by_role("tab", name="查阅").click()
        page.get_by_label("按文件名称筛选").fill("则12")
        expect(page.locator("#browsing .choice:visible")).to_contain_text(["细则12"])
        expect(page.locator("#browsing .choice:visible")).to_have_count(1)
        page.close()


def test_a_choice_settles_the_question_of_its_own_tab_only(chat):
    page, other = chat(), chat()
    choices = ask(page, "曲线超高最大值是多少").locator(".choice")
    expect(choices).to_have_count(2)
    expect(ask(other, "第二个")).to_have_attribute("data-status", "not_covered")
    choices.filter(has_text="无砟").click()
    expect(page.locator(".reply").nth(1).locator(".answer")).to_contain_text("175mm")
    expect(page.locator(".reply").first.locator(".choice").first).to_be_disabled()


def test_rejecting_every_choice_queues_the_question_itself(site, chat):
    page = chat()
    ask(page, "曲线超高最大值多大").get_by_text("都不是").click()
    expect(page.locator(".reply").nth(1)).to_have_attribute("data-status", "not_covered")
    (latest,) = site.railqa.log.recent(limit=1)
    assert (latest.question, latest.status) == ("曲线超高最大值多大", "not_covered")


def test_text_is_shown_as_typed_in_the_chat_and_the_contents(chat, awkward):
    page = chat()
    reply = ask(page, awkward)
    expect(page.locator(".asked")).to_have_text(awkward)
    expect(reply.locator(".clause")).to_have_text(f"原样显示：{awkward}")

    page.get_by_role("tab", name="查阅").click()
    page.locator("#browsing .choice").last.click()
    page.locator(".contents button").click()
    expect(page.locator("#browsing .clause")).to_have_text(f"原样显示：{awkward}")
    page.get_by_text("‹ 目录").click()
    expect(page.locator(".contents .heading")).to_have_text(awkward)
    page.get_by_role("tab", name="问答").click()
    expect(reply).to_be_visible()


def test_practice_blanks_a_value_and_then_shows_the_source(chat):
    page = chat()
    page.get_by_role("tab", name="练习").click()
    page.locator("#practice .choice", has_text="扣件细则").click()
    for right in (True, False):
        expect(page.locator(".exercise mark")).to_contain_text("？")
        value = "250" if "160" in page.locator(".exercise").inner_text() else "160"
        page.get_by_label("答案").fill(value if right else "7")
        page.keyboard.press("Enter")
        expect(page.locator("#practice .answer")).to_have_text("答对了" if right else f"不是 7，应是 {value}")
        expect(page.locator("#practice .source")).to_contain_text("《扣件细则》第1条")
        expect(page.locator("#practice")).to_contain_text(f"已做 {2 - right} 题，答对 1 题")
        page.get_by_text("下一题").click()


def test_the_sample_is_marked_and_cannot_be_changed(serving, visit):
    with serving(is_sample=True) as site:
        page = visit(site.url)
        expect(page.locator(".banner")).to_contain_text("不是正式规章")
        page.get_by_role("link", name="维护").click()
        expect(page.get_by_text("请去掉 --sample")).to_be_visible()
        assert site.http.post("/api/points", json={"text": "自己的条文。"}).status_code == 403
        assert site.http.post("/api/import", files={"files": ("a.csv", "text\n条文。")}).status_code == 403
        assert site.http.delete("/api/points/gauge").status_code == 403
        page.close()


def test_signing_in_and_out(serving, visit):
    with serving(host="0.0.0.0") as site:
        site.railqa.accounts.add("老王", "long enough", "staff")
        page = visit(site.url)
        for password in ("wrong guess", "long enough"):
            page.get_by_label("账号").fill("老王")
            page.get_by_label("密码").fill(password)
            page.get_by_role("button", name="登录").click()
            expect(
                page.get_by_text("账号或密码不对" if "wrong" in password else "想查哪条规定")
            ).to_be_visible()
        expect(ask(page, "标准轨距")).to_contain_text("1435mm")
        expect(page.get_by_role("link", name="维护")).to_have_count(0)
        cookie = {"Cookie": f"railqa={page.context.cookies()[0]['value']}"}
        assert site.http.get("/api/documents", headers=cookie).status_code == 200
        page.get_by_text("退出").click()
        expect(page.get_by_label("密码")).to_be_visible()
        assert site.http.get("/api/documents", headers=cookie).status_code == 401
