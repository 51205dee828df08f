import pytest
from cn2an import an2cn
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge_base.clauses import clause_key, references
from knowledge_base.differences import changed_numbers, marked
from knowledge_base.text_tables import Paragraph, blocks, format_row


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("第二十七条", "27"),
        ("第27条", "27"),
        ("２７", "27"),
        ("第3.5.2条", "3.5.2"),
        ("3.10", "3.10"),
        ("A.2.1", "A.2.1"),
        ("第十条之一", "10-1"),
        ("第九条第二款", "9"),
        ("第2章 第15条", "15"),
        ("第一〇八条", "108"),
        ("第2章", ""),
        ("附件1", ""),
        ("一般规定", ""),
    ],
)
def test_clause_key(text, key):
    assert clause_key(text) == key


@settings(derandomize=True, max_examples=200)
@given(st.integers(1, 9999))
def test_chinese_numbers_agree_with_cn2an(number):
    assert clause_key(f"第{an2cn(number)}条") == str(number)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("违反本条例第五条、第七条至第九条的规定", [("", ("5", "7", "8", "9"))]),
        ("第五条第一款第二项和第十条之一", [("", ("5", "10-1"))]),
        ("按第3、4条办理", [("", ("3", "4"))]),
        ("依照《铁路法》第十八条和刑法第一百条", [("铁路法", ("18",)), ("刑法", ("100",))]),
        ("应符合本规范第5.2.1～5.2.3条", [("", ("5.2.1", "5.2.2", "5.2.3"))]),
        ("5.2.3的规定适用于站线", [("", ("5.2.3",))]),
        ("应符合TB 10621中4.1.2的要求", [("TB 10621", ("4.1.2",))]),
        ("应符合表5.2.1的规定，按1.5倍计", []),
    ],
)
def test_references(text, expected):
    assert [(found.document, found.clauses) for found in references(text)] == expected


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([*"第条之至、见款A.．1５十一 《》法", "第1条", "1.2.3"]), max_size=20).map(
        "".join
    )
)
def test_any_text_gives_references_whose_keys_are_stable(text):
    clause_key(text)
    for found in references(text):
        assert found.clauses
        assert 0 <= found.start < found.end <= len(text)
        assert all(clause_key(key) == key for key in found.clauses if len(key) < 5)


def test_blocks_keep_offsets_and_tell_tables_from_prose():
    text = "限值如下：\n| 项目 | 限值 |\n|---|---|\n| 轨距 | +6 |\n| 水平 |\n\n| 孤行 |"
    lead, table, lone = blocks(text)
    assert lead == Paragraph(0, 5, "限值如下：")
    assert table.heading.cells == ("项目", "限值")
    assert [row.cells for row in table.rows] == [("轨距", "+6"), ("水平", "")]
    assert text[table.rows[0].start : table.rows[0].end] == "| 轨距 | +6 |"
    assert lone.text == "| 孤行 |"


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("a|\\轨1", max_size=5), min_size=1, max_size=4))
def test_any_cells_survive_as_a_row(cells):
    (table,) = blocks(f"{format_row(cells)}\n{format_row(cells)}")
    assert list(table.rows[0].cells) == cells


def test_changes_are_marked_with_whole_numbers():
    before, after = (
        "无砟轨道的曲线地段最大超高不得超过175mm，每十五日检查。",
        "无砟轨道的曲线地段最大超高不得超过170mm，每十日检查。",
    )
    assert changed_numbers(before, after) == [("175", "170"), ("十五", "十")]
    assert marked(before, after) == "…最大超高不得超过【175→170】mm，每【十五→十】日检查。"
