from pathlib import Path

import pytest
from cn2an import an2cn
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.entries import squeezed
from knowledge_base.outline.splitter import split_document
from knowledge_base.readers.markdown import read_markdown
from knowledge_base.readers.plain import read_plain

LAW = """示例条例
2024年1月1日 公布
目 录
第一编 总则
第一章 通则
第二章 线路
第一编 总则
第一章　通　则
第一条　为了安全，制定本条例。
第二条 禁止下列行为：
（一）拆盗器材
（二）翻越栅栏
第一条的规定适用于专用线。
第三条规定的期限可以延长。
第二条之一 补充的一条。
第二章 线路
第一节 轨道
钢轨检查
第三条 每月检查。
1.1 白天进行。
第五条 自公布之日起施行。
附件1
检查办法
第一条 目视检查。"""

STANDARD = """TB 99999—2024
示例规范
目次
1 总则 …………………… 1
2 线路 …………………… 2
2.1 轨距 ………………… 2
1 总则
1.0.1 维修应符合下列规定：
1 预防为主。
2 防治结合。
2 线路
2.1 轨距
2.1.1 轨距为1435 mm。
2.1.3的规定适用于站线。
2.1.2 规定的限值也适用于道岔。
1.5 m以上的路肩应设护栏。
2.1.2 严禁酒后作业
2.1.3 曲线应加宽。
2.2 术语
2.2.1
超高 superelevation
外轨高出内轨的量。
3 检查
每月一次。
附 录 A
检查周期
A.1 正线每月2次。
条文说明
2.1.1 沿用原规范。"""


def markdown(text):
    return read_markdown(Path("文件.md"), text)


def split(text, read=read_plain):
    return split_document(read(text), "", "文件名")


def outline(text, read=read_plain):
    return [(point.section, point.clause, point.title, point.text) for point in split(text, read)[0]]


def test_a_law_is_split_at_its_articles():
    points, notes = split(LAW)
    assert points[0].document == "示例条例"
    assert [(point.section, point.clause) for point in points] == [
        ("第一编 总则 / 第一章 通则", "第一条"),
        ("第一编 总则 / 第一章 通则", "第二条"),
        ("第一编 总则 / 第一章 通则", "第二条之一"),
        ("第一编 总则 / 第二章 线路 / 第一节 轨道 / 钢轨检查", "第三条"),
        ("第一编 总则 / 第二章 线路 / 第一节 轨道 / 钢轨检查", "第五条"),
        ("附件1 检查办法", "附件1 第一条"),
    ]
    assert points[1].text.split("\n")[1:] == LAW.split("\n")[10:14]
    assert points[3].text == "每月检查。\n1.1 白天进行。"
    assert "2024年1月1日 公布" in notes[0]
    assert notes[1].endswith("：第三条 之后是 第五条。")


def test_a_standard_is_split_at_its_dotted_numbers():
    cited = "2.1.3的规定适用于站线。\n2.1.2 规定的限值也适用于道岔。\n1.5 m以上的路肩应设护栏。"
    assert outline(STANDARD) == [
        ("1 总则", "1.0.1", "", "维修应符合下列规定：\n1 预防为主。\n2 防治结合。"),
        ("2 线路 / 2.1 轨距", "2.1.1", "", f"轨距为1435 mm。\n{cited}"),
        ("2 线路 / 2.1 轨距", "2.1.2", "", "严禁酒后作业"),
        ("2 线路 / 2.1 轨距", "2.1.3", "", "曲线应加宽。"),
        ("2 线路 / 2.2 术语", "2.2.1", "超高 superelevation", "外轨高出内轨的量。"),
        ("", "3", "检查", "每月一次。"),
        ("附录A 检查周期", "A.1", "", "正线每月2次。"),
        ("条文说明", "条文说明 2.1.1", "", "沿用原规范。"),
    ]
    assert len(split(STANDARD)[1]) == 1


@pytest.mark.parametrize("number", ["第五条 ", "第五条、", "第五条\t", "5.2.1 ", "5.2.1\t", "1.1 "])
@pytest.mark.parametrize(
    "text", ["所有人员撤离。", "公里标应刷新。", "25 m钢轨应：", "条件允许时。", "米轨除外。"]
)
def test_a_clause_may_open_with_words_that_look_like_a_citation_or_a_unit(number, text):
    assert outline(number + text) == [("", number.strip("、 \t"), "", text)]


