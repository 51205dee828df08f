"""Reports from their files to their totals, with a pattern for a tagger so that only the rules are tested."""

import re
import textwrap

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from entities.reports import read_pasted, read_report
from entities.spans import Sentence, Span
from entities.tables import report_tables, to_tag
from tests.entities.marked import TYPES

ENTITY = re.compile(
    r"(?P<M>(?:\d[\d-]*#)?(?:横隔板|支座|主梁|盖梁|栏杆)|\d[\d-]*#[梁墩])|(?P<L>第\d孔|[左右]幅|[腹底]板|墩身)"
    r"|(?P<D>裂缝|开裂|露筋|破损|渗水|剥落|锈蚀)|(?P<N>\d+[处条个])|(?P<C>长度|宽度|面积)|(?P<V>[\d.]+(?:mm|m²|m))"
)


class Tabulated:
    def __init__(self, path):
        passages, self.warnings = to_tag(read_report(path), TYPES.values()), []
        found = [(each.text, ENTITY.finditer(each.text)) for each in passages]
        tagged = [
            Sentence(text, tuple(Span(*each.span(), TYPES[each.lastgroup]) for each in spans))
            for text, spans in found
        ]
        self.tables = report_tables(passages, tagged, TYPES.values(), self.warnings.append)

    def rows(self, *names, sheet="记录"):
        header, rows = self.tables[sheet].header, self.tables[sheet].rows
        cells = ([row[header.index(name)] for name in names] for row in rows)
        return [" ".join(str(cell) for cell in row if cell not in (None, "")) for row in cells]

    @property
    def total(self):
        table = self.tables["总计"]
        cells = zip(table.header, table.rows[0], strict=True)
        return {name[3:-1]: cell for name, cell in cells if cell and name.endswith("）")}


@pytest.fixture
def text(tmp_path):
    def tabulate(*lines, name="a.txt"):
        (tmp_path / name).write_text("\n".join(lines), "gb18030", newline="\r\n")
        return Tabulated(tmp_path / name)

    return tabulate


@pytest.fixture
def word(tmp_path):
    def tabulate(*blocks):
        """A string is a paragraph (# for a heading), and a list a table (^ for a cell merged upwards)."""
        document = docx.Document()
        for block in blocks:
            if isinstance(block, str):
                level = len(block) - len(block.lstrip("#"))
                document.add_paragraph(block[level:], f"Heading {level}" if level else None)
                continue
            table = document.add_table(len(block), len(block[0].split("|")))
            for row, cells in enumerate(block):
                for column, cell in enumerate(cells.split("|")):
                    if cell == "^":
                        table.cell(row - 1, column).merge(table.cell(row, column))
                    else:
                        table.cell(row, column).text = cell
        document.save(tmp_path / "a.docx")
        return Tabulated(tmp_path / "a.docx")

    return tabulate


@pytest.mark.parametrize(
    ("rows", "total", "records"),
    [
        (["4#墩|剥落|6|1.5", "^|露筋|^|^", "^|渗水|^|^"], {"处": 6, "m": 1.5}, 3),
        (["4#墩|剥落|6|1.5", "^|露筋|6|1.5"], {"处": 12, "m": 3.0}, 2),
        (["4#墩|剥落|2|1.5", "^|露筋|3|^"], {"处": 5, "m": 1.5}, 2),
        (["4#墩|剥落|6|/", "5#墩|^|^|/", "6#墩|^|6|/"], {"处": 12}, 3),
        (["4#墩|裂缝|3|0.5", "^|^|^|0.7", "^|^|^|0.5"], {"处": 3}, 1),
        (["4#墩|裂缝|/|0.5", "^|^|/|0.7"], {"m": 1.2}, 2),
    ],
)
def test_a_cell_merged_down_is_counted_once(word, rows, total, records):
    report = word(["构件|病害|数量|总长度(m)", "1#墩|渗水|/|/", *rows])
    assert (report.total, len(report.rows("病害"))) == (total, records + 1)


