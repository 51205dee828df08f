"""What a user sees, with and without a trained model."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from railqa import InputError, Point, RailQA


@pytest.mark.parametrize(
    ("question", "point_id", "words"),
    [
        ("无砟轨道超高最多多少", "cant", "不得超过165mm"),
        ("wj8扣件螺栓拧多紧", "clip-8", "150~180N·m"),
        ("三型轨道板多厚", "slab-3", "210mm"),
        ("时速三百的线路钢轨擦伤多深要打磨", "wear-fast", "0.4mm"),
        ("时速两百二的线路钢轨擦伤多深要打磨", "wear-slow", "0.6mm"),
        ("到岔尖鬼和基本鬼间隙多少", "switch", "不得大于1mm"),
        ("道岔尖軌與基本軌的間隙是多少", "switch", "不得大于1mm"),
        ("安全办法第27条", "crossing", "除外"),
        ("动车上能抽烟吗", "acts", "禁止"),
        ("在动车组上吸烟个人罚多少", "fine-acts", "500元以上2000元以下"),
        ("三角坑临时补修的容许偏差是多少", "table", "临时补修(mm) |…| 三角坑 | 4 | 9 |"),
    ],
)
def test_answers(either, question, point_id, words):
    reply = either.ask(question)
    assert (reply.status, reply.matches[0].point.id) == ("answered", point_id)
    assert words in reply.answer
    assert [reply.point.text[start:end] for start, end in reply.marks] == reply.answer.split("…")
    assert len(reply.matches) == 10


@pytest.mark.parametrize("question", ["今天中午吃什么", "接触网导线高度是多少", "？？？", "hello"])
def test_what_is_not_there_is_refused(either, question):
    reply = either.ask(question)
    assert (reply.status, reply.point, len(reply.matches)) == ("not_covered", None, 10)
    assert "资料里没有" in reply.answer


@pytest.mark.parametrize(
    "question", ["WJ-9型扣件的螺栓扭矩应为多少", "时速四百的线路钢轨擦伤深度超过多少应打磨"]
)
def test_a_condition_that_no_point_meets_is_not_answered(either, question):
    assert either.ask(question).status != "answered"


@pytest.mark.parametrize("question", ["旅客自带行李损失的赔偿限额是多少", "安全办法第三十三条"])
def test_a_repealed_article_is_never_the_rule(either, question):
    reply = either.ask(question)
    assert reply.status == "not_covered"
    assert "删除" in reply.answer
    assert "800" not in reply.answer


def test_the_article_that_replaced_a_repealed_one_answers(untrained):
    untrained.knowledge.add(Point("current", "旅客自带行李损失的赔偿限额为3000元。", "赔偿规定"))
    assert "3000元" in untrained.ask("旅客自带行李损失的赔偿限额是多少").answer


@pytest.mark.parametrize("pick", ["WJ-8", "wj八的", "ordinal", "label"])
def test_a_missing_condition_is_asked_for(either, pick):
    choices = either.ask("扣件的螺栓扭矩是多少", "a").choices
    ids = [choice.point.id for choice in choices]
    assert set(ids[:2]) == {"clip-7", "clip-8"}
    place = ids.index("clip-8")
    reply = either.ask(
        {"ordinal": f"第{'一二'[place]}个", "label": choices[place].label}.get(pick, pick), "a"
    )
    assert reply.point.id == "clip-8"
    assert "150~180N·m" in reply.answer


def test_a_missing_speed_is_asked_for(either):
    choices = either.ask("钢轨擦伤多深要打磨", "a").choices
    assert {choice.point.id for choice in choices[:2]} == {"wear-slow", "wear-fast"}
    assert "0.4mm" in either.ask("时速三百的", "a").answer


def test_the_opposite_rule_is_never_the_answer(either):
    either.knowledge.add(
        Point("need", "应设置防护员的作业包括：更换钢轨、起道、拨道、清筛道床。", "防护办法")
    )
    either.knowledge.add(Point("free", "可不设置防护员的作业包括：栅栏外除草。", "防护办法"))
    reply = either.ask("哪些作业需设置防护员")
    assert "need" in [choice.point.id for choice in reply.choices] or reply.point.id == "need"
    assert either.ask("哪些作业可不设置防护员").matches[0].point.id == "free"


def test_a_point_that_lost_its_subject_is_found_by_the_one_before(either):
    either.knowledge.add(Point("cause", "翻浆冒泥的原因：基床排水不良，道砟粉化。", "病害手册"))
    either.knowledge.add(Point("cure", "整治方法：疏通侧沟，铺设土工布。", "病害手册"))
    assert either.ask("翻浆冒泥的整治方法是什么").matches[0].point.id == "cure"


def test_choices_can_be_turned_down_or_left(either):
    either.ask("扣件的螺栓扭矩是多少", "a")
    assert either.ask("都不是", "a").status == "not_covered"
    either.ask("扣件的螺栓扭矩是多少", "a")
    assert either.ask("三型轨道板多厚", "a").point.id == "slab-3"


@pytest.mark.parametrize(
    ("first", "second", "point_id", "words"),
    [
        ("有砟轨道超高最多多少", "那无砟的呢？", "cant", "165mm"),
        ("WJ-7扣件螺栓扭矩多少", "换成WJ-8呢", "clip-8", "150~180N·m"),
        ("时速两百二的线路钢轨擦伤多深要打磨", "三百的呢", "wear-fast", "0.4mm"),
        ("保护区里能烧荒吗", "罚多少？", "fine-burning", "300元"),
        ("WJ-7扣件螺栓扭矩多少", "道岔尖轨和基本轨间隙多少", "switch", "1mm"),
    ],
)
def test_second_turns(either, first, second, point_id, words):
    either.ask(first, "a")
    either.ask("二型轨道板多厚", "someone else")
    reply = either.ask(second, "a")
    assert (reply.status, reply.matches[0].point.id) == ("answered", point_id)
    assert words in reply.answer


@pytest.mark.parametrize("second", ["今天中午吃什么", "那WJ-9呢", "那食堂呢"])
def test_the_last_subject_does_not_answer_something_else(either, second):
    either.ask("WJ-7扣件螺栓扭矩多少", "a")
    assert either.ask(second, "a").status != "answered"


def test_stepping_through_a_document(either):
    either.ask("安全办法第十二条", "a")
    assert either.ask("下一条呢", "a").point.id == "burning"
    assert either.ask("上一条", "a").point.id == "acts"
    assert "到头了" in either.ask("前面那条", "a").answer
    either.ask("安全办法第四十一条", "a")
    assert "不能作为依据" in either.ask("下一条", "a").answer


def test_a_new_model_replaces_the_old_one_whatever_its_letters(either):
    either.knowledge.add(Point("clip-s", "SFC3型扣件的螺栓扭矩应为200N·m。", "线路规则"))
    either.ask("WJ-7扣件螺栓扭矩多少", "a")
    assert either.ask("SFC3呢", "a").matches[0].point.id == "clip-s"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("安全办法第十二条是什么", "acts"),
        ("请问第12条说的啥", "acts"),
        ("线路规则3.5.2", "clip-7"),
        ("线路规则第十二条", "not_covered"),
        ("安全生产法第12条", "not_covered"),
        ("安全办法第九十九条", "not_covered"),
    ],
)
def test_a_clause_is_found_in_the_document_named_and_quoted_from_its_start(either, question, expected):
    reply = either.ask(question)
    assert (reply.point.id if reply.point else reply.status) == expected
    assert reply.point is None or reply.marks[0][0] == 0


def test_a_choice_can_be_turned_down_and_a_pick_changed(either):
    first, second = (choice.point.id for choice in either.ask("扣件的螺栓扭矩是多少", "a").choices[:2])
    assert either.ask("第五个", "a").status == "clarify"
    assert [either.ask(words, "a").point.id for words in ("第一个", "第二个")] == [first, second]
    left = [choice.point.id for choice in either.ask("不是WJ-8", "a").choices]
    assert (left[0], "clip-8" in left) == ("clip-7", False)
    assert either.ask("第二个", "nobody").status == "not_covered"


@pytest.mark.parametrize(
    "question",
    [
        "有砟轨道曲线超高最少设多少",
        "有砟轨道曲线欠超高不得超过多少",
        "三型轨道板的宽度是多少",
        "道砟上道前要焊接吗",
    ],
)
def test_another_quantity_or_act_is_not_answered(either, question):
    assert either.ask(question).status != "answered"


@pytest.mark.parametrize(
    ("speed", "row"), [("80", "800"), ("一百四", "1400"), ("160", "1400"), ("300", None)]
)
def test_a_speed_picks_its_row(either, speed, row):
    table = "| 速度(km/h) | 下道距离(m) |\n| v≤120 | 800 |\n| 120<v≤160 | 1400 |\n| 160<v≤200 | 2000 |"
    either.knowledge.add(Point("clear", f"人员下道距离见下表：\n{table}", "防护办法"))
    reply = either.ask(f"时速{speed}的下道距离是多少")
    assert [value for value in ("800", "1400", "2000") if value in reply.answer] == ([row] if row else [])


def test_the_fine_for_another_offence_is_not_the_answer(either):
    either.ask("道岔尖轨和基本轨间隙多少", "a")
    assert either.ask("罚多少", "a").status != "answered"


def test_a_maintainers_glossary_and_a_linked_question_work_at_once(either):
    assert either.ask("小白龙得洗吗").status != "answered"
    either.store.glossary.add([("小白龙", "道砟")])
    assert either.ask("小白龙得洗吗").matches[0].point.id == "ballast"
    either.store.links.add([("车趴窝了咋整", "crossing")])
    assert either.ask("车趴窝了咋整？").point.id == "crossing"


def test_a_removed_point_is_gone_before_and_after_a_restart(either):
    def found(railqa):
        return [match.point.id for match in railqa.ask("三型轨道板多厚").matches]

    assert "slab-3" in found(either)
    with RailQA.open(either.store.home) as other:
        other.knowledge.remove(["slab-3"])
    assert "slab-3" not in found(either)
    with RailQA.open(either.store.home) as reopened:
        assert "slab-3" not in found(reopened)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:999], lambda data: data[:900] + bytes(64) + data[964:]]
)
def test_a_damaged_index_is_rebuilt(either, damage, caplog):
    either.prepare(train=False)
    (path,) = (either.store.home / "index").glob("*.npz")
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    with RailQA.open(either.store.home) as reopened:
        assert reopened.ask("三型轨道板多厚").point.id == "slab-3"
    assert "正在重建" in caplog.text
    assert path.stat().st_size == len(whole)


def test_a_home_of_one_point(tmp_path):
    with RailQA.open(tmp_path) as railqa:
        with pytest.raises(InputError, match="知识库是空的"):
            railqa.ask("标准轨距是多少")
        railqa.knowledge.add(Point("gauge", "标准轨距为1435mm。"))
        assert railqa.ask("标准轨距是多少").answer == "标准轨距为1435mm。"
        assert railqa.ask("机车多久检修一次").status == "not_covered"


@pytest.mark.parametrize(("question", "message"), [(" \u200b\n", "空的"), ("轨" * 1001, "最多 1000")])
def test_bad_questions(untrained, question, message):
    with pytest.raises(InputError, match=message):
        untrained.ask(question)


def test_the_end_of_a_long_question_counts(either):
    question = "师傅你好我想问一下，" * 30 + "道岔尖轨与基本轨的间隙不得大于多少"
    assert either.ask(question).matches[0].point.id == "switch"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.text(min_size=1, max_size=80)
    | st.text("那呢第一二条个罚多少无砟扣件wj8.~-以上，？ ", min_size=1, max_size=90)
)
def test_any_text_gets_a_reply_or_a_message(trained, question):
    try:
        reply = trained.ask(question, "one conversation")
    except InputError as error:
        assert "空的" in str(error)
    else:
        assert reply.answer
        assert all(0 <= match.score <= 1 for match in reply.matches)


def test_examples_are_answered(either):
    examples = either.examples(3)
    assert [either.ask(example).status for example in examples] == ["answered"] * 3
