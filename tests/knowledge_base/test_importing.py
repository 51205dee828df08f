import gc
from dataclasses import replace
from datetime import date

import pytest

from common.errors import InputError
from knowledge_base import database
from knowledge_base.point import Point
from knowledge_base.report import Action

RULES = [
    "线路维修应当坚持预防为主、防治结合。",
    "曲线最大超高不得超过175 mm。",
    "钢轨探伤每年不少于7遍，冬季应当缩短间隔。",
    "道岔转辙部分由电务部门配合养护。",
    "雨季前必须疏通全部排水设施。",
]
NEW_RULE = "作业人员上道须穿着反光防护服。"
# The second is changed, a new third pushes the old third down, and the fourth is gone.
REVISED = [RULES[0], RULES[1].replace("175", "170"), NEW_RULE, RULES[2], RULES[4]]


@pytest.fixture
def rules(write):
    def rules(texts, first=1, title="示例规则"):
        clauses = "".join(f"第{number}条 {text}\n\n" for number, text in enumerate(texts, first))
        return write("规则.md", f"# {title}\n\n{clauses}")

    return rules


@pytest.fixture
def set_day(monkeypatch):
    def set_day(day):
        class Fixed(date):
            @classmethod
            def today(cls):
                return day

        monkeypatch.setattr(database, "date", Fixed)

    return set_day


def texts(store):
    return [point.text for point in store.points()]


def counts(report):
    return {action: report.count(action) for action in Action if report.count(action)}


def test_every_row_is_accounted_for(write, knowledge):
    knowledge.import_files([write("a.csv", "id,text\n1,一\n2,二\n")])
    report = knowledge.import_files([write("b.csv", "id,text\n1,一\n2,贰\n3,三\n4,\n3,叁\n3,三\n")])
    assert counts(report) == {Action.UNCHANGED: 2, Action.UPDATED: 1, Action.ADDED: 1, Action.REFUSED: 2}
    assert [outcome.place for outcome in report.of(Action.REFUSED)] == ["b.csv 第 5 行", "b.csv 第 6 行"]


@pytest.mark.parametrize(
    "content", ["id,text\na,一\nb,二\n", "内容\n一\n二\n", "问题,答案\n甲,一\n甲,二\n乙,一\n"]
)
def test_importing_again_changes_nothing(write, knowledge, store, content):
    knowledge.import_files([write("a.csv", content)])
    points, revision = store.points(), store.revision()
    assert knowledge.import_files([write("renamed.csv", content)]).change is None
    assert (store.points(), store.revision()) == (points, revision)


def test_a_new_answer_to_a_question_replaces_the_old_and_keeps_other_columns(write, knowledge, store):
    knowledge.import_files([write("a.csv", "问题,答案,其他问法\n超高多少,175,最大超高|超高上限\n")])
    (before,) = store.points()
    knowledge.import_files([write("b.csv", "问题,答案\n超高多少,不得超过150\n")])
    assert before.questions == ("最大超高", "超高上限")
    assert store.points() == [replace(before, text="不得超过150")]


def test_another_row_under_the_same_clause_or_id_overwrites_nothing(write, knowledge, store):
    knowledge.import_files([write("a.csv", f"id,文件,条款,内容\n1,甲,第1条,{RULES[0]}\n")])
    report = knowledge.import_files(
        [write("b.csv", f"id,文件,条款,内容\n,甲,第1条,{RULES[1]}\n1,乙,,{RULES[2]}\n")]
    )
    assert texts(store) == RULES[:2]
    assert "已属于《甲》第1条" in report.of(Action.REFUSED)[0].reason


def test_a_row_edited_in_its_table_replaces_the_old_but_a_twin_sent_alone_does_not(write, knowledge, store):
    knowledge.import_files([write("a.csv", "内容\n正线轨距偏差2 mm\n雨后巡查\n")])
    knowledge.import_files([write("a.csv", "内容\n正线轨距偏差3 mm\n雨后巡查\n")])
    knowledge.import_files([write("b.csv", "内容\n站线轨距偏差4 mm\n")])
    assert texts(store) == ["正线轨距偏差3 mm", "雨后巡查", "站线轨距偏差4 mm"]


def test_one_bad_file_stops_the_whole_import(write, knowledge, store):
    with pytest.raises(InputError, match="引号"):
        knowledge.import_files([write("a.csv", "text\n一\n"), write("b.csv", 'text\n"二\n')])
    assert store.points() == []
    assert gc.isenabled()


def test_an_export_imports_as_the_same_points(knowledge, store, tmp_path):
    knowledge.add(Point("=a", "-2~+4mm", "甲", "一章", "3.10", "@标题", ("问一", "+问二"), "2024年版", 7))
    knowledge.add(Point("", '\'=1\r\n| a | b |\n| "1" | 2 |'))
    points = store.points()
    knowledge.export(tmp_path / "out.csv")
    assert knowledge.import_files([tmp_path / "out.csv"]).change is None
    knowledge.remove([point.id for point in points])
    knowledge.import_files([tmp_path / "out.csv"])
    assert store.points() == points


def test_the_template_can_be_imported_and_is_never_overwritten(knowledge, tmp_path):
    knowledge.template(tmp_path / "模板.csv")
    assert counts(knowledge.import_files([tmp_path / "模板.csv"])) == {Action.ADDED: 2}
    with pytest.raises(InputError, match="已经存在"):
        knowledge.template(tmp_path / "模板.csv")


def test_a_document_keeps_the_ids_of_a_table_that_held_its_clauses(write, rules, knowledge, store):
    knowledge.import_files([write("a.csv", f"id,文件,条款,内容\nmine,示例规则,第二条,{RULES[1]}\n")])
    knowledge.import_files([rules(RULES, title="《示例规则》（2024年版）")])
    assert texts(store) == RULES
    assert store.points()[1].id == "mine"