def test_rows_under_one_count_are_its_measurements(word):
    assert word(["构件|病害|数量(条)|长度(m)", "4#墩|裂缝|2|0.5", "^|^|^|0.7"]).total == {"条": 2, "m": 1.2}


def test_members_and_places_come_down_from_headings(word):
    report = word(
        *("#上部结构", "##第3孔", "###2#梁", "腹板裂缝2条。", "##第4孔", "2#梁裂缝1条。"),
        *("#3#墩", "墩身破损1处。", "盖梁渗水2处。", "4#墩破损1处。", "#其他", "锈蚀5处。"),
    )
    assert report.rows("所在", "构件", "记录数", sheet="按构件") == [
        *("3#墩 1", "4#墩 1", "第3孔 2#梁 1", "第4孔 2#梁 1", "3#墩 盖梁 1", "（未写明） 1")
    ]


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ("一、3#墩|（1）破损1处；|（2）渗水2处。|二、其他|锈蚀1处。", "3#墩 破损|3#墩 渗水|（未写明） 锈蚀"),
        ("2.1 3#墩|2.1.1 墩身|破损1处|2.2 4#墩|渗水1处", "3#墩 墩身 破损|4#墩 渗水"),
        ("3#墩|渗水|破损1处|桥面系|栏杆锈蚀1处", "3#墩 渗水|3#墩 破损|栏杆 锈蚀"),
        ("3#墩病害如下：|1. 破损1处。|2. 渗水。", "3#墩 破损|3#墩 渗水"),
        ("（1）3#墩|破损1处。|（2）4#墩渗水1处。|锈蚀1处。", "3#墩 破损|4#墩 渗水|（未写明） 锈蚀"),
        ("（1）2#支座锈蚀|栏杆锈蚀2处。", "2#支座 锈蚀|栏杆 锈蚀"),
        ("（1）5#墩完好|破损1处。", "（未写明） 破损"),
        ("1.1 3#支座|支座锈蚀1处。", "3#支座 锈蚀"),
        ("1.1 主梁裂缝|3-1#梁2条。|1.2 支座锈蚀", "3-1#梁 裂缝|支座 锈蚀"),
        ("表1 裂缝统计表|构件\t长度(m)|1#梁\t0.4|2#梁\t0.5|栏杆共20处。", "1#梁 裂缝|2#梁 裂缝"),
    ],
)
def test_headings_without_a_style(text, lines, rows):
    assert text(*lines.split("|")).rows("构件", "位置", "病害") == rows.split("|")


def test_the_halves_of_a_bridge_have_their_own_piers(text):
    report = text("一、左幅", "1#墩破损1处。", "二、右幅", "1#墩破损2处。")
    assert report.rows("所在", "构件", "数量（处）", sheet="按构件") == ["右幅 1#墩 2", "左幅 1#墩 1"]


@pytest.mark.parametrize(
    ("summary", "total"),
    [
        ("二、检查结论|主梁共有裂缝3条，总长度4m。", {}),
        ("二、小结|3-1#梁开裂2条。", {}),
        ("二、结论|全桥病害共9处。", {}),
        ("二、结论|4#墩剥落、露筋6处。", {}),
        ("二、结论|3-9#梁裂缝1条，栏杆剥落4处。", {"条": 4, "处": 10}),
        ("二、病害及处治建议|3-1#梁底板裂缝4条。", {"条": 7}),
        ("主梁裂缝3条，详见表1。", {}),
        ("图2 3-1#梁裂缝2条", {}),
        ("构件\t病害\t数量(条)\t长度(m)|3-2#梁\t裂缝\t1\t1.50", {}),
        ("3-2#梁裂缝1条，长度1.5m。", {"条": 4, "m": 3.0}),
    ],
)
def test_what_is_said_again_is_counted_once(text, summary, total):
    details = ("一、检查结果", "3-1#梁裂缝2条。", "3-2#梁裂缝1条，长度1.5m。", "4#墩剥落6处。")
    report = text(*details, *summary.split("|"))
    assert report.total == {"条": 3, "处": 6, "m": 1.5} | total
    assert report.warnings == [] or "9处" in summary


