import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa.atoms import BREAK, to_atoms
from qa.normalise import normalise


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("三百", "300"),
        ("三百五", "350"),
        ("一万五", "15000"),
        ("5万元", "50000元"),
        ("一点五万", "15000"),
        ("两米五", "2.5m"),
        ("一米四三五", "1.435m"),
        ("幺四三五", "1435"),
        ("零点五毫米", "0.5mm"),
        ("五公分", "5cm"),
        ("三千克", "3kg"),
        ("两三天", "2~3日"),
        ("每三年", "每3年"),
        ("半小时", "30min"),
        ("千分之二十", "20‰"),
        ("百分之五", "5%"),
        ("一千五百分之一", "1/1500"),
        ("350公里每小时", "350km/h"),
        ("70mm²", "70mm2"),
        ("10,000元", "10000元"),
        ("第二十七条", "第27条"),
        ("第三点五点二条", "第3.5.2条"),
        ("軌距", "轨距"),
    ],
)
def test_spoken_forms(spoken, expected):
    assert normalise(spoken) == expected


@pytest.mark.parametrize(
    "word", ["一般", "一起", "万一", "千万别", "十分重要", "三角坑", "两侧", "四周", "统一型号"]
)
def test_numerals_inside_words_stay(word):
    assert normalise(word) == word


@pytest.mark.parametrize(
    "spellings",
    [
        ("WJ-8", "wj8", "WJ 8", "ｗｊ－８", "WJ杠八", "wj八"),
        ("CRTSⅢ型", "CRTS III型", "crts3型", "CRTS三型"),
        ("Ⅳ级", "四级", "IV级", "4级"),
        ("160N·m", "160牛米", "160Nm", "一百六十牛米"),
    ],
)
def test_spellings_of_one_thing_meet(spellings):
    assert len({to_atoms(normalise(spelling)) for spelling in spellings}) == 1


def test_a_number_never_matches_part_of_another():
    assert to_atoms("15") not in to_atoms("150") + to_atoms("1.5") + to_atoms("0.15")


@given(st.integers(1, 99_999_999))
def test_any_number_in_chinese_gives_its_digits(number):
    assert normalise(cn2an.an2cn(number) + "元") == f"{number}元"


@given(st.lists(st.text("零一二两三十百千万亿点米分之第条幺半0159.,-~ wjⅢ型") | st.text(), max_size=5))
def test_lines_stay_lines(lines):
    """The index normalises the pieces of a point together, and splits them apart again."""
    lines = [line.replace("\n", "") for line in lines] or [""]
    normalised = normalise("\n".join(lines))
    assert normalised.count("\n") == len(lines) - 1
    assert all(atom == BREAK or atom >= "一" for atom in to_atoms(normalised))


@pytest.mark.parametrize(
    ("spoken", "written"),
    [("三百五", "350"), ("一万二", "12000"), ("两千零五", "2005"), ("十五", "15"), ("二三十", "二三十")],
)
def test_a_scale_left_out_is_the_next_one_down(spoken, written):
    assert normalise(spoken + "元") == written + "元"


@pytest.mark.parametrize(
    ("typed", "plain"), [("w j 8扣件", "wj8扣件"), ("WJ 八", "wj8"), ("10 mm 20 km 3", "10 mm 20 km 3")]
)
def test_a_spelt_code_is_joined_and_units_are_not(typed, plain):
    assert normalise(typed) == plain