def test_ids_depend_on_the_clause_alone(rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    ids = [point.id for point in store.points()]
    knowledge.remove(document="示例规则")
    knowledge.import_files([rules(RULES[2:], first=3)])
    assert [point.id for point in store.points()] == ids[2:]


def test_an_edition_follows_moved_clauses_and_withdraws_the_rest(rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    old = store.points()
    report = knowledge.import_files([rules(REVISED)], edition="2025年版")
    new = store.points()
    assert texts(store) == REVISED
    assert [outcome.action.name for outcome in report.outcomes] == [
        *("UNCHANGED", "UPDATED", "ADDED", "RENUMBERED", "UNCHANGED", "WITHDRAWN")
    ]
    assert (new[3].id, new[3].source) == (old[2].id, "《示例规则》（2025年版）第4条")
    assert new[2].id not in {point.id for point in old}
    assert "数值变化 175→170" in report.outcomes[1].line()
    assert knowledge.import_files([rules(REVISED)], edition="2025年版").change is None
    assert [o.action for o in knowledge.change(report.change)] == [o.action for o in report.outcomes]
    knowledge.undo()
    assert store.points() == old


def test_an_undeclared_edition_withdraws_nothing_but_is_pointed_out(rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    report = knowledge.import_files([rules(REVISED)])
    assert set(texts(store)) == {*REVISED, RULES[3]}
    assert report.possible_editions == ["示例规则"]


def test_excerpts_and_amendments_touch_only_their_own_clauses(rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    assert knowledge.import_files([rules(["钢轨探伤每年不少于7遍"], first=3)]).change is None
    knowledge.import_files([rules([NEW_RULE], first=4)])
    twin = RULES[1].replace("曲线", "站线曲线")
    knowledge.import_files([rules([twin], first=6)])
    assert texts(store) == [*RULES[:3], NEW_RULE, RULES[4], twin]


def test_a_dry_run_reports_and_writes_nothing(rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    revision = store.revision()
    preview = knowledge.import_files([rules(REVISED)], edition="新版", dry_run=True)
    assert store.revision() == revision
    assert knowledge.import_files([rules(REVISED)], edition="新版").outcomes == preview.outcomes


def test_editions_wait_for_their_days(rules, knowledge, store, set_day):
    set_day(date(2030, 1, 1))
    knowledge.import_files([rules(RULES)], edition="甲版")
    knowledge.import_files([rules([NEW_RULE])], edition="丙版", effective=date(2032, 1, 1))
    knowledge.import_files([rules(REVISED)], edition="乙版", effective=date(2031, 1, 1))
    assert knowledge.documents()[0].coming == (("乙版", "2031-01-01"), ("丙版", "2032-01-01"))
    revisions = set()
    for year, edition, expected in [
        (2030, "甲版", RULES),
        (2031, "乙版", REVISED),
        (2032, "丙版", [NEW_RULE]),
    ]:
        set_day(date(year, 1, 1))
        assert [(point.edition, point.text) for point in store.points()] == [(edition, t) for t in expected]
        revisions.add(store.revision())
    assert len(revisions) == 3
    with pytest.raises(InputError, match="现行版本自 2032-01-01"):
        knowledge.import_files([rules(RULES)], edition="甲版", effective=date(2030, 1, 1))


def test_a_removed_point_does_not_return_with_a_coming_edition(rules, knowledge, store, set_day):
    knowledge.import_files([rules(RULES)])
    knowledge.import_files([rules(REVISED)], edition="新版", effective=date(2999, 1, 1))
    knowledge.remove([store.points()[0].id])
    set_day(date(2999, 1, 1))
    assert texts(store) == REVISED[1:]


@pytest.mark.parametrize(
    ("content", "message"),
    [("内容\n一\n", "哪个文件"), ("文件,条款,内容\n示例规则,1,一\n示例规则,2,\n", "第 3 行")],
)
def test_a_doubtful_edition_is_refused_whole(write, rules, knowledge, store, content, message):
    knowledge.import_files([rules(RULES)])
    with pytest.raises(InputError, match=message):
        knowledge.import_files([write("a.csv", content)], edition="新版")
    assert texts(store) == RULES


@pytest.mark.parametrize("skipped", ["", "……\n", "（一）略。\n", "（略）\n"])
def test_an_excerpt_that_skips_items_takes_none_away(rules, knowledge, skipped):
    knowledge.import_files([rules(["禁止：\n（一）拆盗；\n（二）翻越；\n（三）放牧。"])])
    report = knowledge.import_files([rules([f"禁止：\n{skipped}（二）翻越。"])])
    assert report.change is None
    assert "按摘录处理" in report.notes[-1]
    assert knowledge.import_files([rules([f"禁止：\n{skipped}（二）翻越栅栏。"])]).change


def test_an_amendment_s_instructions_overwrite_no_clause(write, rules, knowledge, store):
    knowledge.import_files([rules(RULES)])
    instructions = ["第2条增加一款：困难时另定。", "第3条删除。", f"第4条修改为：\n第4条 {NEW_RULE}"]
    report = knowledge.import_files([write("修订.txt", "\n".join(instructions))], document="示例规则")
    assert texts(store) == RULES + instructions
    assert "3 项修改指令" in report.notes[0]


@pytest.mark.parametrize("suffix", ["（2026年补充规定）", "（修正案）", "（2027年征求意见稿）"])
def test_a_supplement_or_a_draft_is_a_document_of_its_own(rules, knowledge, store, suffix):
    knowledge.import_files([rules(RULES)])
    knowledge.import_files([rules([NEW_RULE], title=f"示例规则{suffix}")])
    assert texts(store) == [*RULES, NEW_RULE]