def test_rules_attached_to_a_notice_are_the_document():
    points, _ = split(
        "关于印发《示例办法》的通知\n请遵照执行。\n附件：示例办法\n附件\n示例办法\n第一条 每月检查。"
    )
    assert (points[-1].source, points[0].text) == ("《示例办法》第一条", "请遵照执行。")


@pytest.mark.parametrize(("chapter", "item"), [("## ", " "), ("", ". ")])
def test_an_item_is_not_taken_for_its_chapter(chapter, item):
    text = f"{chapter}1 总则\n1{item}预防为主。\n2{item}防治结合。\n{chapter}2 线路\n2.1 每月检查。"
    assert outline(text)[0] == ("", "1", "总则", f"1{item}预防为主。\n2{item}防治结合。")


def test_each_plan_of_a_collection_keeps_its_own_heading():
    text = "（一）火灾预案\n1.程序。\n1.1 灭火。\n1.2 疏散。\n"
    text += "（二）晚点预案\n1.原则。\n安抚旅客。\n2.程序。\n2.1 广播。"
    assert [(section, clause) for section, clause, _, _ in outline(text)] == [
        ("（一）火灾预案 / 1 程序", "1.1"),
        ("（一）火灾预案 / 1 程序", "1.2"),
        ("（二）晚点预案", "1"),
        ("（二）晚点预案 / 2 程序", "2.1"),
    ]


def test_a_text_without_numbers_is_split_at_headings_and_paragraphs():
    text = "一、防洪\n雨前巡查。\n应备好：\n（一）沙袋\n（二）水泵\n3.5 级以上地震后也要巡查。\n"
    text += "二、防寒\n道岔除雪\n雪后清扫。\n1.多久扫一次？\n每小时。\n大雪时加密。"
    assert outline(text) == [
        ("一、防洪", "", "", "雨前巡查。"),
        ("一、防洪", "", "", "应备好：\n（一）沙袋\n（二）水泵"),
        ("一、防洪", "", "", "3.5 级以上地震后也要巡查。"),
        ("二、防寒 / 道岔除雪", "", "", "雪后清扫。"),
        ("二、防寒 / 道岔除雪", "", "多久扫一次？", "每小时。\n大雪时加密。"),
    ]


def test_lines_wrapped_at_a_fixed_width_are_joined():
    paragraphs = [f"第{number}条 " + "道床应保持饱满均匀并且排水良好" * 4 + "。" for number in (1, 2)]
    wrapped = "\n".join(text[at : at + 25] for text in paragraphs for at in range(0, len(text), 25))
    assert [f"{clause} {text}" for _, clause, _, text in outline(wrapped)] == paragraphs


def test_markdown_loses_its_marks_and_keeps_its_tables():
    text = """---
lang: zh
---
# 示例须知
## 轨道
### 限值
**轨距：**尺寸为2*3*4，面积2 m<sup>2</sup>，a<b且c>d，-2~+4mm：

| 项目 | 限值 |
|:--|--:|
| 轨距 | +6<br>-4 |

## 道岔
<table><tr><td colspan=3>道岔限值</td></tr><tr><td>线别</td><td>项目</td><td>mm</td></tr>
<tr><td rowspan=2>正线</td><td>水平</td><td>3</td></tr><tr><td>高低</td><td>4</td></tr></table>
"""
    assert outline(text, markdown) == [
        (
            "轨道 / 限值",
            "",
            "",
            "轨距：尺寸为2*3*4，面积2 m²，a<b且c>d，-2~+4mm：\n| 项目 | 限值 |\n| 轨距 | +6 -4 |",
        ),
        ("道岔", "", "", "道岔限值\n| 线别 | 项目 | mm |\n| 正线 | 水平 | 3 |\n| 正线 | 高低 | 4 |"),
    ]


def test_markdown_nested_too_deeply_is_refused_rather_than_cut():
    assert outline(">" * 50 + " 深处。", markdown) == [("", "", "", "深处。")]
    with pytest.raises(InputError, match="嵌套"):
        markdown(">" * 70 + " 深处。")


def test_a_table_too_long_for_one_point_repeats_its_headings():
    rows = [f"{number}\t{'长' * 100}" for number in range(400)]
    points, _ = split("\n".join(["第一条 见下表。", "序号\t内容", *rows]))
    tables = [point.text for point in points if "|" in point.text]
    assert len(tables) == 2
    assert all(len(text) <= limits.POINT_CHARACTERS and "| 序号 | 内容 |" in text for text in tables)
    assert sum(text.count("长" * 100) for text in tables) == 400


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.lists(
            st.tuples(st.integers(1, 12), st.sampled_from(["的规定适用。", "、第九条另定。", "所列除外。"])),
            max_size=2,
        ),
        min_size=1,
        max_size=12,
    )
)
def test_cited_numbers_never_start_an_article(citations):
    texts = ["\n".join(["正文。", *(f"第{an2cn(n)}条{rest}" for n, rest in cited)]) for cited in citations]
    document = "\n".join(f"第{an2cn(number)}条 {text}" for number, text in enumerate(texts, 1))
    assert [text for _, _, _, text in outline(document)] == texts


