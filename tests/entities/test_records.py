import pytest
from hypothesis import given
from hypothesis import strategies as st

from entities.amounts import read_count, read_value
from entities.presets import roles_for
from entities.records import without_number
from entities.report_records import find_records
from entities.tables import report_tables
from entities.totals import totals
from tests.entities.marked import TYPES, report


def records_of(*paragraphs):
    return find_records(*report(*paragraphs), roles_for(TYPES.values()))


def whole(*paragraphs):
    return totals(records_of(*paragraphs), lambda record: ())[()]


def by(field, *paragraphs):
    groups = totals(records_of(*paragraphs), lambda record: (getattr(record, field),))
    return {key: sum(total.counts.values()) for (key,), total in groups.items()}


def test_a_defect_with_its_measurements_is_one_record():
    (record,) = records_of(
        "[主拱圈]M存在[横向]F[裂缝]D[1条]N，[裂缝]D[长度]C为[1.1 m]V，[裂缝]D[宽度]C为[0.12 mm]V"
    )
    assert (record.member, record.defect, record.features) == ("主拱圈", "裂缝", ["横向"])
    assert (record.tally.count.number, record.tally.count.unit) == (1, "条")
    measured = [(each.category, each.value.number, each.value.unit) for each in record.measurements]
    assert measured == [("长度", 1.1, "m"), ("宽度", 0.12, "mm")]


@pytest.mark.parametrize(
    ("markup", "rows"),
    [
        ("[梁]M[裂缝]D[2条]N、[破损]D[1处]N", "梁 裂缝 2条|梁 破损 1处"),
        ("[梁]M[2条]N[裂缝]D、[1处]N[破损]D", "梁 裂缝 2条|梁 破损 1处"),
        ("[梁]M[2条]N[裂缝]D[1处]N[破损]D", "梁 裂缝 2条|梁 破损 1处"),
        ("[梁]M[裂缝]D[2条]N[破损]D[1处]N", "梁 裂缝 2条|梁 破损 1处"),
        ("[梁]M[1处]N[破损]D、[露筋]D[2处]N", "梁 破损 1处|梁 露筋 2处"),
        ("[梁]M[渗水]D、[1处]N[破损]D", "梁 渗水|梁 破损 1处"),
        ("[梁]M[裂缝]D[2条]N、[渗水]D", "梁 裂缝 2条|梁 渗水"),
        ("[梁]M[渗水]D，[1条]N[泛白]F、[纵向]F[裂缝]D", "梁 渗水|梁 裂缝 1条"),
        ("[1#梁]M[裂缝]D[2#梁]M[1处]N[破损]D", "1#梁 裂缝|2#梁 破损 1处"),
        ("[1#梁]M[裂缝]D[2条]N，[2#梁]M[3条]N", "1#梁 裂缝 2条|2#梁 裂缝 3条"),
        ("[1#梁]M[裂缝]D[2条]N，[支座]M共[24个]N", "1#梁 裂缝 2条"),
        ("[1#墩]M完好，[2#墩]M[破损]D", "2#墩 破损"),
        ("[梁]M[破损]D，其余[3片]N完好", "梁 破损"),
        ("[桥面]M[排水不畅]D导致[盖梁]M[1处]N被[侵蚀]D", "桥面 排水不畅|盖梁 侵蚀 1处"),
        ("[翼墙]M、[耳墙]M病害[2处]N，均为[破损]D", "翼墙、耳墙 破损 2处"),
        ("[锥坡]M存在缺陷[1处]N，总[面积]C为[12.0 m²]V", "锥坡 （未写明） 1处"),
        ("发现[裂缝]D[1条]N，位于[2#梁]M", "2#梁 裂缝 1条"),
        ("[梁]M[裂缝]D[1条]N位于[2#墩]M顶", "梁 裂缝 1条"),
        ("[梁]M[裂缝]D[2条]N；[破损]D[1处]N。", "梁 裂缝 2条|梁 破损 1处"),
        ("[支座]M[1处]N[开裂]D，[裂缝]D[长度]C[0.2m]V", "支座 开裂 1处"),
        ("[梁]M[1条]N[网状]F[裂缝]D，[网裂]D[长度]C[1m]V", "梁 裂缝 1条"),
        ("[梁]M[破损]D[1处]N，[裂缝]D[宽度]C[0.2mm]V", "梁 破损 1处|梁 裂缝"),
        ("[梁]M[横向]F[裂缝]D[2条]N，[纵向]F[裂缝]D[长度]C[3m]V", "梁 裂缝 2条|梁 裂缝"),
        ("[1#梁]M[裂缝]D[2条]N，[2#梁]M[裂缝]D[长度]C[3m]V", "1#梁 裂缝 2条|2#梁 裂缝"),
        ("[梁]M未见[裂缝]D，但[局部]S[渗水]D", "梁 渗水"),
        ("[梁]M[裂缝]D未见发展", "梁 裂缝"),
        ("[无砟轨道]M[离缝]D", "无砟轨道 离缝"),
        ("无人机巡检发现[塔]M[锈蚀]D", "塔 锈蚀"),
        ("[梁]M无[滴水槽]L导致[水渍]D", "梁 水渍"),
    ],
)
def test_each_defect_gets_its_own_member_and_count(markup, rows):
    found = [f"{r.member} {r.defect} {r.tally.count.text if r.tally else ''}" for r in records_of(markup)]
    assert [row.strip() for row in found] == rows.split("|")


