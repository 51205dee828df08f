import pytest
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.sources import read_points

FONT = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(FONT))
FULL = "道床应保持饱满均匀和整齐并应根据脏污程度有计划地进行清筛以便保持弹性和排水"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "规则.pdf"


@pytest.fixture
def canvas(path):
    return Canvas(str(path))


def put(canvas, x, y, text, size=12):
    canvas.setFont(FONT, size)
    canvas.drawString(x, y, text)


def add_page(canvas, lines, header="示例规则汇编"):
    put(canvas, 250, 790, header, 10)
    put(canvas, 280, 40, f"- {canvas.getPageNumber()} -", 10)
    for index, line in enumerate(lines):
        put(canvas, 72, 740 - 20 * index, line)
    canvas.showPage()


def draw_table(canvas, rows, top=700):
    """An empty first cell is merged with the one above it."""
    for index, row in enumerate(rows):
        y = top - 20 * index
        canvas.line(72 if row[0] else 172, y, 372, y)
        for column, text in enumerate(row):
            put(canvas, 76 + 100 * column, y - 15, text)
    bottom = top - 20 * len(rows)
    canvas.line(72, bottom, 372, bottom)
    for x in (72, 172, 272, 372):
        canvas.line(x, top, x, bottom)


def test_a_clause_runs_on_across_pages_without_their_furniture(canvas, path, points_in):
    add_page(canvas, ["第一条 简短的一条。", "第二条　" + FULL[4:], FULL])
    add_page(canvas, ["第九条规定的" + FULL[6:], "良好。", "另起一段。", "第三条 末条。"])
    canvas.save()
    assert [(point.clause, point.page, point.text) for point in points_in(path)] == [
        ("第一条", 1, "简短的一条。"),
        ("第二条", 1, f"{FULL[4:]}{FULL}第九条规定的{FULL[6:]}良好。\n另起一段。"),
        ("第三条", 2, "末条。"),
    ]


def test_short_lines_at_the_very_edge_are_still_text(canvas, path, clauses_in):
    for number in (1, 2, 3):
        put(canvas, 72, 810, f"第{number}条 半径为{number}00 m时，应限速")
        put(canvas, 72, 790, f"{number}5 km/h。")
        canvas.showPage()
    canvas.save()
    assert clauses_in(path) == {f"第{n}条": f"半径为{n}00 m时，应限速{n}5 km/h。" for n in (1, 2, 3)}


def test_headers_that_name_the_chapter_go_and_the_chapters_stay(canvas, path, points_in):
    for number, chapter in enumerate(
        ["第一章 总则", "第一章 总则", "第二章 线路", "第三章 道岔", "第三章 道岔"], 1
    ):
        heading = [chapter] if number in (1, 3, 4) else []
        add_page(canvas, [*heading, f"第{number}条 相同的内容。", "下一段。"], header=f"示例规则 {chapter}")
    canvas.save()
    points = points_in(path)
    assert [point.section[1] for point in points] == list("一一二三三")
    assert {point.text for point in points} == {"相同的内容。\n下一段。"}


def test_a_table_keeps_merged_cells_across_a_page_break(canvas, path, clauses_in):
    heading = ["线别", "项目", "限值"]
    draw_table(canvas, [heading, ["正线", "轨距", "2"], ["", "水平", "3"]])
    add_page(canvas, ["第一条 见下表。"])
    draw_table(canvas, [heading, [" ", "高低", "4"], ["站线", "轨距", "5"]])
    add_page(canvas, ["续表"])
    canvas.save()
    assert clauses_in(path)["第一条"].split("\n")[1:] == [
        "| 线别 | 项目 | 限值 |",
        "| 正线 | 轨距 | 2 |",
        "| 正线 | 水平 | 3 |",
        "| 正线 | 高低 | 4 |",
        "| 站线 | 轨距 | 5 |",
    ]


