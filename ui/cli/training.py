"""The commands that train, evaluate and fetch models."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from railqa import InputError, RailQA
from ui.cli.options import Home, progress_bar

app = typer.Typer()
models = typer.Typer(help="管理预训练模型。", no_args_is_help=True)
app.add_typer(models, name="models")

_RANKING = ("hit@1", "hit@3", "hit@5", "mrr", "pairwise", "unanswerable_refused", "answerable_refused")
_CHANNELS = {"cnn": "仅 CNN", "bm25": "仅 BM25", "pinyin": "仅拼音"}
_DECISIONS = {
    "answered_precision": "直接作答的问题中，答对的",
    "answered_right": "有答案的问题中，直接答对的",
    "answer_contains": "答对的问题中，简答含有预期文字的",
    "answer_length": "简答字数的中位数",
    "clarified": "有答案的问题中，反问的",
    "clarify_includes": "反问的问题中，选项含正确答案的",
}


@app.command()
def train(
    more: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    questions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE…", help="标好答案的问题文件（question、ids 两列），可以有多个。"),
    ] = None,
    recipe: Annotated[str, typer.Option(help="训练方案：default，或论文原样的 paper。")] = "default",
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="随机种子。")] = 0,
    home: Home = None,
) -> None:
    """训练模型；新模型在留出的问题上不比原来的差，才会启用。"""
    if more and not questions:
        raise InputError(f"问题文件要写在 --questions 后面：railqa train --questions {more[0]}")
    with RailQA.open(home) as railqa:
        with progress_bar() as progress:
            report = railqa.training.train([*(questions or []), *(more or [])], recipe, seed, progress)
        before = "" if report.previous_accuracy is None else f"，原模型 {report.previous_accuracy:.3f}"
        typer.echo(f"测试集成对准确率：{report.test_pairwise:.4f}")
        typer.echo(f"留出问题的首选正确率：新模型 {report.accuracy:.3f}{before}")
        typer.echo("已启用新模型。" if report.kept else "新模型不如原模型，没有启用。")
        typer.echo(railqa.prepare(train=False), err=True)


@app.command("eval")
def evaluate(
    questions: Annotated[
        Path, typer.Argument(help="问题文件：question、ids 两列，可再加 answer、kind、audio。")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="输出 JSON。")] = False,
    misses: Annotated[Path | None, typer.Option(help="把答错的问题写入这个 CSV 文件。")] = None,
    home: Home = None,
) -> None:
    """用一组标好答案的问题评测准确率。"""
    if misses and misses.resolve() == questions.resolve():
        raise InputError("--misses 不能是问题文件本身。请换一个文件名。")
    with RailQA.open(home) as railqa:
        with progress_bar() as progress:
            evaluation = railqa.evaluate(questions, progress)
        typer.echo(railqa.training.describe(), err=True)
    scores = evaluation.to_json()
    if as_json:
        typer.echo(json.dumps(scores, ensure_ascii=False, indent=2))
    else:
        _show(scores)
    if evaluation.seen:
        typer.echo(f"注意：有 {evaluation.seen} 个问题已用于训练或已收为问法，成绩会偏高。", err=True)
    if misses:
        evaluation.write_misses(misses)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if value <= 1 else f"{value:g}"


def _show(scores: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False, width=110)
    table = Table(
        "", "题数", "hit@1", "hit@3", "hit@5", "MRR", "成对准确率", "无答案拒答", "有答案误拒", box=None
    )
    for name, part in (("全部", scores), *scores["by_kind"].items()):
        table.add_row(name, str(part["questions"]), *(_figure(part[key]) for key in _RANKING))
        for channel, label in _CHANNELS.items():
            if channel in part["channels"] and part["answerable"]:
                table.add_row(
                    f"  {label}", "", *(_figure(part["channels"][channel][key]) for key in _RANKING)
                )
    console.print(
        f"有答案的问题 {scores['answerable']} 个，资料里没有答案的 {scores['unanswerable']} 个。", table
    )
    for key, label in _DECISIONS.items():
        console.print(f"{label}：{_figure(scores[key])}")


@models.command()
def fetch(home: Home = None) -> None:
    """下载并准备教师模型、语音模型等预训练模型。之后就不再需要联网。"""
    with RailQA.open(home) as railqa, progress_bar() as progress:
        railqa.fetch_models(progress)
    typer.echo("模型已就绪。已有的知识库再运行一次 railqa train，就能用上教师模型。", err=True)