@pytest.mark.parametrize(
    "markup",
    [
        "[桥面铺装]M良好",
        "[桥面铺装]M[厚度]C[8cm]V",
        "[梁]M未见[裂缝]D",
        "[梁]M无[渗水]D",
        "[梁]M不[渗水]D",
        "[梁]M没有发现明显的[横向]F[裂缝]D、[渗水]D或[露筋]D等病害。",
        "[梁]M[未见裂缝]D",
        "[梁]M[裂缝]D：无",
        "[梁]M[裂缝]D、[渗水]D均未见。",
        "[梁]M[裂缝]D[0条]N",
        "[梁]M原有[破损]D已修复。",
    ],
)
def test_a_sound_member_or_a_denied_defect_gives_no_record(markup):
    assert records_of(markup) == []


def test_locations_features_and_measurements_go_to_their_own_defect():
    first, second = records_of(
        "[左幅]L[梁]M[腹板]L[横向]F[裂缝]D[2条]N、[底板]L[纵向]F[裂缝]D[3条]N，分布于[2片]S梁上，"
        "[横向]F[裂缝]D总[长度]C[5m]V，[超载]原"
    )
    assert (first.locations, second.locations) == (["左幅", "腹板"], ["左幅", "底板"])
    assert (first.features, second.features) == (["横向"], ["纵向"])
    assert (first.distribution, second.distribution) == ([], ["2片"])
    assert (len(first.measurements), len(second.measurements), second.others) == (1, 0, ["原：超载"])


def test_a_count_whose_defect_was_missed_is_reported(caplog):
    records_of("[1条]N，[纵向]F[裂缝]D", "[2#梁]M析白[3处]N", "[支座]M[24个]N完好")
    assert caplog.messages == ["第 2 段：没有认出“2#梁析白3处”里的病害，数量没有计入。"]


def test_a_member_is_not_carried_into_the_next_paragraph():
    assert by("member", "[梁]M[裂缝]D[2条]N", "[破损]D[1处]N") == {"梁": 2, "（未写明）": 1}


