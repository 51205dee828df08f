"""The commands that hear and speak."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from common.errors import InputError, RailQAError
from ui.cli.options import Home

if TYPE_CHECKING:
    from qa.reply import Reply
    from railqa.facade import RailQA
    from speech.commands import Command

app = typer.Typer()


@app.command()
def hear(
    audio: Annotated[list[Path], typer.Argument(help="录音文件：WAV、WebM、Ogg、MP3、M4A 或 FLAC。")],
    home: Home = None,
) -> None:
    """把录音转成文字，每个文件输出一行；没有听清或读不了的是空行。"""
    from railqa.facade import RailQA

    failed = False
    with RailQA.open(home) as assistant:
        for path in audio:
            try:
                heard = assistant.voice.hear(path)
                if not heard:
                    typer.echo(f"{path}：没有听清。", err=True)
            except InputError as error:
                heard, failed = "", True
                typer.echo(error, err=True)
            typer.echo(heard)
    if failed:
        raise typer.Exit(2)


# A specification may begin with a minus sign, as -2~+4mm does.
@app.command(context_settings={"ignore_unknown_options": True})
def say(
    text: Annotated[str, typer.Argument(help="要朗读的文字。")],
    out: Annotated[Path | None, typer.Option(help="写入这个 WAV 文件；不指定时用扬声器播放。")] = None,
    home: Home = None,
) -> None:
    """朗读文字，数字、单位和型号按现场的习惯读。"""
    from railqa.facade import RailQA

    with RailQA.open(home) as assistant:
        if out:
            assistant.voice.say(text, out)
        else:
            assistant.voice.play(text)


@app.command()
def listen(home: Home = None) -> None:
    """免提问答：对着本机麦克风提问，答案会显示并朗读出来。"""
    from railqa.facade import RailQA
    from speech.commands import spoken_command
    from speech.recordings import TooLongError

    with RailQA.open(home) as assistant, suppress(KeyboardInterrupt):
        assistant.voice.warm_up()
        reply = None
        while True:
            typer.echo("请提问。也可以说“读全文”“再说一遍”或“退出”。", err=True)
            try:
                heard = assistant.voice.listen()
            except TooLongError as error:
                typer.echo(error, err=True)
                continue
            command = spoken_command(heard)
            if command == "leave":
                return
            reply = _respond(assistant, heard, command, reply)


def _respond(
    assistant: "RailQA", heard: str, command: "Command | None", last: "Reply | None"
) -> "Reply | None":
    """Shows and says the response, and returns the reply that 读全文 would now refer to."""
    if not heard:
        # Not spoken: beside a track, every passing noise would set it off.
        typer.echo("没有听清。", err=True)
        return last
    typer.echo(f"问：{heard}")
    reply = last if last and command else assistant.ask(heard, conversation="listen")
    words = assistant.voice.script(reply, whole=command == "whole")
    typer.echo(f"答：{words}")
    try:
        assistant.voice.play(words)
    except RailQAError as error:
        typer.echo(error, err=True)
    return reply
