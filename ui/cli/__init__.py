"""The `railqa` command."""

import io
import logging
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from common.errors import RailQAError

# Each of these holds the command of its name, which starts faster without the other modules.
_STANDALONE = ("entities", "corrosion")
_MODULES = ("asking", "serving", "knowledge", "training", "speech", *_STANDALONE)


def build_app(modules: Sequence[str] = _MODULES) -> typer.Typer:
    app = typer.Typer(
        help="铁路技术规章问答：离线运行，答案逐字引自条文。",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in modules:
        app.add_typer(import_module(f"ui.cli.{name}").app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would otherwise get the system's code page, which lacks ², ⌀ and the like.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="%(message)s")
    try:
        build_app([name for name in sys.argv[1:2] if name in _STANDALONE] or _MODULES)(prog_name="railqa")
    except RailQAError as error:
        typer.echo(error, err=True)
        sys.exit(2)