@pytest.mark.parametrize(
    ("markup", "counts", "unknown"),
    [
        ("[梁]M[剥落]D、[掉角]D[6处]N", {"处": 6}, 0),
        ("[梁]M[3处]N[渗水]D、[破损]D、[露筋]D", {"处": 3}, 0),
        ("[梁]M[渗水]D，[破损]D，共[3处]N", {"处": 3}, 0),
        ("[梁]M[破损]D、[露筋]D各[2处]N", {"处": 4}, 0),
        ("[梁]M[破损]D[2处]N、[露筋]D[1处]N，共[3处]N", {"处": 3}, 0),
        ("[梁]M[破损]D[2处]N、[露筋]D[1处]N，共计病害[3处]N，其中[1处]N[严重]F", {"处": 3}, 0),
        ("[梁]M[破损]D[2处]N，[渗水]D，共[3处]N", {"处": 2}, 1),
        ("[梁]M[裂缝]D[5条]N，其中[2条]N[渗水]D，[1条]N[泛碱]D", {"条": 5}, 0),
        ("[梁]M[裂缝]D[5条]N。其中，[横向]F[裂缝]D[2条]N，[纵向]F[3条]N", {"条": 5}, 0),
        ("[梁]M[裂缝]D[5条]N（[横向]F[2条]N、[纵向]F[3条]N），[破损]D[1处]N", {"条": 5, "处": 1}, 0),
        ("[梁]M[裂缝]D[5条]N，[左侧]L[2条]N，[右侧]L[3条]N", {"条": 5}, 0),
        ("[梁]M[左侧]L[裂缝]D[5条]N，[右侧]L[3条]N", {"条": 8}, 0),
        ("[梁]M[横向]F[裂缝]D[5条]N，[纵向]F[3条]N", {"条": 8}, 0),
        ("[梁]M[裂缝]D[2条]N，[1条]N[长]C[1m]V，[1条]N[长]C[2m]V", {"条": 2}, 0),
        ("[梁]M[裂缝]D[5条]N，其中[2条]N[贯通]F，另有[纵向]F[裂缝]D[1条]N", {"条": 6}, 0),
        ("[梁]M[裂缝]D[5条]N，其中[2条]N[贯通]F，[破损]D[3处]N", {"条": 5, "处": 3}, 0),
        ("[梁]M[破损]D[5处]N，其中最大[深度]C[3cm]V，[露筋]D[2处]N", {"处": 7}, 0),
        (
            "[主梁]M[裂缝]D[10条]N，其中[1#梁]M[4条]N；[2#梁]M[6条]N；[墩]M[破损]D[1处]N",
            {"条": 10, "处": 1},
            0,
        ),
        ("[主梁]M共有[裂缝]D[10条]N，[1#梁]M[4条]N，[2#梁]M[6条]N", {"条": 10}, 0),
        ("[支座]M病害[5处]N：[锈蚀]D[3处]N，[脱空]D[2处]N；[伸缩缝]M[破损]D[2处]N", {"处": 7}, 0),
        ("[支座]M病害[5处]N，[伸缩缝]M[破损]D[2处]N", {"处": 7}, 0),
        ("检查了[24个]N[支座]M，其中[3个]N[脱空]D", {"个": 3}, 0),
        ("[梁]M[裂缝]D[3条]N，建议对[3条]N[裂缝]D进行封闭", {"条": 3}, 0),
        ("[梁]M[裂缝]D[3条]N需封闭处理", {"条": 3}, 0),
        ("[梁]M[裂缝]D[多条]N", {}, 1),
        ("[梁]M[裂缝]D[10条]N以上", {}, 1),
        ("[1#梁]M、[2#梁]M均有[1处]N[破损]D", {}, 1),
        ("[梁]M[破损]D、[露筋]D分别为[2处]N、[3处]N", {}, 2),
        ("全桥共发现[裂缝]D[12条]N", {}, 1),
        ("合计，[裂缝]D，[12条]N", {}, 1),
        ("其中[梁]M[裂缝]D[2条]N", {}, 1),
    ],
)
def test_nothing_is_counted_twice_and_nothing_is_guessed(markup, counts, unknown):
    total = whole(markup)
    assert (total.counts, total.unknown["数量"]) == (counts, unknown)


