import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from common.errors import InputError
from knowledge_base.sources import read_points

W = nsdecls("w")


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def saved(document, tmp_path):
    def save():
        document.save(tmp_path / "规则.docx")
        return tmp_path / "规则.docx"

    return save


def define_list(document, *levels, restart=None):
    """Each level is (format, text, start). List 91 restarts list 90."""
    xml = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/>'
        + (f'<w:lvlRestart w:val="{restart}"/>' if restart is not None else "")
        + "</w:lvl>"
        for depth, (form, text, start) in enumerate(levels)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{xml}</w:abstractNum>'))
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="20"/></w:lvlOverride>'
    for number, extra in ((90, ""), (91, override)):
        numbering.append(
            parse_xml(f'<w:num {W} w:numId="{number}"><w:abstractNumId w:val="90"/>{extra}</w:num>')
        )


def number(element, depth=0, list_id=90):
    xml = f'<w:numPr {W}><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    element.get_or_add_pPr().append(parse_xml(xml))


def add_item(document, text, depth=0, list_id=90):
    paragraph = document.add_paragraph(text)._p
    number(paragraph, depth, list_id)
    return paragraph


def test_generated_numbers_are_rebuilt(document, saved, clauses_in):
    define_list(document, ("decimal", "第%1条", 12), ("chineseCounting", "（%2）", 1))
    for text, depth in [("甲：", 0), ("子；", 1), ("丑。", 1), ("乙：", 0), ("寅。", 1)]:
        add_item(document, text, depth)
    add_item(document, "丙。", list_id=91)
    assert clauses_in(saved()) == {
        "第12条": "甲：\n（一） 子；\n（二） 丑。",
        "第13条": "乙：\n（一） 寅。",
        "第20条": "丙。",
    }


def test_numbers_come_from_styles_and_articles_run_on_through_chapters(document, saved, points_in):
    define_list(
        document, ("chineseCountingThousand", "第%1章", 1), ("chineseCounting", "第%2条", 10), restart=0
    )
    number(document.styles["Heading 1"].element)
    document.add_paragraph("示例须知", "Title")
    for chapter in ("总则", "线路"):
        document.add_heading(chapter)
        add_item(document, f"{chapter}的内容。", 1)
    assert [(point.document, point.section, point.clause) for point in points_in(saved())] == [
        ("示例须知", "第一章 总则", "第十条"),
        ("示例须知", "第二章 线路", "第十一条"),
    ]


def test_tracked_deletions_are_left_out_and_take_no_number(document, saved, clauses_in):
    define_list(document, ("decimal", "5.2.%1", 1))
    first = add_item(document, "限速")
    first.append(parse_xml(f"<w:del {W}><w:r><w:delText>120</w:delText></w:r></w:del>"))
    first.append(parse_xml(f"<w:ins {W}><w:r><w:t>80 km/h。</w:t></w:r></w:ins>"))
    gone = add_item(document, "")
    gone.pPr.append(parse_xml(f"<w:rPr {W}><w:del/></w:rPr>"))
    gone.append(parse_xml(f"<w:del {W}><w:r><w:delText>删去的一条。</w:delText></w:r></w:del>"))
    add_item(document, "保留。")
    assert clauses_in(saved()) == {"5.2.1": "限速80 km/h。", "5.2.2": "保留。"}


def test_a_term_keeps_the_number_that_stands_above_it(document, saved, points_in):
    define_list(document, ("decimal", "3.%1", 1))
    for term in ("轨距", "超高"):
        add_item(document, "")
        document.add_paragraph(term)
        document.add_paragraph("定义。")
    assert [(point.clause, point.title) for point in points_in(saved())] == [("3.1", "轨距"), ("3.2", "超高")]


def test_raised_digits_and_symbols_keep_their_meaning(document, saved, clauses_in):
    document.styles.add_style("toc 1", 1)
    document.add_paragraph("第一条 用量\t1", "toc 1")
    paragraph = document.add_paragraph("第一条 10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run("隐藏").font.hidden = True
    paragraph.add_run()._r.append(parse_xml(f'<w:sym {W} w:font="Symbol" w:char="F0B1"/>'))
    paragraph.add_run("5。")
    assert clauses_in(saved()) == {"第一条": "10³±5。"}


def test_a_table_with_merged_cells_reads_row_by_row(document, saved, clauses_in):
    document.add_paragraph("第一条 限值见下表。")
    table = document.add_table(6, 3)
    for (top, left, bottom, right), text in {
        (0, 0, 0, 2): "轨距限值",
        (1, 0, 2, 0): "线别",
        (1, 1, 1, 2): "偏差（mm）",
        (2, 1, 2, 1): "验收",
        (2, 2, 2, 2): "补修",
        (3, 0, 4, 0): "正线",
        (3, 1, 3, 1): "+2\n-2",
        (3, 2, 3, 2): "6",
        (4, 1, 4, 2): "4",
        (5, 0, 5, 2): "注：不含加宽。",
    }.items():
        table.cell(top, left).merge(table.cell(bottom, right)).text = text
    assert clauses_in(saved())["第一条"].split("\n")[1:] == [
        "轨距限值",
        "| 线别 | 偏差（mm） 验收 | 偏差（mm） 补修 |",
        "| 正线 | +2 -2 | 6 |",
        "| 正线 | 4 | 4 |",
        "注：不含加宽。",
    ]


def test_a_misnamed_or_empty_document_is_refused(saved, write, points_in):
    with pytest.raises(InputError, match=r"其实是 \.docx"):
        points_in(write("规则.pdf", saved().read_bytes()))
    with pytest.raises(InputError, match="没有可导入的内容"):
        points_in(saved())


def test_struck_text_is_left_out_and_reported(document, saved):
    paragraph = document.add_paragraph("第一条 限速")
    paragraph.add_run("120").font.strike = True
    paragraph.add_run("80 km/h。")
    reading = read_points(saved())
    assert reading.entries[0].point.text == "限速80 km/h。"
    assert "1 处文字带删除线" in reading.notes[0]


def test_styled_items_stay_in_their_article(document, saved, clauses_in):
    document.add_paragraph("第一条 分为两类。")
    document.add_heading("（一）正线", 4)
    document.add_paragraph("每月检查。")
    assert clauses_in(saved()) == {"第一条": "分为两类。\n（一）正线\n每月检查。"}


def test_paragraphs_and_tables_inside_a_cell_stay_apart(document, saved, clauses_in):
    document.add_paragraph("第一条 见下表。")
    table = document.add_table(2, 2)
    for index, text in enumerate(["作业\n项目", "限值", "检查工具\n设置防护"]):
        table.cell(*divmod(index, 2)).text = text
    inner = table.cell(1, 1).add_table(2, 2)
    for index, text in enumerate(["正线", "2", "站线", "3"]):
        inner.cell(*divmod(index, 2)).text = text
    rows = ["| 作业项目 | 限值 |", "| 检查工具 设置防护 | 正线 2；站线 3； |"]
    assert clauses_in(saved())["第一条"].split("\n")[1:] == rows
