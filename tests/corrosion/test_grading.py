import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from common.progress import Cancelled
from corrosion.calibration import Intervals, fit_temperature
from corrosion.grader import Grader
from corrosion.grades import GRADES, grade_of
from corrosion.head import softmax
from corrosion.heat_maps import activation
from corrosion.model import MODEL_FILE, Model
from corrosion.rendering import corroded_surface, photograph
from corrosion.report import Part
from corrosion.screening import Screen, sharpness
from corrosion.specimen_table import read_specimens
from knowledge_base.backup import backup, restore
from railqa import InputError, ModelError, RailQA, Settings


@pytest.fixture(scope="module")
def bars(bar_model):
    return read_specimens(bar_model.parent / "bars" / "合成试件.csv")


def test_a_rendered_bar_has_lost_what_its_label_says():
    for loss in (0.5, 14, 36):
        radii = corroded_surface(14, 100, loss, np.random.default_rng(0))
        assert 100 * (1 - np.mean(radii**2) / 7**2) == pytest.approx(loss, abs=0.01)


def test_the_report_counts_each_bar_once_overall_and_by_diameter(bar_grading, bar_model, bars):
    report = bar_grading.report()
    everything, *diameters, pairs, singles = report.parts
    assert (everything.count, pairs.count, singles.count) == (15, 60, 60)
    assert [part.name for part in diameters] == ["直径 12 mm", "直径 14 mm", "直径 16 mm"]
    assert np.sum([part.confusion for part in diameters], axis=0).tolist() == everything.confusion
    assert all(
        len(part.curve) == len(report.losses) and part.curve[-1] == part.accuracy for part in diameters
    )
    losses = np.array([bar.label for bar in bars])
    assert everything.error < 0.7 * np.abs(losses - np.median(losses)).mean()
    assert "合成" in report.title and "Ⅺ 级（30% 及以上）1 根" in report.notes[0]
    assert "全部试件（合成）,Ⅰ," in (bar_model / "confusion.csv").read_text("utf-8-sig")
    assert "准确率：直径 14 mm（合成）" in (bar_model / "curves.csv").read_text("utf-8-sig")


def test_the_rates():
    part = Part("", [[4, 1, 2], [0, 5, 0], [3, 1, 4]], [], None)
    assert (part.accuracy, part.too_high, part.too_low, part.within_one) == (0.65, 0.15, 0.2, 0.75)


def test_faces_are_combined_whatever_their_order(bar_grading, bars, tmp_path):
    light, heavy = bars[0].photographs, bars[9].photographs
    images = [light[2], *heavy[::-1], light[0]]
    results = bar_grading.grade(images, heat_maps=tmp_path)
    assert [result.image for result in results] == list(map(str, images))
    assert [result.faces for result in results] == [2, 4, 4, 4, 4, 2]
    assert results[0].loss == results[5].loss < results[1].loss == results[4].loss
    assert "缺少 2 个面" in results[0].note and "不足 5 根" in results[1].note
    for result in results:
        assert result.interval[0] <= result.loss < result.interval[1]
        assert result.grade == GRADES[grade_of(result.loss)] and 0 < result.probability <= 1
        assert result.synthetic and "合成" in Path(result.heat_map).name
        assert Image.open(result.heat_map).size == (955, 225)
    assert {result.faces for result in bar_grading.grade([light[0]] * 4, together=True)} == {1}
    with pytest.raises(InputError, match="最多 4 个面"):
        bar_grading.grade(images, together=True)


def test_bad_faces_are_declined_and_the_rest_go_on(bar_grading, bars, tmp_path):
    random = np.random.default_rng(0)
    striped = np.full((640, 1280), 235, np.uint8)
    striped[250:370, 100:1100] = np.arange(1000) // 4 % 2 * 150
    bad = {
        "没有找到钢筋": Image.new("L", (800, 600), 230),
        "模糊": Image.open(bars[3].photographs[0]).filter(ImageFilter.GaussianBlur(4)),
        "除净锈": photograph(corroded_surface(12, 110, 9, random), 0, random, rust=0.3),
        "差别太大": Image.fromarray(striped),
    }
    good = bars[3].photographs[1:]
    alone = bar_grading.grade(good)[0]
    for reason, image in bad.items():
        image.save(tmp_path / "bad.png")
        declined, *rest = bar_grading.grade([tmp_path / "bad.png", *good], together=True)
        assert (declined.status, declined.grade, reason in declined.reason) == ("declined", None, True)
        assert {(result.loss, result.faces) for result in rest} == {(alone.loss, 3)}


def test_a_name_is_the_same_in_either_case(bar_grading, bars):
    results = bar_grading.grade(bars[3].photographs[:2], names=["A7_S1.jpg", "a7_s2.JPG"])
    assert [(result.specimen, result.faces) for result in results] == [("A7", 2)] * 2


def test_faces_that_disagree_are_questioned(bar_model, bars):
    grader = Grader(replace(Model.load(bar_model), intervals=Intervals(1.5, 0, [1] * 4)))
    mixed = grader.grade([bars[0].photographs[0], bars[10].photographs[0]], together=True)[0]
    assert "是不是同一根" in mixed.note and np.ptp(mixed.interval) > 9
    same = grader.grade([bars[0].photographs[0]] * 2, together=True)[0]
    assert "是不是同一根" not in same.note and np.ptp(same.interval) <= 3.1