def test_a_shared_figure_counts_for_the_member_and_for_neither_defect():
    markup = "[湿接缝]M存在[剥落]D、[掉角]D[6处]N，分布于[6根]S构件上，总[面积]C为[0.85 m²]V"
    assert (whole(markup).counts, whole(markup).extents) == ({"处": 6}, {"m²": 0.85})
    by_defect = totals(records_of(markup), lambda record: (record.defect,))
    assert [(t.counts, t.extents, t.shared) for t in by_defect.values()] == [({}, {}, ["6处", "0.85m²"])] * 2


def test_a_part_is_added_only_where_its_whole_is_not():
    shared = "[支座]M存在[串动]D和[脱空]D[58个]N，其中[脱空]D[40个]N，[脱空率]C介于[15.0%~50.0%]V"
    assert (by("member", shared), by("defect", shared)) == ({"支座": 58}, {"串动": 0, "脱空": 40})
    assert [len(record.measurements) for record in records_of(shared)] == [0, 1]
    unnamed = "[支座]M病害[5处]N，其中[锈蚀]D[3处]N，[脱空]D[2处]N"
    assert (by("member", unnamed), by("defect", unnamed)) == (
        {"支座": 5},
        {"（未写明）": 0, "锈蚀": 3, "脱空": 2},
    )
    assert by("defect", "[支座]M病害[5处]N，主要为[锈蚀]D")["锈蚀"] == 0


@pytest.mark.parametrize(
    ("markup", "extents"),
    [
        ("[裂缝]D[1条]N，[L]C=[65cm]V，[W]C=[2mm]V", {"m": 0.65}),
        ("[裂缝]D[2条]N，[长度]C分别为[1m]V、[2m]V", {"m": 3}),
        ("[裂缝]D[9条]N，最大[长度]C[2m]V，总[长度]C[8m]V", {"m": 8}),
        ("[裂缝]D[2条]N，[长度]C[1m]V", {}),
        ("[裂缝]D[1条]N，[Lmax]C=[1m]V", {}),
        ("[裂缝]D[1条]N，[长度]C小于[1m]V", {}),
        ("[裂缝]D[1条]N，[长度]C[1~2m]V", {}),
        ("[裂缝]D[5条]N，总[长]C[9m]V，其中[2条]N[贯通]F，总[长]C[3m]V", {"m": 9}),
        ("[剥落]D[3处]N，[S]C=[0.35×0.25m²×3]V", {"m²": 0.2625}),
        ("[剥落]D[3处]N，[Smax]C=[0.35×0.25m²×3]V", {}),
        ("[麻面]D，共[4处]N，总[面积]C[14.74 m²]V，单处[面积]C介于[0.3~9.0 m²]V之间", {"m²": 14.74}),
        ("[剥落]D[2处]N、[掉角]D[1处]N，总[面积]C[0.5m²]V", {"m²": 0.5}),
        ("[剥落]D[1处]N，[面积]C[2m²]V，[掉角]D[1处]N，[面积]C[3m²]V，共[2处]N，总[面积]C[5m²]V", {"m²": 5}),
    ],
)
def test_lengths_and_areas_are_added_only_when_they_are_the_whole(markup, extents):
    total = whole(f"[梁]M{markup}")
    assert total.extents == extents
    assert extents or total.unknown["长度"] + total.unknown["面积"] == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.12 mm", (0.12, None, "mm")),
        ("０．６㎡", (0.6, None, "m²")),
        ("12m2", (12, None, "m²")),
        ("1,200mm", (1200, None, "mm")),
        ("三点五米", (3.5, None, "m")),
        ("36平方米", (36, None, "m²")),
        ("15%", (15, None, "%")),
        ("5°", (5, None, "°")),
        ("-3mm", (-3, None, "mm")),
        ("35MPa", (35, None, "MPa")),
        ("L=1.2m", (1.2, None, "m")),
        ("0.1mm～0.3mm", (0.1, 0.3, "mm")),
        ("0.3-9.0 m²", (0.3, 9, "m²")),
        ("50cm至2m", (0.5, 2, "m")),
        ("15.0%~50.0%", (15, 50, "%")),
        ("0.35×0.25m²×3", (0.2625, None, "m²")),
        ("(0.3*0.2)m2", (0.06, None, "m²")),
        ("0.3m×20cm", (600, None, "cm²")),
        ("0.3×0.2m×2", (0.12, None, "m²")),
        ("0.3×0.2×0.1m", (0.006, None, "m³")),
        ("0.3×0.2=0.06m²", (0.06, None, "m²")),
        ("0.1~0.2×0.3m²", (None, None, "")),
        ("1.2.3m", (None, None, "")),
        ("10余米", (None, None, "")),
        ("1/3", (None, None, "")),
        ("较大", (None, None, "")),
    ],
)
def test_values_become_numbers_and_units(text, expected):
    value = read_value(text)
    assert (value.number, value.upper, value.unit) == expected


