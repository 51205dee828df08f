import pytest

from common.errors import InputError
from knowledge_base.point import Point
from train.question_sets import read_questions

POINTS = [
    Point("law-1", "甲", "中华人民共和国铁路法", clause="第一条"),
    Point("law-2", "乙", "中华人民共和国铁路法", clause="第二条"),
    Point("annex-1", "丙", "中华人民共和国铁路法", clause="附件1 第一条"),
    Point("rule-1", "丁", "道口办法", clause="第一条"),
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "问题.csv").write_text(content, "utf-8")
        return read_questions(tmp_path / "问题.csv", POINTS)

    return read


@pytest.mark.parametrize(
    ("place", "ids"),
    [
        ("《铁路法》,第1条", ("law-1",)),
        ("铁路法,附件1 第一条", ("annex-1",)),
        ("铁路法,第一条|第二条", ("law-1", "law-2")),
        (",2", ("law-2",)),
        (",", ()),
    ],
)
def test_a_clause_is_found_however_it_is_written(read, place, ids):
    assert read(f"问题,文件,条款\n问,{place}\n")[0].ids == ids


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("问题,条款\n问,第一条\n", "第 2 行的“第一条”在几个文件里都有"),
        ("问题,文件,条款\n问,道口办法,第二条\n", "第 2 行的“道口办法第二条”不在知识库中"),
        ("问法,ids\n问,law-1\n", "缺少“问题”"),
    ],
)
def test_a_doubtful_label_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
