import csv

import docx
import pytest
from openpyxl import load_workbook
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from common.errors import InputError
from entities.reports import read_report, read_reports, split_sentences
from entities.tables import report_tables, write_report
from tests.entities.marked import report

FINDINGS = report(
    "[3-6#梁]M[裂缝]D[1条]N，[L]C=[1.1m]V，[W]C=[0.1~0.2mm]V。",
    "=[3-2#梁]M[剥落]D、[露筋]D[6处]N，总[面积]C[0.85m²]V；[裂缝]D[2条]N\x07",
)


def sheets_of(path):
    tables = {sheet.title: list(sheet.values) for sheet in load_workbook(path)}
    return {
        name: [dict(zip(head, row, strict=True)) for row in rows] for name, (head, *rows) in tables.items()
    }


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_sentences_end_at_full_stops_and_not_in_numbers():
    assert split_sentences("宽0.2mm。 他说“好。”裂缝；\r\n渗水") == [
        "宽0.2mm。",
        "他说“好。”",
        "裂缝；",
        "渗水",
    ]


def test_findings_listed_one_a_line_are_not_joined(tmp_path):
    lines = [f"{n}-1#梁右侧腹板距墩顶两米处竖向裂缝1条，W=0.1mm" for n in range(1, 5)]
    (tmp_path / "a.txt").write_text("\n\n".join(lines), "gbk")
    assert [passage[:2] for passage in read_report(tmp_path / "a.txt")] == [
        (line, f"a.txt 第 {number} 行") for line, number in zip(lines, (1, 3, 5, 7), strict=True)
    ]


def test_a_word_tables_row_is_a_sentence_with_the_units_of_its_headings(tmp_path):
    document = docx.Document()
    document.add_paragraph("支座锈蚀。梁体完好。")
    table = document.add_table(0, 6)
    for row in ("序号 构件 病害 数量(条) 长度/m 照片", "1 2#梁 裂缝。 3 1.5 图1", "2 3#梁 渗水 / / 图2"):
        for cell, text in zip(table.add_row().cells, row.split(), strict=True):
            cell.text = text
    document.save(tmp_path / "a.docx")
    assert [passage[:2] for passage in read_report(tmp_path / "a.docx")] == [
        ("支座锈蚀。", "a.docx 第 1 段"),
        ("梁体完好。", "a.docx 第 1 段"),
        ("2#梁，裂缝，3条，长度1.5m", "a.docx 第 1 个表第 1 条"),
        ("3#梁，渗水", "a.docx 第 1 个表第 2 条"),
    ]


def test_a_table_without_headings_keeps_its_first_row(tmp_path):
    (tmp_path / "a.txt").write_text("1#梁\t裂缝\t2条\n2#梁\t破损\t1处\n", "utf-8")
    assert [passage.text for passage in read_report(tmp_path / "a.txt")] == [
        "1#梁，裂缝，2条",
        "2#梁，破损，1处",
    ]


def test_a_pdfs_sentences_know_their_page(tmp_path):
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(tmp_path / "a.pdf"))
    for text in ("支座锈蚀两处。", "桥墩破损一处。"):
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(72, 500, text)
        canvas.showPage()
    canvas.save()
    assert read_report(tmp_path / "a.pdf")[1][:2] == ("桥墩破损一处。", "a.pdf 第 2 页，全文第 2 段")


def test_a_report_is_read_once_and_told_from_another_of_its_name(tmp_path):
    paths = [tmp_path / folder / "a.txt" for folder in "xyx"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("支座锈蚀。", "utf-8")
    assert [passage.report for passage in read_reports(paths)] == [str(path) for path in paths[:2]]


def test_a_workbook_has_numbers_as_numbers_and_no_formula(tmp_path):
    assert write_report(tmp_path / "a.xlsx", *FINDINGS).records == 4
    sheets = sheets_of(tmp_path / "a.xlsx")
    assert columns(sheets["记录"], "病害", "数量原文", "数量", "共用数量", "数值1", "上限2", "出处") == [
        ("裂缝", "1条", 1, None, 1.1, 0.2, "第 1 段"),
        ("剥落", "6处", None, 6, 0.85, None, "第 2 段"),
        ("露筋", "6处", None, None, 0.85, None, "第 2 段"),
        ("裂缝", "2条", 2, None, None, None, "第 2 段"),
    ]
    assert sheets["记录"][1]["原文"].startswith("=3-2#梁")
    assert {cell.data_type for row in load_workbook(tmp_path / "a.xlsx")["记录"] for cell in row} == {
        "s",
        "n",
    }
    figures = ("数量（条）", "数量（处）", "面积（m²）")
    assert columns(sheets["按构件类别"], "构件类别", *figures) == [("梁", 3, 6, 0.85)]
    assert columns(sheets["按构件"], "构件", *figures) == [("3-2#梁", 2, 6, 0.85), ("3-6#梁", 1, None, None)]
    assert columns(sheets["按病害"], "病害", *figures, "共用，未计入") == [
        ("剥落", None, None, None, "6处、0.85m²"),
        ("裂缝", 3, None, None, None),
        ("露筋", None, None, None, "6处、0.85m²"),
    ]


def test_csv_has_its_totals_in_a_second_file(tmp_path):
    paths = write_report(tmp_path / "a.csv", *FINDINGS).paths
    records, totals = (list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in paths)
    assert paths[1].name == "a-合计.csv" and records[1]["原文"].startswith("'=")
    assert columns(totals, "汇总方式", "记录数", "数量（条）", "数量（处）")[-1] == ("总计", "4", "3", "6")
    with pytest.raises(InputError, match="xlsx"):
        write_report(tmp_path / "a.xls", *FINDINGS)


def test_members_of_one_name_in_two_reports_are_totalled_apart():
    passages, sentences = report("[1#梁]M[裂缝]D[1条]N", "[1#梁]M[裂缝]D[2条]N")
    passages = [passage._replace(report=name) for passage, name in zip(passages, "甲乙", strict=True)]
    tables = report_tables(passages, sentences)
    assert {row[0]: row[4] for row in tables["按构件"].rows} == {"甲": 1, "乙": 2}
    assert tables["按病害"].rows[0][:3] == ["裂缝", 2, 3]


def test_other_types_give_a_row_for_each_entity():
    tables = report_tables(*report("[水泵]件[漏油]因，[水泵]件异响"))
    assert [row[:4] for row in tables["记录"].rows] == [
        ("件", "水泵", 0, 2),
        ("因", "漏油", 2, 4),
        ("件", "水泵", 5, 7),
    ]
    assert tables["按类型"].rows == [("件", 2), ("因", 1)]
    assert tables["按实体"].rows == [("件", "水泵", 2), ("因", "漏油", 1)]