OPENINGS = [
    "",
    "第一条 ",
    "第3条",
    "第一章 ",
    "1 ",
    "2.",
    "1.1 ",
    "1.2",
    "2.1.1 ",
    "A.1 ",
    "（二）",
    "一、",
    "# ",
    "- ",
    "附录A ",
]


@pytest.mark.parametrize("read", [read_plain, markdown])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    lines=st.lists(
        st.tuples(st.sampled_from(OPENINGS), st.sampled_from(["。", "：", "，又。", "", "？"])), max_size=12
    )
)
def test_no_sentence_vanishes_whatever_the_layout(read, lines):
    text = "\n\n".join(
        f"{opening}语句{chr(0x5000 + index)}{end}" for index, (opening, end) in enumerate(lines)
    )
    points, notes = split(text, read)
    kept = squeezed("".join(notes + [p.document + p.section + p.title + p.text for p in points]))
    sentences = [chr(0x5000 + index) for index, (_, end) in enumerate(lines) if end.endswith("。")]
    assert all(mark in kept for mark in sentences)


def clauses(text, read=read_plain):
    return [(clause, words) for _, clause, _, words in outline(text, read)]


def test_an_amendment_is_split_at_its_instructions_and_the_reprinted_rules_stand_apart():
    instructions = [
        "一、将第三条修改为：“超高不得超过150 mm。”",
        "二、将第五条修改为：\n“第五条 每年探伤8遍。\n“冬季应加密。”",
        "三、增加一条，作为第六条之一：\n第六条之一 须穿防护服。",
        "四、删去第七条。",
        "五、第八条中的“铁路局”修改为“集团公司”。",
        "六、第九条 修改为：\n“甲。\n“乙。”",
        "本决定自公布之日起施行。",
    ]
    points, _ = split("\n".join(["关于修改《示例办法》的决定", *instructions, "示例办法", "第一条 甲。"]))
    assert [point.text for point in points] == [*instructions, "甲。"]
    assert [point.source for point in points[-2:]] == ["《关于修改《示例办法》的决定》", "《示例办法》第一条"]


def test_each_document_of_a_collection_is_cited_by_its_own_name():
    points, _ = split("规章汇编\n道口办法\n第一条 甲。\n第二条 乙。\n桥梁办法\n第一章 总则\n第一条 丙。")
    assert [point.source for point in points] == [
        "《道口办法》第一条",
        "《道口办法》第二条",
        "《桥梁办法》第一条",
    ]


def test_a_table_named_like_an_appendix_does_not_take_the_articles_after_it():
    assert clauses("第一条 见附表1。\n附表1 限值\n项目\t值\n宽\t6\n第二条 乙。") == [
        ("第一条", "见附表1。\n附表1 限值\n| 项目 | 值 |\n| 宽 | 6 |"),
        ("第二条", "乙。"),
    ]


def test_each_of_several_attachments_keeps_its_label():
    found = clauses("请执行。\n附件1\n等级\n1.1 甲。\n附件2\n防护\n1.1 乙。")
    assert found[1:] == [("附件1 1.1", "甲。"), ("附件2 1.1", "乙。")]


def test_a_notice_keeps_its_whole_title_and_loses_its_letterhead_and_signature():
    lines = ["某集团文件", "某工〔2026〕15号", "某集团关于做好2026年", "防洪工作的通知", "雨前巡查。"]
    points, notes = split("\n".join([*lines, "某集团有限公司", "2026年4月10日", "抄送：安监室。"]))
    assert [(point.document, point.text) for point in points] == [
        ("某集团关于做好2026年防洪工作的通知", "雨前巡查。")
    ]
    assert "5 行" in notes[0]


def test_a_standard_in_parts_takes_its_name_from_the_cover():
    cover = (
        "铁道行业标准\nTB/T 9999—2026\n钢轨焊接\n第1部分：通用要求\n前言\n略。\n钢轨焊接 第1部分：通用要求"
    )
    points, _ = split(f"{cover}\n1 范围\n1.1 适用范围为正线。")
    assert [(point.section, point.text) for point in points] == [
        ("前言", "略。"),
        ("1 范围", "适用范围为正线。"),
    ]
    assert points[0].document == "钢轨焊接第1部分：通用要求"