def test_a_summary_is_counted_where_there_are_no_details_and_reported_where_they_fall_short(text):
    assert text("支座锈蚀。", "一、结论", "支座锈蚀5处。").total == {"处": 5}
    report = text("一、概述", "主梁裂缝46条。", "二、结果", "1#梁裂缝3条。", "1#梁裂缝3条。")
    assert report.total == {"条": 6} and "46条，明细里只数到6条" in report.warnings[0]
    assert report.rows("备注")[2] == "与 a.txt 第 4 行相同，都已计入，请核对"


@pytest.mark.parametrize(("name", "separator"), [("a.CSV", ","), ("a.txt", "\t")])
def test_a_table_saved_from_excel(text, name, separator):
    rows = [
        "序号,支座编号,病害,数量,维修建议",
        "1,3-2,锈蚀,2,除去锈蚀。",
        ",,开裂,1,",
        "3,同上,破损,4,",
        "合计,,,7,",
    ]
    report = text(*(row.replace(",", separator) for row in rows), name=name)
    assert report.rows("构件", "病害", "数量") == ["3-2#支座 锈蚀 2", "3-2#支座 开裂 1", "3-2#支座 破损 4"]
    assert report.warnings == []


@pytest.mark.parametrize("width", range(24, 44))
def test_hard_wrapped_lines_are_joined(width):
    paragraphs = [
        "3-1#梁左侧腹板距梁端2.5m处存在竖向裂缝12条，裂缝总长度为11.5m；底板混凝土剥落、露筋3处，累计面积0.32㎡。",
        "一、下部结构",
        "墩身上游侧水位线附近的混凝土存在大面积的冲蚀以及破损11处，深度约为4cm，总面积为1.25㎡。",
    ]
    lines = [line for each in paragraphs for line in textwrap.wrap(each, width, break_on_hyphens=False)]
    assert read_pasted("\n".join(lines)) == read_pasted("\n\n".join(paragraphs))


@pytest.mark.parametrize(
    "text", ["3.5m处破损", "1、2#墩破损", "3 号墩破损", "2.5米处破损", "图中有裂缝", "第3节段裂缝"]
)
def test_a_measure_or_a_member_is_not_taken_for_a_paragraphs_number(text, tmp_path):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert [(each.text, each.number) for each in read_report(tmp_path / "a.txt")] == [(text, "")]


def test_pasted_text_keeps_its_numbers():
    assert read_pasted("35 千伏线路跳闸。\n（2）主变漏油") == ["35 千伏线路跳闸。", "（2）主变漏油"]


def test_a_pdfs_findings_without_full_stops_stay_apart(tmp_path):
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.setFont("STSong-Light", 12)
    for number in (1, 2, 3):
        canvas.drawString(72, 700 - 16 * number, f"{number}-1#梁裂缝1条，长度{number}m")
    canvas.save()
    assert Tabulated(tmp_path / "a.pdf").total == {"条": 3, "m": 6}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [
                    "一、",
                    "（1）",
                    "结论",
                    "3#墩",
                    "主梁",
                    "裂缝",
                    "破损",
                    "2处",
                    "长度1m",
                    "，",
                    "。",
                    "\t",
                    "见表",
                    "：",
                ]
            ),
            max_size=7,
        ).map("".join),
        max_size=8,
    )
)
def test_no_report_counts_more_than_it_says(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "random.txt"
    path.write_text("\n".join([*lines, "", "十、其他", "栏杆锈蚀。"]), "utf-8")
    assert Tabulated(path).total.get("处", 0) <= 2 * "".join(lines).count("2处")
