"""The command that asks questions."""

import json
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from railqa import InputError, RailQA, RailQAError, Reply
from railqa.requests import LONGEST_REQUEST, answer_request, error_json
from ui.cli.options import Home

app = typer.Typer()


# A question may begin with a minus sign, as -10℃能不能作业 does.
@app.command(context_settings={"ignore_unknown_options": True})
def ask(
    question: Annotated[str | None, typer.Argument(help="要问的问题。")] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="从标准输入每行读一个 JSON 请求，每行回一个 JSON。")
    ] = False,
    home: Home = None,
) -> None:
    """回答问题，给出条文和出处。"""
    if jsonl == (question is not None) or (question or "").startswith("--"):
        raise InputError('请写成 railqa ask "问题"，或 railqa ask --jsonl。')
    with RailQA.open(home) as railqa:
        if question is None:
            _answer_stream(railqa)
            return
        reply = railqa.ask(question, "terminal")
        typer.echo(_describe(reply))
        while reply.choices and sys.stdin.isatty() and sys.stdout.isatty():
            choice = typer.prompt(
                "请输入序号或补充条件（直接回车退出）", default="", show_default=False, err=True
            )
            if not choice.strip():
                return
            reply = railqa.ask(choice, "terminal")
            typer.echo(_describe(reply))


def _describe(reply: Reply) -> str:
    lines = [reply.answer]
    if point := reply.point:
        details = "" if point.text == reply.answer else _marked(reply, point.text)
        paragraphs = ["\n".join(filter(None, [point.title, details])), f"出处：{point.source} [{point.id}]"]
        lines += [f"\n{paragraph}" for paragraph in paragraphs if paragraph]
    for number, choice in enumerate(reply.choices, 1):
        lines += [f"{number}. {choice.label}", f"   出处：{choice.point.source} [{choice.point.id}]"]
    return "\n".join(lines)


def _marked(reply: Reply, text: str) -> str:
    for start, end in reversed(reply.marks):
        text = text[:start] + typer.style(text[start:end], bold=True, underline=True) + text[end:]
    return text


def _requests() -> Iterator[bytes]:
    """The lines of stdin. Of an overlong line only the start is kept."""
    while line := sys.stdin.buffer.readline(LONGEST_REQUEST + 1):
        rest = line
        while len(rest) > LONGEST_REQUEST and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(LONGEST_REQUEST + 1)
        yield line


def _answer_stream(railqa: RailQA) -> None:
    for request in _requests():
        try:
            reply = answer_request(railqa, request, allow_audio=True).to_json()
        except RailQAError as error:
            reply = error_json(error)
        print(json.dumps(reply, ensure_ascii=False), flush=True)
