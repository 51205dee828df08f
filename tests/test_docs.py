import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from railqa import Settings
from ui.cli import build_app

app = build_app()
ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
EVERYTHING = "\n".join(PAGES.values())
COMMANDS = get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"`railqa {name}" in PAGES[ROOT / "docs" / "commands.md"]
    for command in (COMMANDS[name], *getattr(COMMANDS[name], "commands", {}).values()):
        assert command.help
        # A switch that is on by default is documented by its --no- form.
        names = [(parameter.secondary_opts or parameter.opts)[0] for parameter in command.params]
        options = [name for name in names if name.startswith("--")]
        assert [option for option in options if option not in EVERYTHING] == []


@pytest.mark.parametrize("setting", [field.name for field in fields(Settings)])
def test_every_setting_is_documented(setting):
    assert f"RAILQA_{setting.upper()}" in EVERYTHING


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_readmes_commands_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^railqa ((?:template|import|ask) [^#\n]*)", PAGES[ROOT / "README.md"], re.MULTILINE)
    results = [CliRunner().invoke(app, [*shlex.split(line), "--home", "home"]) for line in lines]
    assert [result.exit_code for result in results] == [0, 0, 0]
    assert "1435" in results[-1].stdout


def test_the_python_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    code = re.search(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "api.md"], re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(code)
    assert capsys.readouterr().out == code.rpartition("# ")[2]