@pytest.mark.parametrize(
    ("softer", "distance", "doubt", "objection"),
    [
        (1, 30, 0, ""),
        (1, 40, 0.5, ""),
        (0.9, 10, 0.5, ""),
        (0.9, 40, 0.79, ""),
        (0.84, 42, 1, "模糊"),
        (1, 51, 1, "差别"),
    ],
)
def test_doubt_grows_from_the_usual_to_the_limit(softer, distance, doubt, objection):
    face = np.random.default_rng(0).integers(0, 255, (64, 64, 1), np.uint8).repeat(3, axis=2)
    verdict = Screen(30, 50, [[each / softer for each in sharpness(face)]], 0.04).judge(face, distance, 0)
    assert verdict.doubt == pytest.approx(doubt, abs=0.01)
    assert objection in verdict.objection and bool(verdict.objection) == bool(objection)


def test_doubt_widens_the_interval_and_lowers_the_probability(bar_model, bars):
    model = replace(Model.load(bar_model), intervals=Intervals(2, 0, [1] * 4))
    plain = replace(model, head=replace(model.head, levels=np.zeros(0)), intervals=None)

    def graded(model, usual):
        screen = Screen(usual, 1e9, [[0, 0]], 1)
        return Grader(replace(model, screen=screen)).grade(bars[6].photographs[:1])[0]

    sure, doubtful = graded(model, 1e8), graded(model, -1e9)
    assert [np.ptp(sure.interval), np.ptp(doubtful.interval)] == pytest.approx([4, 6])
    assert sure.probability > doubtful.probability
    assert "可能不准" in doubtful.note and "可能不准" not in sure.note
    assert [graded(plain, usual).probability for usual in (1e8, -1e9)] == [1, 0.5]


def test_intervals_cover_nine_in_ten_and_probabilities_come_true():
    random = np.random.default_rng(0)

    def draw(count):
        estimates = random.uniform(6, 30, count)
        return estimates, estimates + random.normal(0, 0.5 + 0.06 * estimates)

    estimates, losses = draw(2000)
    intervals = Intervals.fit(estimates[None, :, None], losses)
    estimates, losses = draw(4000)
    low, high = np.array([intervals.around(estimate, 1) for estimate in estimates]).T
    for half in (estimates < 18, estimates >= 18):
        assert ((low <= losses) & (losses <= high))[half].mean() == pytest.approx(0.9, abs=0.025)
    right = np.mean([grade_of(a) == grade_of(b) for a, b in zip(estimates, losses, strict=True)])
    assert np.mean([intervals.chance_of_grade(each, 1) for each in estimates]) == pytest.approx(
        right, abs=0.025
    )


def test_a_few_right_answers_do_not_make_a_model_certain():
    scores = np.eye(2)[[0, 1] * 5] * 20
    assert softmax(scores / fit_temperature(scores, np.array([0, 1] * 5))).max() < 0.97


def test_the_heat_map_is_hottest_where_the_evidence_is():
    maps = [np.zeros((2, 16 // step, 32 // step), np.float32) for step in (1, 2, 4)]
    maps[0][1, 2:4, 26:28] = maps[0][0, 12:14, 2:4] = 1
    heat = activation(maps, np.array([-1, 1, 0, 0, 0, 0], np.float32), (320, 160))
    assert np.unravel_index(heat.argmax(), heat.shape) == pytest.approx((30, 270), abs=10)


def test_a_cancelled_training_leaves_the_old_model(bar_grading, bar_model, tmp_path):
    model = MODEL_FILE.path(shutil.copytree(bar_model, tmp_path / "model"))

    def cancel(*state):
        raise Cancelled

    with pytest.raises(Cancelled):
        bar_grading.train(bar_model.parent / "bars", model.parent, progress=cancel)
    assert model.read_bytes() == MODEL_FILE.path(bar_model).read_bytes()


def test_servers_share_the_grader_and_a_backup_carries_it(bar_model, bars, database_url, tmp_path):
    settings, archive, face = (
        Settings(database_url=database_url),
        tmp_path / "备份.zip",
        bars[4].photographs[:1],
    )
    model = Model.load(bar_model)
    replace(model, head=replace(model.head, bias=model.head.bias + 1)).save(tmp_path / "harsh")
    second_home = tmp_path / ("second" if database_url else "first")
    with RailQA.open(tmp_path / "first", settings) as first, RailQA.open(second_home, settings) as second:
        assert second.grading.report() is None
        first.grading.use(bar_model)
        (expected,) = first.grading.grade(face, bar_model)
        assert expected.grade and second.grading.grade(face) == [expected]
        backup(first.store, archive, pretrained=False)

        first.grading.use(tmp_path / "harsh")
        with pytest.raises(ModelError, match=r"没有 corrosion\.model"):
            first.grading.use(tmp_path)
        assert second.grading.grade(face)[0].loss == pytest.approx(expected.loss + 10, abs=0.11)
        with pytest.raises(InputError, match="--replace"):
            restore(tmp_path / "first", archive, url=database_url)
        restore(tmp_path / "first", archive, replace=True, url=database_url)
        assert second.grading.grade(face) == [expected]
    restore(tmp_path / "elsewhere", archive)
    with RailQA.open(tmp_path / "elsewhere") as elsewhere:
        assert elsewhere.grading.grade(face) == [expected]


def test_no_model_ships(untrained):
    grading = untrained.grading
    assert grading.report() is None
    with pytest.raises(ModelError, match="railqa corrosion train"):
        grading.grade(["a.jpg"])
