import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa.normalise import normalise
from speech.phrases import Phrases
from speech.recogniser import Guess
from speech.restoring import restore, tidy


@pytest.fixture(scope="module")
def phrases(points):
    numbers = "十号道岔的轨距。十号道岔。十号道岔。七米以内。设备的轨距，设备的轨距。五毫米。350和1350。" * 20
    return Phrases([point.text for point in points] * 3 + [numbers])


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("到岔由什么组成", "道岔由什么组成"),
        ("標準鬼距是多少?", "标准轨距是多少？"),
        ("五渣轨道的钢鬼", "无砟轨道的钢轨"),
        ("道岔的钻泽器", "道岔的转辙器"),
        ("到,岔的尖轨", "道岔的尖轨"),
        ("年接部分", "连接部分"),
        ("道岔 的 尖轨", "道岔的尖轨"),
        ("轨距是要四三五吗", "轨距是幺四三五吗"),
        ("腰四三五", "幺四三五"),
        ("轨距差5好米", "轨距差5毫米"),
    ],
)
def test_terms_are_restored_by_sound(phrases, heard, meant):
    assert restore([Guess(heard, 0)], phrases) == meant


@pytest.mark.parametrize(
    "heard",
    [
        "今天晚上吃什么",
        "我刚到车站",
        "钢轨不见了",
        "四号道岔的轨距",
        "几米以内",
        "1.5倍的轨距",
        "标准轨距为1453mm",
        "轨距是一四五三吗",
        "五厘米",
        "轨距要四五三吗",
        "速度要三五零吗",
        "轨距要435mm吗",
        "轨距需要四三五吗",
        "时速三百，五号道岔",
    ],
)
def test_everyday_words_and_numbers_stay_as_heard(phrases, heard):
    assert restore([Guess(heard, 0)], phrases) == heard


def test_a_term_is_known_only_from_the_knowledge():
    guesses = [Guess("云书扣件", 0)]
    assert restore(guesses, Phrases([])) == "运输扣件"
    assert restore(guesses, Phrases(["芸舒扣件用于桥上。"] * 5)) == "芸舒扣件"


def test_doubtful_speech_is_respelt_more_freely_than_clear_speech():
    phrases = Phrases(["瑜嘉用于桥上。"] * 15)
    assert restore([Guess("瑜伽", -0.1)], phrases) == "瑜伽"
    assert restore([Guess("瑜伽", -3)], phrases) == "瑜嘉"


def test_a_later_guess_wins_with_better_words_but_never_with_another_number(phrases):
    assert restore([Guess("盗抢的尖轨", -1), Guess("道岔的尖轨", -2)], phrases) == "道岔的尖轨"
    assert restore([Guess("四号道岔", -1), Guess("十号道岔", -1.1)], phrases) == "四号道岔"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("四十是时五无一衣七几号好米毫道岔到轨鬼第点15. ,m", max_size=14), st.sampled_from([0, -10]))
def test_no_number_ever_changes(phrases, heard, score):
    restored = restore([Guess(heard, score)], phrases)
    assert re.findall(r"\d+", normalise(restored)) == re.findall(r"\d+", normalise(tidy(heard)))