def test_pages_that_cannot_be_read_are_named(canvas, path):
    canvas.saveState()
    canvas.rotate(40)
    put(canvas, 400, 380, "内部资料", 40)
    canvas.restoreState()
    add_page(canvas, ["第一条 可以读。"])
    canvas.drawInlineImage(Image.new("L", (8, 8)), 50, 80, 500, 680)
    add_page(canvas, [])
    # Codes that the font maps to no character.
    canvas.addLiteral(r"BT /F1 12 Tf 72 700 Td (\001\002\003\004\005\006\001\002\003\004) Tj ET")
    canvas.showPage()
    add_page(canvas, ["第四条 也可以读。"])
    canvas.save()
    reading = read_points(path)
    assert [entry.point.text for entry in reading.entries] == ["可以读。", "也可以读。"]
    for words in ("第 2 页是扫描件", "第 3 页的文字认不出", "水印“内部资料”", "第一条 之后是 第四条"):
        assert words in "".join(reading.notes)


def test_an_encrypted_cut_or_overlong_file_is_refused(path, write):
    for options, pages, message in [({"encrypt": "secret"}, 1, "已加密"), ({}, limits.PAGES + 1, "2000 页")]:
        canvas = Canvas(str(path), **options)
        for _ in range(pages):
            canvas.showPage()
        canvas.save()
        with pytest.raises(InputError, match=message):
            read_points(path)
    with pytest.raises(InputError, match="不完整"):
        read_points(write("断.pdf", path.read_bytes()[:5000]))


def test_two_columns_are_read_one_after_the_other(canvas, path, clauses_in):
    texts = {f"第{number}条": f"{FULL[:32]}{'甲乙丙丁戊己'[number - 1]}。" for number in range(1, 7)}
    lines = [part for name, text in texts.items() for part in (f"{name} {text[:14]}", text[14:31], text[31:])]
    for index, line in enumerate(lines):
        put(canvas, 72 + 250 * (index // 10), 700 - 20 * (index % 10), line)
    add_page(canvas, [])
    add_page(canvas, [])
    canvas.save()
    assert clauses_in(path) == texts


def test_a_row_cut_by_the_page_is_one_row(canvas, path, clauses_in):
    draw_table(canvas, [["线别", "周期", "要求"], ["正线", "每月", "雨季和冬季都应当"]])
    add_page(canvas, ["第一条 见下表。"])
    draw_table(canvas, [[" ", "", "加密。"], ["站线", "每季", "无"]])
    add_page(canvas, [])
    canvas.save()
    rows = ["| 正线 | 每月 | 雨季和冬季都应当加密。 |", "| 站线 | 每季 | 无 |"]
    assert clauses_in(path)["第一条"].split("\n")[2:] == rows


@pytest.mark.parametrize("uprights", [(), (172, 272), (72, 372)])
def test_a_table_with_few_rules_keeps_its_columns(canvas, path, clauses_in, uprights):
    for y, row in [
        (685, ["线别", "项目", "限值"]),
        (665, ["正线", "轨距以及水平和", "2"]),
        (650, ["", "高低", ""]),
        (630, ["站线", "", "5"]),
    ]:
        for column, text in enumerate(row):
            put(canvas, 76 + 100 * column, y, text)
    for y in (700, 680, 645, 625):
        canvas.line(72, y, 372, y)
    for x in uprights:
        canvas.line(x, 700, x, 625)
    put(canvas, 72, 605, "注：不含加宽。")
    add_page(canvas, ["第一条 见下表。"])
    canvas.save()
    assert clauses_in(path)["第一条"].split("\n")[1:] == [
        "| 线别 | 项目 | 限值 |",
        "| 正线 | 轨距以及水平和高低 | 2 |",
        "| 站线 |  | 5 |",
        "注：不含加宽。",
    ]


def test_struck_text_goes_and_underlined_text_stays(canvas, path, write):
    canvas.line(96, 724, 120, 724)
    canvas.line(120, 718.5, 144, 718.5)
    add_page(canvas, ["第一条 检查周期：", "正线每季每月一次。"])
    canvas.save()
    reading = read_points(write("下载.pdf", b"\r\n" + path.read_bytes()))
    assert reading.entries[0].point.text == "检查周期：\n正线每月一次。"
    assert "1 处文字带删除线" in reading.notes[0]


def test_the_header_of_a_single_page_is_not_its_title(canvas, path, points_in):
    put(canvas, 72, 800, "某集团规章制度")
    put(canvas, 250, 750, "示例规则", 18)
    put(canvas, 72, 720, "第一条 甲。")
    put(canvas, 72, 700, "第二条 乙。")
    canvas.save()
    assert points_in(path)[0].document == "示例规则"
