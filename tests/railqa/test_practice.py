import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from railqa import Point
from railqa.practice import Exercise
from railqa.values import quantities_in, values_in


def exercise(text):
    return Exercise(Point("p", text), values_in(text)[0])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("轨距1435mm，偏差-2~+4mm。", ["1435", "+4"]),
        ("WJ-8型扣件、CRTS2型板和1/18道岔按第3.5.2条执行。", []),
        ("自2014年1月1日起施行。", []),
        ("应在30日内处五万元以下罚款，一次性缴清。", ["30", "五"]),
        ("限速120km/h，坡度1.5‰。", ["120", "1.5"]),
        ("| 序号 | 扭矩 |\n| 1 | 160 |", ["160"]),
    ],
)
def test_only_values_are_blanked(text, values):
    assert [text[start:end] for start, end in values_in(text)] == values


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (
            "轨距为1435mm。",
            ["1435", "１４３５", "1435 毫米", "一千四百三十五"],
            ["143", "1435m", "-1435", "", "不知道"],
        ),
        ("处五万元罚款。", ["5", "五", "5万元", "50000"], ["50", "5元"]),
        ("高度为2.5m。", ["2.50", "两米五"], ["25", "2.5mm", "2"]),
        ("偏差为±2mm。", ["±2", "正负2"], ["2", "-2"]),
        ("不低于-10℃。", ["-10", "负十"], ["10"]),
    ],
)
def test_an_answer_counts_in_any_spelling_but_only_with_the_right_sign_and_unit(text, right, wrong):
    assert [answer for answer in right + wrong if exercise(text).accepts(answer)] == right


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.text("0125.+-±一两五十百万点米元日m|\n ", max_size=14)] * 2)
def test_every_blank_accepts_its_own_value_and_no_answer_crashes(text, answer):
    for span in values_in(text):
        drawn = Exercise(Point("p", text), span)
        assert drawn.accepts(drawn.value)
        assert drawn.accepts(answer) in (True, False)


def test_a_quantity_keeps_its_sign_range_and_unit():
    text = "WJ-8型按第3条：-2~+4mm，130~170N·m，70mm2，350km/h，处五万元罚款"
    found = [text[start:end] for start, end in quantities_in(text)]
    assert found == ["-2~+4mm", "130~170N·m", "70mm2", "350km/h", "五万元"]
