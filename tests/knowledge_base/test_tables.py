import csv
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from common.errors import InputError, StorageError
from knowledge_base import limits
from knowledge_base.files import clean, decode
from knowledge_base.readers.number_formats import formatted
from knowledge_base.tables import read_table, scan_table, write_table

COLUMNS = {"title": ["标题", "问题"], "text": ["内容", "答案"]}
CLEAN = '问题,答案\n轨距,"1435 mm，\n直线地段"\n超高,175\n'
EXPECTED = [{"title": "轨距", "text": "1435 mm，\n直线地段"}, {"title": "超高", "text": "175"}]


def values(path):
    return [row.values for row in read_table(path, COLUMNS, ["text"])]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "gbk"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ("线路问答,\n内容,\n,\n" + CLEAN + ",\n\n", "gbk"),
        (CLEAN.replace("问题,答案", " TITLE ,内 容（必填）*"), "utf-8"),
        (CLEAN.replace("超高", "问题,答案\n超高"), "utf-8"),
        ('答案,备注,问题\n"1435 mm，\n直线地段",,轨距\n175,无,超高', "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content, encoding):
    assert values(write("表.csv", content, encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('问题,答案\n甲,"没有闭合\n乙,二\n', "第 2 行的英文引号"),
        ('问题,答案\n甲,一\n乙,"没有闭合\n丙,"三"\n', "第 3 行的英文引号"),
        ("问题,答案\n甲,一,二\n", "第 2 行：这一行的列数"),
        ("问题,答案\n甲,#NAME?\n", "错误值"),
        ("问题,备注\n甲,一\n", "缺少“内容”或“答案”或“text”.*现有的列是：问题、备注"),
        ("内容,内容\n甲,乙\n", "不止一列"),
        ("", "空文件"),
        ("\n,\n", "没有内容"),
        (b"%PDF-1.7\n", "其实是 .pdf"),
        (bytes(range(256)), "不是 UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        values(write("表.csv", content))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("=+-@'\"\t\n ,;|2~mm轨＝³", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_written_cells_are_no_formulas_and_read_back_unchanged(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_table(path, ["标题", "内容"], [("", cell) for cell in cells])
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@\t")) for row in csv.reader(file) for cell in row)
    assert [row["text"] for row in values(path)] == cells


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text("轨距超高联通铁路一为，。|-+ 0123456789mm±℃\n", max_size=40),
    st.sampled_from(["utf-8", "gbk", "utf-16"]),
)
def test_short_texts_are_decoded_rightly(tmp_path_factory, text, encoding):
    text = f"内容\n{text}"
    assert decode(tmp_path_factory.getbasetemp(), text.encode(encoding)) == clean(text)


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    path = write("old.csv", "旧的")

    def rows():
        yield ["一"]
        raise OSError(28, "No space left on device")

    with pytest.raises(StorageError, match="磁盘未满"):
        write_table(path, ["内容"], rows())
    assert path.read_text("utf-8") == "旧的"
    assert list(tmp_path.iterdir()) == [path]


def test_xlsx_gives_every_sheet_with_merged_cells_and_numbers_as_shown(tmp_path, knowledge, store):
    book = openpyxl.Workbook()
    sheet = book.active
    raised = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3"), " kg")
    rows = [
        ["维修问答"],
        ["文件", "条款", "内容"],
        ["甲规则", "3.10", "文本"],
        [None, 4.1, 0.05],
        [None, 5.9, raised],
    ]
    for row in [*rows, [None, 5.1, 1435], [None, 5.11, "末条"]]:
        sheet.append(row)
    sheet["B4"].number_format, sheet["C4"].number_format = "0.00", "0%"
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A3:A7")
    book.create_sheet("说明").append(["请勿改动"])
    second = book.create_sheet("第二页")
    for row in (["答案", "问题"], ["二", "另一页"], [None, "漏填"]):
        second.append(row)
    book.save(tmp_path / "问答.xlsx")

    report = "\n".join(knowledge.import_files([tmp_path / "问答.xlsx"]).lines())

    assert [(p.document, p.clause, p.text) for p in store.points()] == [
        ("甲规则", "3.10", "文本"),
        ("甲规则", "4.10", "5%"),
        ("甲规则", "5.9", "10³ kg"),
        ("甲规则", "5.10", "1435"),
        ("甲规则", "5.11", "末条"),
        ("", "", "二"),
    ]
    assert "工作表“说明”缺少" in report
    assert "工作表“第二页”第 3 行：内容是空的" in report


def test_xls_reads_like_xlsx(tmp_path, points_in):
    book = xlwt.Workbook()
    sheet = book.add_sheet("一")
    for column, name in enumerate(["文件", "条款", "内容"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "甲规则")
    sheet.write(1, 1, 3.1, xlwt.easyxf(num_format_str="0.00"))
    sheet.write(1, 2, "一")
    sheet.write(2, 1, 27)
    sheet.write(2, 2, "二")
    book.save(tmp_path / "旧.xls")
    found = [(point.document, point.clause, point.text) for point in points_in(tmp_path / "旧.xls")]
    assert found == [("甲规则", "3.10", "一"), ("甲规则", "27", "二")]


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("旧.doc", OLE + "WordDocument\0".encode("utf-16-le"), "另存为 Word 文档"),
        ("旧.wps", OLE + "WordDocument\0".encode("utf-16-le"), "另存为 Word 文档"),
        ("改名.docx", OLE + "WordDocument\0".encode("utf-16-le"), "是 .doc 格式"),
        ("密.xlsx", OLE + "EncryptedPackage".encode("utf-16-le"), "已加密"),
        ("断.docx", b"PK\x03\x04" + bytes(100), "不完整"),
        ("断.xls", OLE, "不完整"),
        ("网页.xls", b"<html><table></table></html>", "其实是文本或网页"),
        ("加密软件.xlsx", bytes(range(256)), "可能被文档加密软件加密"),
        ("讲义.pptx", b"slides", "不支持"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(write, knowledge, name, content, message):
    with pytest.raises(InputError, match=message):
        knowledge.import_files([write(name, content)])


def test_files_past_the_limits_are_refused(write, tmp_path, knowledge):
    with (tmp_path / "大.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "胀.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for index in range(limits.UNPACKED_BYTES // 2**24 + 1):
            archive.writestr(f"word/{index}", bytes(2**24))
    write("长.csv", "内容\n" + "一\n" * (limits.ROWS + 1))
    for name, message in [
        ("大.csv", "100 MB"),
        ("胀.docx", "解压后"),
        ("长.csv", "200000 行"),
        ("无.csv", "找不到"),
    ]:
        with pytest.raises(InputError, match=message):
            knowledge.import_files([tmp_path / name])


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (6, r"0.0\ \m\m", "6.0 mm"),
        (6, '"≤"0', "≤6"),
        (6, "+0;-0", "+6"),
        (-6, "+0;-0", "-6"),
        (-2.5, r"0.00_);[Red]\(0.00\)", "-2.50"),
        (12, "0‰", "12‰"),
        (7, '"第"General"条"', "第7条"),
        (7, "000", "007"),
        (1435, "#,##0", "1435"),
        (0.125, "0.##%", "12.5%"),
        (1 / 12, "# ?/??", "1/12"),
        (0.1 + 0.2, "General", "0.3"),
        (1500, "0.00E+00", "1500"),
        (3.1, "@", "3.1"),
    ],
)
def test_a_unit_or_sign_in_a_cell_format_is_kept(value, number_format, shown):
    assert formatted(value, number_format) == shown


def test_a_chapter_row_is_the_section_of_the_rows_below(write, points_in):
    rows = "第一章 总则,\n1.1,一\n第二章 线路,\n第一节 轨距,\n2.1,二\n第三章 附则,\n3.1,三\n"
    sections = [point.section for point in points_in(write("表.csv", f"条款编号,条款内容\n{rows}"))]
    assert sections == ["第一章 总则", "第二章 线路 / 第一节 轨距", "第三章 附则"]


def test_what_a_spreadsheet_did_to_a_csv_is_pointed_out(write, knowledge, store):
    rows = '3.9,九\n3.1,十\n="3.20",二十\n5月2日,日期\n6,"没有闭合\n7,长12"\n'
    notes = "".join(knowledge.import_files([write("表.csv", f"条款,内容\n{rows}")]).notes)
    assert [point.clause for point in store.points()] == ["3.9", "3.1", "3.20", "5月2日", "6"]
    for words in ("第 3 行：Excel 把条款号存成了 3.1", "第 5 行起有 1 行", "第 6 行的一个单元格里像是包进了"):
        assert words in notes


def test_rows_with_only_a_format_do_not_count_towards_the_limit(write, tmp_path, points_in, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 5)
    book = openpyxl.Workbook()
    for row in (["内容"], ["一"], *[[None]] * 9):
        book.active.append(row)
    for (cell,) in book.active["A3:A11"]:
        cell.number_format = "@"
    book.save(tmp_path / "表.xlsx")
    for path in (tmp_path / "表.xlsx", write("表.csv", "内容,标题\n一,\n" + ",\n" * 9)):
        assert [point.text for point in points_in(path)] == ["一"]


def test_a_name_in_brackets_is_cited_with_one_pair(write, points_in):
    assert (
        points_in(write("表.csv", "规章名称,条款,内容\n《甲规则》,第1条,一\n"))[0].source == "《甲规则》第1条"
    )


def test_a_glossary_with_only_its_header_is_refused(write, knowledge):
    with pytest.raises(InputError, match="只有表头"):
        knowledge.import_glossary(write("表.csv", "口语,规范用语\n"))


def test_struck_text_in_a_workbook_is_left_out_and_reported(tmp_path):
    book = openpyxl.Workbook()
    for value in ("内容", CellRichText("限速", TextBlock(InlineFont(strike=True), "120"), "80"), "作废"):
        book.active.append([value])
    book.active["A3"].font = Font(strike=True)
    book.save(tmp_path / "新.xlsx")
    old = xlwt.Workbook()
    sheet = old.add_sheet("一")
    for row, value in enumerate(("内容", "限速80", "作废", "作废")):
        sheet.write(row, 0, value, xlwt.easyxf(f"font: struck_out {row > 1}"))
    old.save(tmp_path / "旧.xls")
    for name in ("新.xlsx", "旧.xls"):
        scan = scan_table(tmp_path / name, COLUMNS, ["text"])
        assert [row.values["text"] for row in scan.rows] == ["限速80"]
        assert "2 处文字带删除线" in scan.notes[0]
