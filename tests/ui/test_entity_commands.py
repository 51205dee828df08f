import json
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from entities.corpus import read_corpus
from entities.presets import SAMPLE
from entities.recipe import Recipe
from entities.tagger import Tagger
from railqa import InputError, RailQAError
from ui.cli import build_app

app = build_app()
# Prints the heavy libraries that the command has imported.
WATCHED = """
import atexit, sys
heavy = {"paddle", "faiss", "gradio", "sqlalchemy"}
atexit.register(lambda: print(heavy & set(sys.modules) or "", file=sys.stderr))
from ui.cli import main
main()
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a folder that holds the sample."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        words = ["entities", *line.split(), *map(str, more), "--home", "home"]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    run("sample .")
    return run


def test_tagging_gives_a_line_for_each_line_and_loads_nothing_heavy(tagger_folder, tmp_path):
    texts = [" 主拱圈存在横向裂缝1条𠮷\u200b ", "", "支座锈蚀。" * 300, *["梁"] * 520]
    (tmp_path / "a.txt").write_bytes("\r\n".join(texts).encode("utf-8-sig"))
    command = [sys.executable, "-c", WATCHED, "entities", "tag", tmp_path / "a.txt", "--model", tagger_folder]
    result = subprocess.run([*command, "--home", tmp_path / "home"], capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stderr.strip()) == (0, "")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["text"] for line in lines] == texts
    (expected,) = Tagger.open(tagger_folder).tag(texts[:1])
    assert lines[0]["label"] == [list(span) for span in expected.spans] != []
    assert not (tmp_path / "home").exists()


def test_bad_input_exits_with_2_and_prints_no_data(tagger_folder, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "梁"}\n梁\n', "utf-8")
    command = [
        sys.executable,
        "-m",
        "ui.cli",
        "entities",
        "tag",
        tmp_path / "a.jsonl",
        "--model",
        tagger_folder,
    ]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("a.jsonl 第 2 行")


def test_tagging_jsonl_keeps_other_keys_and_ignores_old_labels(run, tagger_folder):
    Path("a.jsonl").write_text('{"id": 3, "text": "", "label": [[9, 1, "x"]]}\n\n', "utf-8")
    lines = list(map(json.loads, run("tag a.jsonl --model", tagger_folder).splitlines()))
    assert lines == [{"id": 3, "text": "", "label": []}, {"text": "", "label": []}]
    assert run("tag a.jsonl --model", tagger_folder / "entities.model").count("\n") == 2


def test_plain_text_is_trained_on_as_the_lexicon_labels_it(run):
    Path("dev.jsonl").write_text(run("label unlabelled.txt --lexicon lexicon.csv"), "utf-8")
    assert read_corpus(Path("dev.jsonl"))[2].spans[0] == (0, 3, "桥梁构件")
    shown = run(
        "train unlabelled.txt --lexicon lexicon.csv --dev dev.jsonl --method graph --epochs 1 --model m"
    )
    scores = json.loads(run("eval dev.jsonl --model m --json"))
    assert shown.splitlines()[1].split()[1::3] == [str(scores["support"]), f"{scores['f1']:.3f}"]
    assert "测量值" not in Tagger.open("m").types and "病害" in scores["by_type"]


@pytest.mark.parametrize(
    ("options", "recipe"),
    [
        ("", Recipe(backbone="from-settings")),
        (
            "--backbone b --no-domain-transfer --no-lstm --layers 4 --frozen 0 --epochs 2 --seed 5",
            Recipe(backbone="b", domain_transfer=False, lstm=False, layers=4, frozen=0, epochs=2, seed=5),
        ),
        ("--backbone b --no-task-transfer --no-crf", Recipe(backbone="b", task_transfer=False, crf=False)),
        ("--method graph --no-transformer", Recipe("graph", "from-settings", transformer=False)),
        ("--method graph --no-keyword-graph", Recipe("graph", "from-settings", keyword_graph=False)),
    ],
)
def test_the_trainer_gets_each_option_and_never_the_dev_file(run, monkeypatch, options, recipe):
    def stop(sentences, folder, given, *, unlabelled, lexicon, progress):
        raise LookupError(len(sentences), given, len(unlabelled))

    monkeypatch.setenv("RAILQA_ENTITY_BACKBONE", "from-settings")
    monkeypatch.setattr("entities.training.fetch_backbone", lambda name, progress: None)
    monkeypatch.setattr("entities.training.train_tagger", stop)
    with pytest.raises(LookupError) as stopped:
        run(f"train train.jsonl --dev train.jsonl --unlabelled unlabelled.txt --model m {options}")
    assert stopped.value.args == (120, recipe, 60)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train train.jsonl --model m --no-transformer", "--no-transformer 只用于 --method graph"),
        ("train train.jsonl --model m --method graph --frozen 0", "--frozen 只用于 --method bert"),
        ("train train.jsonl --model m --layers 2 --frozen 3", "调小"),
        ("train train.jsonl --model m --dev absent.bio", "找不到文件 absent.bio"),
        ("train train.jsonl --model m --unlabelled absent.txt", "找不到文件 absent.txt"),
        ("train train.jsonl --model m --lexicon report.txt", "缺少“术语”"),
        ("train unlabelled.txt --model m", "不是标注语料"),
        ("tag report.txt --model m", "没有 entities.model"),
        ("table report.txt --model m --out a.docx", "xlsx"),
        ("table lexicon.csv --model m --out lexicon.csv", "不能再写到它上面"),
        ("convert train.jsonl a.txt", "看不出格式"),
    ],
)
def test_mistakes_are_refused_before_any_work(run, line, message):
    with pytest.raises(RailQAError, match=message):
        run(line)
    assert not Path("m").exists()


def test_a_report_becomes_a_workbook(run, tagger_folder):
    run("table report.txt --out a.xlsx --model", tagger_folder)
    header, *rows = load_workbook("a.xlsx")["记录"].values
    assert ("裂缝", "report.txt 第 7 行") in [(row[header.index("病害")], row[-1]) for row in rows]


def test_a_corpus_is_converted_without_loss(run):
    run("convert train.jsonl a.bioes")
    run("convert a.bioes a.jsonl")
    assert read_corpus(Path("a.jsonl")) == read_corpus(SAMPLE / "train.jsonl")


def test_the_sample_never_replaces_a_changed_file(run):
    Path("train.jsonl").write_text("mine")
    with pytest.raises(InputError, match="已经存在"):
        run("sample .")
    assert Path("train.jsonl").read_text() == "mine"


def test_terms_are_added_listed_and_removed(run):
    run("terms train.jsonl")
    run("terms --remove 拱圈")
    assert run("terms").startswith("纵向\t病害特征\n裂缝\t病害\n")
