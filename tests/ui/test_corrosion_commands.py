import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageFilter
from typer.testing import CliRunner

from railqa import InputError, RailQA
from tests.corrosion.material import KINDS, surface, write_classes
from ui.cli import build_app


def run(*arguments, **environment):
    return CliRunner().invoke(build_app(["corrosion"]), ["corrosion", *map(str, arguments)], env=environment)


@pytest.fixture(scope="module")
def trained(small_resnet, tmp_path_factory):
    home = tmp_path_factory.mktemp("分类")
    data = write_classes(home / "表面", 25)
    return home, run("train", data, "--home", home, "--epochs", 40, RAILQA_CORROSION_BACKBONE=small_resnet)


def test_plain_classes_are_learnt_and_reported(trained):
    home, result = trained
    assert ["全部照片", "75", "100.0%"] in map(str.split, result.stdout.splitlines())
    assert "合成" not in result.output
    page = (home / "corrosion" / "report.html").read_text("utf-8")
    assert page.count("<polyline") == 2 and "斑块 &amp;amp; {{7}}" in page
    with RailQA.open(home) as railqa, pytest.raises(InputError, match="不能用合成钢筋替换"):
        railqa.grading.train_on_synthetic()


def test_each_image_gets_a_line_in_order_without_paddle(trained, tmp_path):
    for kind in range(3):
        surface(kind, 99).save(tmp_path / f"照片{kind}.png")
    surface(1, 99).filter(ImageFilter.GaussianBlur(5)).save(tmp_path / "blurred.png")
    Image.fromarray(np.indices((224, 224)).sum(axis=0) // 8 % 2 == 0).save(tmp_path / "other.png")
    (tmp_path / "坏.jpg").write_text("no")
    images = ["./照片2.png", "坏.jpg", "照片0.png", "blurred.png", "other.png", "gone.jpg", "照片1.png"]
    command = [sys.executable, "-X", "importtime", "-m", "ui.cli", "corrosion", "grade", *images, "--jsonl"]
    done = subprocess.run(
        [*command, "--home", trained[0]], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [line["image"] for line in lines] == images
    assert [line["grade"] for line in lines] == [KINDS[2], None, KINDS[0], None, None, None, KINDS[1]]
    assert all(line["probability"] > 0.5 if line["grade"] else line["reason"] for line in lines)
    assert done.returncode == 2 and "坏.jpg 不是照片" in done.stderr
    assert "onnxruntime" in done.stderr and " paddle" not in done.stderr


def test_a_folder_of_new_synthetic_bars_becomes_a_csv_report(bar_model, tmp_path):
    made = run("synthesise", tmp_path / "新", "--specimens", 1, "--seed", 5)
    assert made.stdout.strip() == str(tmp_path / "新" / "合成试件.csv")
    result = run("grade", tmp_path / "新", "--model", bar_model, "--out", tmp_path / "结果.csv")
    assert (
        result.exit_code == 0 and result.stdout.count("【合成】") == 4 and "不能用于真实钢筋" in result.stderr
    )
    rows = list(csv.DictReader((tmp_path / "结果.csv").read_text("utf-8-sig").splitlines()))
    assert [row["照片"][-6:] for row in rows] == ["S1.jpg", "S2.jpg", "S3.jpg", "S4.jpg"]
    assert {(row["试件"], row["来源"]) for row in rows} == {("合成5-001", "合成")}
    assert "已经有文件" in str(run("synthesise", tmp_path / "新").exception)


def test_a_named_model_opens_no_home_until_the_page_is_to_use_it(bar_model, tmp_path):
    grade = "grade", next((bar_model.parent / "bars").glob("*004_S1*")), "--home", tmp_path / "home"
    named = run(*grade, "--model", bar_model)
    assert "估计锈蚀率" in named.stdout and not (tmp_path / "home").exists()
    assert "不能用于真实钢筋" in run("use", bar_model, "--home", tmp_path / "home").stderr
    assert run(*grade).stdout == named.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "gone"], "找不到 gone"),
        (["train", ".", "--recipe", "fast"], "可选：default、paper"),
        (["grade", ".", "--heat-maps", "maps"], "不能放在照片的文件夹里"),
        (["grade", "a.jpg", "--model", "."], "没有 corrosion.model"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in str(run(*arguments).exception)