@pytest.mark.parametrize("opening", ["第三方的项目", "第九条第一款所列设备", "和第三方共用的线路"])
def test_an_article_may_open_with_another_number(opening):
    assert clauses(f"第一条 甲。\n第二条 {opening}应登记。")[1] == ("第二条", f"{opening}应登记。")


def test_chapters_groups_and_inserted_clauses_are_found():
    text = (
        "第二章中间站\n2.1 万吨列车\nⅠ 一般规定\n2.1.1 甲。\n2.1.1A 乙。\nⅡ 曲线\n2.1.2 加宽不应超过\n15 mm。"
    )
    assert outline(text) == [
        ("第二章 中间站 / 2.1 万吨列车 / Ⅰ 一般规定", "2.1.1", "", "甲。"),
        ("第二章 中间站 / 2.1 万吨列车 / Ⅰ 一般规定", "2.1.1A", "", "乙。"),
        ("第二章 中间站 / 2.1 万吨列车 / Ⅱ 曲线", "2.1.2", "", "加宽不应超过\n15 mm。"),
    ]


def test_an_excerpt_may_be_out_of_order():
    assert clauses("6.2.1 甲。\n4.1.5 乙。") == [("6.2.1", "甲。"), ("4.1.5", "乙。")]


@pytest.mark.parametrize(
    "text",
    [
        "第一条 甲。　　第二条 乙。",
        "- 第一条 甲。\n- 第二条 乙。",
        "| 条款 | 内容 |\n|--|--|\n| 第一条 | 甲。 |\n| 第二条 | 乙。 |",
        "第一章 总则\t1\n第二章 附则\t2\n\n第一章 总则\n\n第一条 甲。\n\n第二章 附则\n\n第二条 乙。",
        "示例办法\n====\n\n第一条 甲~~丙~~。\n\n第二条 <del>丁</del>乙。",
    ],
)
def test_articles_are_found_however_they_are_laid_out(text):
    assert clauses(text, markdown) == [("第一条", "甲。"), ("第二条", "乙。")]


def test_markdown_counts_its_lists_and_keeps_an_article_s_inner_headings():
    text = "## 第一条\n### 限值\n1. 2~~3 mm\n1. 4~~5 mm\n## 第二条\n乙。"
    assert clauses(text, markdown)[0] == ("第一条", "限值\n1. 2~~3 mm\n2. 4~~5 mm")


def test_a_paragraph_too_long_for_one_point_is_cut_between_sentences():
    text = "轨距为1435 mm。" * 4000
    first, second = (point.text for point in split(text)[0])
    assert first.endswith("。")
    assert first + second == text


def test_page_numbers_copied_from_a_pdf_are_left_out():
    assert clauses("§1.1.1 甲。\n- 1 -\n§1.1.2 乙。\n第 2 页 共 3 页") == [
        ("1.1.1", "甲。"),
        ("1.1.2", "乙。"),
    ]


def test_a_rule_about_a_carriage_is_no_section_and_an_appendix_needs_no_number():
    assert clauses("第一条 停车时：\n第二节车厢应关门\n附录 常用数据\n轨距1435。") == [
        ("第一条", "停车时：\n第二节车厢应关门"),
        ("附录", "轨距1435。"),
    ]


@pytest.mark.parametrize(
    ("numbers", "opening"),
    [
        (("第一条", "第二条", "第三条"), "规定的距离"),
        (("1.1", "1.2", "1.3"), "t梁"),
        (("第1条", "第2条", "第3条"), "的士"),
    ],
)
def test_an_unlikely_opening_is_a_clause_where_the_numbering_has_a_place_for_it(numbers, opening):
    expected = list(zip(numbers, ["甲。", f"{opening}另定。", "丙。"], strict=True))
    assert clauses("\n".join(map(" ".join, expected))) == expected


def test_a_row_of_words_below_a_merged_heading_is_a_row():
    rows = "<tr><td>断轨<td>封锁<td>更换<tr><td>胀轨<td>限速<td>浇水"
    text = outline(f"<table><tr><td>项目<td colspan=2>措施{rows}</table>", markdown)[0][3]
    assert text.split("\n")[1:] == ["| 断轨 | 封锁 | 更换 |", "| 胀轨 | 限速 | 浇水 |"]
