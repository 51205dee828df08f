import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge_base.point import Point
from qa.entries import make_entries
from qa.passage import Quotable
from qa.short_answer import LONGEST_ANSWER, quote
from qa.splitting import Kind, split_entry

FILLER = "作业负责人应当提前组织全体作业人员学习作业方案并逐项核对工具材料的数量和状态"


def pieces_of(text):
    sentences = split_entry(make_entries([Point("p", text)])[0])
    return [
        (number, piece)
        for number, sentence in enumerate(sentences)
        if sentence.kind in (Kind.PROSE, Kind.ROW)
        for piece in sentence.pieces
    ]


def quote_at(text, words, **options):
    pieces = [
        Quotable(piece.start, piece.end, number, float(words in piece.text))
        for number, piece in pieces_of(text)
    ]
    return quote(text, pieces, **options).text


@pytest.mark.parametrize(
    ("text", "words", "kept"),
    [
        (f"禁止下列行为：\n（一）{FILLER}；\n（二）放飞风筝。", "风筝", ["禁止", "放飞风筝"]),
        (f"任何人不得在桥下堆物，{FILLER}，{FILLER}，或者取土挖砂。", "挖砂", ["不得", "取土挖砂"]),
        (f"除抢险作业外，{FILLER}，{FILLER}，人员应在夜间上道。", "夜间", ["除抢险作业外", "夜间上道"]),
        (f"{FILLER}，{FILLER}，间距不小于5m，但站内的除外。", "5m", ["不小于5m", "但站内的除外"]),
        (
            f"司机应当立即停车。{FILLER}。不宜停车的，可以不停车。",
            "立即",
            ["立即停车", "不宜停车的，可以不停车"],
        ),
        (f"{FILLER}，人员应戴安全帽。联络员不适用前款规定。", "安全帽", ["戴安全帽", "联络员不适用"]),
        ("禁止在下列范围内采砂：\n（一）上游500米。", "下列", ["禁止", "500米"]),
        ("列车不得退行。但遇自然灾害时除外。", "退行", ["不得退行", "自然灾害"]),
        (f"{FILLER}，{FILLER}，轨温高于50℃时，限速45km/h，并派人看守。", "45", ["高于50℃时", "45km/h"]),
        (f"禁止{FILLER * 3}：\n（一）{FILLER}烧荒。", "烧荒", ["禁止", "烧荒"]),
    ],
)
def test_what_qualifies_the_answer_is_kept(text, words, kept):
    answer = quote_at(text, words)
    assert [part for part in kept if part in answer] == kept
    assert len(answer) <= LONGEST_ANSWER


def test_a_subject_that_names_a_model_is_kept():
    text = f"WJ-7型扣件安装完毕，{FILLER}，{FILLER}，用扭力扳手逐个复拧螺栓到120N·m。"
    pieces = [
        Quotable(piece.start, piece.end, number, float("120" in piece.text), "WJ" in piece.text)
        for number, piece in pieces_of(text)
    ]
    assert quote(text, pieces).text == "WJ-7型扣件安装完毕…用扭力扳手逐个复拧螺栓到120N·m。"


def test_the_rest_is_left_out():
    assert quote_at(f"{FILLER}。铜线截面不小于70mm²。{FILLER}。", "70") == "铜线截面不小于70mm²。"


def test_a_row_comes_with_its_headings():
    table = "| 项目 | 限值(mm) |\n| 水平 | 6 |\n| 高低 | 7 |"
    assert quote_at(table, "高低") == "| 项目 | 限值(mm) |…| 高低 | 7 |"


def test_a_row_too_wide_gives_the_column_asked_for():
    headings = " | ".join(f"第{number}档的容许偏差(mm)" for number in range(12))
    table = f"| 项目 | {headings} |\n| 水平 | {' | '.join(str(50 + number) for number in range(12))} |"
    answer = quote_at(table, "第7档")
    assert all(part in answer for part in ("水平", "第7档的容许偏差(mm)", "57"))
    assert "56" not in answer


def test_a_list_that_does_not_fit_says_so():
    text = "检查项目包括：\n" + "\n".join(f"（{number}）{FILLER[:20]}；" for number in range(1, 9))
    assert quote_at(text, "包括", wants_list=True).endswith("…")


@pytest.mark.parametrize("lead", range(44, 58))
def test_a_long_piece_is_never_cut_inside_a_value_or_after_a_negation(lead):
    text = "轨" * lead + "不得超过1435mm" + "枕" * 30
    assert "不得超过1435mm" in quote_at(text, "mm")


@given(
    st.text("钢轨不得除外但的时（）12m，。；：\n| ", min_size=1, max_size=300).map(str.strip).filter(bool),
    st.randoms(use_true_random=False),
    st.booleans(),
)
def test_any_answer_is_verbatim_and_short(text, random, wants_list):
    pieces = [
        Quotable(piece.start, piece.end, number, random.random() / 3) for number, piece in pieces_of(text)
    ]
    answer = quote(text, pieces, wants_list)
    assert 0 < len(answer.text) <= LONGEST_ANSWER
    assert answer.text.removesuffix("…").split("…") == [text[start:end] for start, end in answer.marks]
