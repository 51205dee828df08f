from dataclasses import replace

import pytest

from common.errors import InputError
from knowledge_base.checks import Fault, check
from knowledge_base.editing import EditConflict
from knowledge_base.point import Point
from knowledge_base.store import Store


@pytest.fixture
def filled(write, knowledge):
    knowledge.import_files(
        [write("a.csv", "id,文件,内容\na,甲,轨距 100%\nx,乙,水平\nb,甲,轨距加宽\nc,甲,超高\n")]
    )
    return knowledge


def ids(points):
    return "".join(point.id if point else "-" for point in points)


def edit(knowledge, point_id, text):
    point = knowledge.get(point_id)
    return knowledge.edit(replace(point, text=text), knowledge.version(point), author="王工")


def test_browsing(filled, store):
    assert ids(store.points()) == "abcx"
    assert [(document.name, document.points) for document in filled.documents()] == [("甲", 3), ("乙", 1)]
    assert [ids(filled.neighbours(point_id)) for point_id in "abcx"] == ["-b", "ac", "b-", "--"]
    page = filled.search("轨距 甲", offset=1, limit=5)
    assert (ids(page.points), page.total) == ("b", 2)
    assert ids(filled.search("%").points) == "a"


def test_the_second_of_two_editors_is_told_and_overwrites_nothing(filled):
    opened = filled.get("b")
    first = edit(filled, "b", "第一位")
    with pytest.raises(EditConflict) as caught:
        filled.edit(replace(opened, text="第二位"), filled.version(opened))
    assert caught.value.current == first == filled.contents("甲")[1]


def test_a_removed_point_stays_gone_and_an_unknown_name_removes_nothing(filled, store):
    with pytest.raises(InputError, match="“z”"):
        filled.remove(["a", "z"])
    with pytest.raises(InputError, match="现有的文件：甲、乙"):
        filled.remove(document="丙")
    assert filled.remove(["b"]) == filled.remove(document="《乙》") == 1
    with Store.open(store.home, store.database.url) as reopened:
        assert ids(reopened.points()) == "ac"


def test_undo_walks_back_through_every_state_under_new_revisions(filled, store, write):
    states, revisions = [], {store.revision()}
    for change in (
        lambda: edit(filled, "a", "一改"),
        lambda: edit(filled, "a", "二改"),
        lambda: filled.remove(["a"]),
        lambda: filled.add(Point("a", "重来")),
        lambda: filled.import_glossary(write("g.csv", "口语,规范用语\n石子|石渣,道砟\n")),
        lambda: filled.remove_glossary(["石子"]),
    ):
        states.append((store.points(), filled.glossary()))
        change()
        revisions.add(store.revision())
    assert filled.glossary() == [("石渣", "道砟")]
    for state in reversed(states):
        filled.undo()
        assert (store.points(), filled.glossary()) == state
        revisions.add(store.revision())
    assert len(revisions) == 13
    filled.undo()
    assert store.points() == []
    with pytest.raises(InputError, match="没有可以撤销"):
        filled.undo()


def test_an_earlier_change_is_undone_only_if_no_later_work_would_be_lost(filled, store):
    edit(filled, "a", "改甲")
    filled.remove(["b"])
    filled.add(Point("b", "新的乙"))
    for number, later in [(1, 4), (3, 4)]:
        with pytest.raises(InputError, match=f"#{later} 改过"):
            filled.undo(number)
    filled.undo(2)
    assert (filled.get("a").text, filled.get("b").text) == ("轨距 100%", "新的乙")
    filled.undo(5)
    assert filled.get("a").text == "改甲"
    assert [(c.number, c.author, c.undone) for c in filled.history("a")][1:3] == [
        (5, "", True),
        (2, "王工", False),
    ]


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        ("标准轨距为1435 mm。", "标准轨距为 1435mm", Fault.DUPLICATE),
        ("曲线最大超高不得超过175 mm。", "另有规定。曲线最大超高不应大于150mm。", Fault.CONFLICT),
        ("速度为200 km/h时，轨距偏差不大于2 mm。", "速度为200 km/h时，轨距偏差不大于3 mm。", Fault.CONFLICT),
        ("速度为200 km/h时，轨距偏差不大于2 mm。", "速度为160 km/h时，轨距偏差不大于3 mm。", None),
        ("正线最大超高不得超过175 mm。", "站线最大超高不得超过150 mm。", None),
        ("正线半径为3500 m；困难条件下不小于2800 m。", "站线半径为400 m；困难条件下不小于300 m。", None),
        ("| 项目 | 限值 |\n| 轨距 | 2 |", "| 项目 | 限值 |\n| 轨距 | 3 |\n| 水平 | 2 |", Fault.CONFLICT),
        ("正线：\n| 项目 | 限值 |\n| 轨距 | 2 |", "站线：\n| 项目 | 限值 |\n| 轨距 | 3 |", None),
        ("按本规则第二条至第三条办理。", "其他。", Fault.BROKEN_REFERENCE),
        ("按《甲规则》第九条办理。", "其他。", Fault.BROKEN_REFERENCE),
        ("按本规则第二条和《未收录的法》第九条办理。", "其他。", None),
    ],
)
def test_check(first, second, fault):
    points = [Point("a", first, "甲规则", clause="第一条"), Point("b", second, "甲规则", clause="第二条")]
    assert [finding.fault for finding in check(points)] == ([fault] if fault else [])
