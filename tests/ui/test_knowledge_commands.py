import csv
import re
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from common.errors import InputError
from railqa.facade import RailQA
from ui.cli import knowledge

RULES = "# 示例规则\n\n第一条 标准轨距为1435 mm。\n\n第二条 曲线最大超高不得超过175 mm。\n\n"
RULES += "第三条 雨季前疏通水沟。\n"
REVISED = RULES.replace("175", "170").partition("第三条")[0]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path / "cache"))
    Path("旧.md").write_text(RULES, "utf-8")
    Path("新.md").write_text(REVISED, "utf-8")

    def run(line, home="home", typed=None):
        words = [*line.split(), "--home", home, *["--no-train"] * line.startswith("import")]
        result = CliRunner().invoke(knowledge.app, words, input=typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


def exported(run, home="home"):
    run("export out.csv", home)
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_an_import_reports_and_an_export_has_the_agreed_columns(run):
    assert "新增 3 条" in run("import 旧.md --dry-run").stdout
    assert exported(run) == []
    assert "改动 #1" in run("import 旧.md").stderr
    assert list(exported(run)[0])[:6] == ["id", "document", "section", "clause", "title", "text"]
    assert "未变 3 条" in run("import out.csv").stdout


def test_a_removed_point_is_no_longer_found(run):
    run("import 旧.md")
    first, second, third = (row["id"] for row in exported(run))
    run(f"remove --id {first} {second}")
    with RailQA.open(Path("home")) as railqa:
        assert [match.point.id for match in railqa.ask("标准轨距是多少").matches] == [third]
    run("remove --document 示例规则")
    assert exported(run) == []
    with pytest.raises(InputError, match="两者选一"):
        run("remove")


def test_an_edition_is_listed_recorded_and_undone(run):
    run("import 旧.md")
    report = run("import 新.md --edition 2025年版 --effective 2025-01-01").stdout
    assert "175→170" in report
    assert "废止 《示例规则》第三条" in report
    assert run("history").stdout.startswith("#2 ")
    assert "175→170" in run("history 2").stdout
    run("undo")
    assert len(exported(run)) == 3


@pytest.mark.parametrize(
    ("terminal", "typed", "left"), [(False, "y\n新版\n", 3), (True, "\n", 3), (True, "y\n新版\n", 2)]
)
def test_only_a_confirmed_edition_withdraws(run, monkeypatch, terminal, typed, left):
    run("import 旧.md")
    monkeypatch.setattr(knowledge, "_at_terminal", lambda: terminal)
    run("import 新.md", typed=typed)
    assert len(exported(run)) == left


def test_check_lists_a_conflict(run):
    run("import 旧.md")
    assert run("check").stdout == ""
    run("import 新.md --document 另一规则")
    assert "175 mm ≠ 曲线最大超高不得超过170" in run("check").stdout


def test_the_glossary_and_the_template(run):
    Path("g.csv").write_text("口语,规范用语\n石子|石渣,道砟\n", "gbk")
    run("glossary import g.csv")
    run("glossary remove 石子")
    assert run("glossary list").stdout == "石渣\t道砟\n"
    run("glossary export g.csv")
    assert "已添加 1 条" in run("glossary import g.csv", "other").stderr
    run("template 模板.csv")
    assert "新增 2 条" in run("import 模板.csv").stdout


def test_a_backup_restores_elsewhere(run):
    run("import 旧.md")
    run("backup b.zip --no-pretrained")
    run("restore b.zip", "other")
    assert exported(run, "other") == exported(run)


def test_the_manual_names_every_command_and_option(request):
    manual = (request.config.rootpath / "docs/knowledge.md").read_text("utf-8")
    for name, command in typer.main.get_command(knowledge.app).commands.items():
        assert f"railqa {name}" in manual
        options = {
            option for parameter in command.params for option in parameter.opts if option.startswith("--")
        }
        assert all(re.search(rf"--(no-)?{option[2:]}", manual) for option in options)