@pytest.mark.parametrize(
    ("text", "number"), [("3处", 3), ("一条", 1), ("两处", 2), ("十二块", 12), ("１５ 个", 15)]
)
def test_counts_become_numbers_and_measure_words(text, number):
    assert (read_count(text).number, read_count(text).unit) == (number, text[-1])


@pytest.mark.parametrize("text", ["多条", "若干处", "10余条", "3~5处", "两三处", "十几条"])
def test_a_rough_count_has_no_number(text):
    assert (read_count(text).number, read_count(text).unit) == (None, text[-1])


@pytest.mark.parametrize(
    "member", ["3-6#", "R2#", "L-1-1-7#", "1-4#~1-26#", "1#、2#", "3号", "第三孔", "第4跨2#", ""]
)
@pytest.mark.parametrize("kind", ["梁", "T梁", "三角撑"])
def test_a_member_without_its_number_is_its_kind(member, kind):
    assert without_number(member + kind) == kind


@given(st.text("0123456789.~-×x*()=,m²3c%平方米一两十点多余条 ", max_size=14))
def test_any_figure_is_read_or_left_as_text(text):
    assert read_value(text).text == read_count(text).text == text


PIECES = (
    "[1#梁]M [2#梁]M [腹板]L [裂缝]D [破损]D [缺陷]D [横向]F [1处]N [3处]N [多条]N [局部]S [面积]C "
    "[长度]C [2m²]V [1m]V ， ， 、 。 ； ： 其中 共 总 各 未见 位于 病害 均为 建议"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=25).map("".join))
def test_whatever_a_model_tags_no_total_exceeds_what_is_written(markup):
    records = records_of(markup)
    written = markup.count("[1处]") + 3 * markup.count("[3处]")
    for field in ("member", "defect", "member_kind"):
        groups = totals(records, lambda record, field=field: (getattr(record, field),)).values()
        assert "各" in markup or sum(total.counts["处"] for total in groups) <= written
        assert sum(total.extents.get("m²", 0) for total in groups) <= 2 * markup.count("[2m²]")
    assert len(report_tables(*report(markup), TYPES.values())["记录"].rows) == len(records)


@pytest.mark.parametrize(
    ("markup", "members", "locations"),
    [
        ("[主拱圈]L存在[裂缝]D[1条]N", ["主拱圈"], []),
        ("[左幅]L存在[裂缝]D[1条]N", [], ["左幅"]),
        ("[腹板]L存在[裂缝]D[1条]N，位于[2#梁]M", ["2#梁"], ["腹板"]),
    ],
)
def test_a_subject_that_was_taken_for_a_place_is_the_member(markup, members, locations):
    (record,) = records_of(markup)
    assert (record.members, record.locations) == (members, locations)
