import threading
from dataclasses import replace

import pytest

from knowledge_base import schema
from railqa import InputError, Point, RailQA, Settings
from railqa.accounts import Account, Role
from railqa.held_out import wording
from railqa.jobs import Jobs


@pytest.fixture
def home(tmp_path):
    with RailQA.open(tmp_path / "home", Settings(teacher="none")) as railqa:
        railqa.knowledge.add(
            Point("gauge", "标准轨距为1435mm。", "线路规则", clause="第1条", questions=("轨道多宽",))
        )
        railqa.knowledge.add(Point("light", "夜间作业应有照明。", "线路规则", clause="第2条"))
        railqa.knowledge.add(
            Point("fine", "违反《线路规则》第一条至第二条、第九条的，罚款。", "罚则", clause="第1条")
        )
        yield railqa


@pytest.fixture
def questions(tmp_path):
    def write(*rows):
        path = tmp_path / "月考.csv"
        path.write_text("\n".join(["question,ids", *rows]), "utf-8")
        return path

    return write


def test_passwords_and_tokens_are_not_stored_and_end_with_their_account(home):
    accounts = home.accounts
    accounts.add("Wang", "long enough", Role.TRAINER)
    assert accounts.sign_in("wang", "wrong guess") is accounts.sign_in("nobody", "long enough") is None
    browser, program = accounts.sign_in(" ＷＡＮＧ", "long enough"), accounts.add_token("wang")
    assert accounts.holder(browser) == accounts.holder(program) == Account("wang", Role.TRAINER)
    stored = b"".join(file.read_bytes() for file in home.store.home.glob("railqa.db*"))
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in ("long enough", browser, program))
    with pytest.raises(InputError, match="已经有"):
        accounts.add("wang", "long enough", Role.MAINTAINER)

    accounts.set_password("wang", "another one")
    assert (accounts.holder(browser), accounts.holder(program).name) == (None, "wang")
    accounts.remove("wang")
    accounts.add("wang", "long enough", Role.MAINTAINER)
    assert accounts.holder(program) is None


def test_a_sign_in_and_the_log_expire(home):
    home.accounts.add("wang", "long enough", Role.STAFF)
    secret = home.accounts.sign_in("wang", "long enough")
    for question in ("旧问题", "新问题"):
        home.log.record(question, home.ask(question))
    assert len(home.log.recent()) == 2
    with home.store.database.writing() as connection:
        connection.execute(schema.tokens.update().values(expires="2020-01-01"))
        connection.execute(
            schema.asked.update().where(schema.asked.c.question == "旧问题").values(time="2020")
        )
    home.log.forget_old()
    assert [asked.question for asked in home.log.recent()] == ["新问题"]
    assert home.accounts.holder(secret) is None


def test_the_log_and_its_backlog_keep_only_the_newest(home, monkeypatch):
    monkeypatch.setattr("railqa.write_behind.MOST_WAITING", 5)
    reply = home.ask("轨道多宽")
    with home.store.database.writing():
        for number in range(20):
            home.log.record(f"问题{number}", reply)
    assert len(home.log.recent()) == 5
    monkeypatch.setattr("railqa.question_log.MOST_KEPT", 2)
    home.log.forget_old()
    assert [asked.question for asked in home.log.recent()] == ["问题19", "问题18"]


def test_logging_does_not_wait_for_another_writer(home):
    reply = home.ask("轨道多宽")
    with home.store.database.writing():
        home.log.record("轨道多宽", reply)
    assert [asked.point for asked in home.log.recent()] == ["gauge"]


def test_linking_again_replaces_the_earlier_link(home):
    home.log.link("天黑了怎么干", "gauge")
    home.log.link("天黑了，怎么干？", "light")
    assert home.ask("天黑了怎么干").point.id == "light"


def test_wording_ignores_punctuation_but_not_numbers():
    assert wording("轨距 是多少？") == wording("轨距是多少")
    assert len({wording(f"温度{value}℃能作业吗") for value in ("15", "1.5", "-15")}) == 3


def test_test_questions_are_never_linked_or_trained_on(home, questions, monkeypatch):
    home.log.link("天黑了怎么干", "light")
    home.log.link("晚上要灯吗", "light")
    home.knowledge.undo()
    undoing = home.knowledge.history()[0].number
    path = questions("晚上要灯吗,light", "天黑了怎么干？,light", "轨道多宽,gauge")
    kept, left_out = home.assessments.add(path)
    assert (kept.size, left_out) == (1, ["天黑了怎么干？", "轨道多宽"])
    with pytest.raises(InputError, match="测试题集“月考”"):
        home.log.link("晚上要灯吗？", "light")

    def stop(*arguments):
        raise InterruptedError

    home.knowledge.undo(undoing)
    monkeypatch.setattr("railqa.training.run_job", stop)
    with pytest.raises(InterruptedError):
        home.training.train([questions("晚上要灯吗。,light", "两轨间距,gauge")])
    assert [question for question, _ in home.store.links.all()] == ["天黑了怎么干", "两轨间距"]


def test_two_runs_compare_question_by_question(home, questions):
    kept, _ = home.assessments.add(questions("标准轨距为多少,gauge", "夜间作业应有照明吗,fine"))
    before = home.assessments.run(kept.id)
    miss = home.assessments.results(before.id)[1]
    assert (miss.expected_source, miss.found_source) == ("《罚则》第1条 [fine]", "《线路规则》第2条 [light]")
    assert "只有排第一的那条含有“夜间作业应有照明”" in miss.reason

    fine = home.knowledge.get("fine")
    home.knowledge.edit(replace(fine, text="夜间作业应有照明。"), home.knowledge.version(fine))
    home.knowledge.remove(["light"])
    pairs = home.assessments.compare(before.id, home.assessments.run(kept.id).id)
    assert [(old.number, old.right, new.right) for old, new in pairs] == [(2, False, True), (1, True, True)]
    home.assessments.remove(kept.id)
    assert home.assessments.sets() == home.assessments.runs() == []


def test_a_backup_carries_accounts_the_log_and_runs(home, questions, tmp_path):
    home.accounts.add("wang", "long enough", Role.STAFF)
    secret = home.accounts.add_token("wang")
    home.log.record("食堂", home.ask("食堂"))
    run = home.assessments.run(home.assessments.add(questions("轨距,gauge"))[0].id)
    logged = home.log.recent()
    home.knowledge.restore(home.knowledge.backup_here(), tmp_path / "other")
    with RailQA.open(tmp_path / "other") as other:
        assert other.accounts.holder(secret).name == "wang"
        assert (other.log.recent(), other.assessments.runs()) == (logged, [run])


def test_a_clause_leads_to_its_neighbours_and_what_it_cites(home):
    around = home.library.around("light")
    assert (around.before.id, around.after) == ("gauge", None)
    assert [point.id for point in home.library.around("fine").cited] == ["gauge", "light"]


def test_one_job_of_a_kind_runs_until_it_is_cancelled_or_fails():
    jobs, released = Jobs(), threading.Event()
    job = jobs.start("test", lambda job: (released.wait(), job.progress("评测", 1, 2)))
    with pytest.raises(InputError, match="还没有结束"):
        jobs.start("test", print)
    jobs.cancel("test")
    released.set()
    assert job.wait(10) and job.state == "cancelled"
    failing = jobs.start("test", lambda job: 1 / 0)
    assert failing.wait(10) and failing.state == "failed"
