import numpy as np
import pytest

from knowledge_base.tables import read_table
from railqa import InputError
from train.evaluation import rank_of

QUESTIONS = """question,ids,answer,kind
三型轨道板多厚,slab-3,210mm,value
WJ-8扣件螺栓扭矩多少,nothing|clip-8,没有这几个字,value
WJ-8扣件螺栓扭矩是多少,clip-7,,mislabelled
今天中午吃什么,,,absent
二型轨道板多厚,,,absent
"""


def write(tmp_path, text, encoding="utf-8"):
    (tmp_path / "questions.csv").write_text(text, encoding=encoding)
    return tmp_path / "questions.csv"


def test_scores_and_misses(trained, tmp_path):
    evaluation = trained.evaluate(write(tmp_path, QUESTIONS))
    scores = evaluation.to_json()
    expected = {
        "hit@1": 2 / 3,
        "hit@3": 1,
        "mrr": 2.5 / 3,
        "pairwise": (2 + 14 / 15) / 3,
        "answered_precision": 2 / 4,
    }
    expected |= {"unanswerable_refused": 0.5, "answerable_refused": 0, "answer_contains": 0.5}
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    assert set(scores["channels"]) == {"bm25", "pinyin", "cnn"}
    assert scores["by_kind"]["value"]["channels"]["bm25"]["hit@1"] == 1
    evaluation.write_misses(tmp_path / "misses.csv")
    misses = read_table(tmp_path / "misses.csv", {"question": (), "found": (), "rank": ()}, ["question"])
    assert [(row.values["found"], row.values["rank"]) for row in misses] == [("clip-8", "2"), ("slab-2", "")]


def test_a_tie_counts_against_the_right_point():
    assert rank_of(np.zeros(5, np.float32), [0]) == 5


def test_the_right_point_can_be_named_by_its_clause(untrained, tmp_path):
    path = write(tmp_path, "问题;文件;条款\n车坏在道口怎么办;《安全办法》;27\n", "gbk")
    assert untrained.read_questions(path)[0].ids == ("crossing",)


def test_questions_that_were_trained_on_are_counted(untrained, tmp_path):
    untrained.store.links.add([("三型轨道板多厚", "slab-3")])
    assert untrained.evaluate(write(tmp_path, QUESTIONS)).seen == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,ids\n多厚,slab-9\n", "第 2 行的知识点 slab-9 不在知识库中"),
        ("question,answer\n多厚,210mm\n", "ids 列"),
        ("question,ids\n,slab-3\n", "第 2 行没有问题"),
        (f"question,ids\n{'轨' * 1001},slab-3\n", "第 2 行的问题"),
        ("question,ids\n", "没有问题"),
    ],
)
def test_bad_question_files(untrained, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        untrained.evaluate(write(tmp_path, text))
