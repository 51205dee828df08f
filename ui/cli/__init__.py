"""The `railqa` command."""

import io
import logging
import sys

import typer

from common.errors import RailQAError
from ui.cli import asking, knowledge, serving, speech, training

app = typer.Typer(
    help="铁路技术规章问答：离线运行，答案逐字引自条文。",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (asking, serving, knowledge, training, speech):
    app.add_typer(commands.app)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would otherwise get the system's code page, which lacks ², ⌀ and the like.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="%(message)s")
    try:
        app(prog_name="railqa")
    except RailQAError as error:
        typer.echo(error, err=True)
        sys.exit(2)
