"""The commands for entity extraction. Only `terms` opens a home."""

import json
from dataclasses import asdict, replace
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from common.errors import InputError
from ui.cli.options import Home, progress_bar

if TYPE_CHECKING:
    from entities.scoring import Scores
    from railqa.extraction import Extraction

app = typer.Typer()
entities = typer.Typer(help="从检查报告、故障记录等文本里提取实体，整理成表格。", no_args_is_help=True)
app.add_typer(entities, name="entities")


class Method(StrEnum):
    BERT = auto()
    GRAPH = auto()


_ONLY_FOR = {
    Method.BERT: (
        "--backbone",
        "--layers",
        "--frozen",
        "--no-domain-transfer",
        "--no-task-transfer",
        "--no-committee",
    ),
    Method.GRAPH: ("--no-transformer",),
}
_LEXICON = "词表：有 term、type（或“术语”“类型”）两列的表格。"

Corpus = Annotated[Path, typer.Argument(help="标注语料：doccano JSONL、BIO 或 BIOES。")]
Lines = Annotated[Path, typer.Argument(help="每行一段文字的 .txt，或每行一个对象的 .jsonl。")]
Model = Annotated[Path, typer.Option("--model", metavar="DIR", help="存放模型的文件夹。")]


def _service() -> "Extraction":
    from railqa.extraction import Extraction

    return Extraction()


@entities.command()
def train(
    context: typer.Context,
    corpus: Annotated[
        Path, typer.Argument(help="标注语料：doccano JSONL、BIO 或 BIOES。有 --lexicon 时也可以是纯文本。")
    ],
    model: Model,
    dev: Annotated[Path | None, typer.Option(help="训练完再用它评分，不参与训练和挑选模型。")] = None,
    unlabelled: Annotated[Path | None, typer.Option(help="bert：没有标注的本领域文本，每行一句。")] = None,
    lexicon: Annotated[Path | None, typer.Option(help=_LEXICON)] = None,
    method: Annotated[Method, typer.Option(help="bert 更准；graph 更快，也不需要预训练模型。")] = Method.BERT,
    backbone: Annotated[str | None, typer.Option(help="bert：预训练模型的名称或文件夹。")] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="bert：保留多少层。")] = None,
    frozen: Annotated[int | None, typer.Option(min=0, help="bert：最下面的多少层不训练。")] = None,
    no_domain_transfer: Annotated[
        bool, typer.Option("--no-domain-transfer", help="bert：不在本领域文本上预训练。")
    ] = False,
    no_task_transfer: Annotated[
        bool, typer.Option("--no-task-transfer", help="bert：不在训练语料的文本上预训练。")
    ] = False,
    no_committee: Annotated[bool, typer.Option("--no-committee", help="bert：不训练辅助模型。")] = False,
    no_transformer: Annotated[
        bool, typer.Option("--no-transformer", help="graph：去掉 Transformer 分支。")
    ] = False,
    no_keyword_graph: Annotated[bool, typer.Option("--no-keyword-graph", help="去掉关键词图分支。")] = False,
    no_lstm: Annotated[bool, typer.Option("--no-lstm", help="去掉 BiLSTM。")] = False,
    no_crf: Annotated[bool, typer.Option("--no-crf", help="去掉 CRF。")] = False,
    epochs: Annotated[int | None, typer.Option(min=1, help="训练轮数；不指定时按语料的大小决定。")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="随机种子。")] = 0,
    home: Home = None,
) -> None:
    """用标注语料训练一个实体识别模型。"""
    _refuse_foreign_options(method, context.params)
    if layers is not None and frozen is not None and frozen > layers:
        raise InputError(f"--frozen 是 {frozen}，比 --layers 的 {layers} 还大。请调小 --frozen。")
    service = _service()
    recipe = replace(
        service.recipe,
        method="bert" if method == Method.BERT else "graph",
        backbone=backbone or service.recipe.backbone,
        domain_transfer=not no_domain_transfer,
        task_transfer=not no_task_transfer,
        committee=not no_committee,
        lstm=not no_lstm,
        crf=not no_crf,
        transformer=not no_transformer,
        keyword_graph=not no_keyword_graph,
        layers=layers,
        frozen=frozen,
        epochs=epochs,
        seed=seed,
    )
    with progress_bar() as progress:
        trained = service.train(
            corpus, model, recipe, dev=dev, unlabelled=unlabelled, lexicon=lexicon, progress=progress
        )
    report = trained.report
    typer.echo(f"已用 {report.sentences} 句训练，用时 {report.seconds:.0f} 秒，模型存在 {model}。", err=True)
    if trained.scores:
        _show(trained.scores)


def _refuse_foreign_options(method: Method, given: dict[str, Any]) -> None:
    for owner, options in _ONLY_FOR.items():
        for option in options:
            value = given[option[2:].replace("-", "_")]
            if owner != method and value is not None and value is not False:
                raise InputError(f"{option} 只用于 --method {owner}，现在是 {method}。请去掉它，或改换方法。")


@entities.command()
def tag(file: Lines, model: Model, home: Home = None) -> None:
    """用模型标注文本。每读一行，输出一行 doccano JSONL。"""
    for line in _service().tag_file(file, model):
        typer.echo(line)


@entities.command()
def label(file: Lines, lexicon: Annotated[Path, typer.Option(help=_LEXICON)], home: Home = None) -> None:
    """按词表标注文本，不需要模型。每读一行，输出一行 doccano JSONL。"""
    for line in _service().label_file(file, lexicon):
        typer.echo(line)


@entities.command("eval")
def evaluate(
    corpus: Corpus,
    model: Model,
    as_json: Annotated[bool, typer.Option("--json", help="输出 JSON。")] = False,
    home: Home = None,
) -> None:
    """用标注语料给模型评分。起点、终点和类型都对才算对。"""
    with progress_bar() as progress:
        scores = _service().evaluate(corpus, model, progress)
    if as_json:
        by_type = {name: asdict(each) for name, each in scores.by_type.items()}
        typer.echo(json.dumps(asdict(scores.overall) | {"by_type": by_type}, ensure_ascii=False, indent=2))
    else:
        _show(scores)


def _show(scores: "Scores") -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("类型", "实体数", "精确率", "召回率", "F1", box=None)
    for name, each in (("全部", scores.overall), *scores.by_type.items()):
        table.add_row(name, str(each.support), *(f"{x:.3f}" for x in (each.precision, each.recall, each.f1)))
    Console(markup=False, highlight=False, emoji=False).print(table)


@entities.command()
def table(
    reports: Annotated[list[Path], typer.Argument(help="报告：文本、Markdown、CSV、Word 或 PDF。")],
    model: Model,
    out: Annotated[Path, typer.Option(help="要写出的 .xlsx 或 .csv 文件。")],
    home: Home = None,
) -> None:
    """把报告整理成表格：每个病害一行，另有按构件、按病害的合计。"""
    with progress_bar() as progress:
        written = _service().tabulate(reports, model, out, progress)
    typer.echo(f"已写出 {written.records} 条记录：{'、'.join(map(str, written.paths))}", err=True)
    typer.echo(
        "模型会漏认、错认，请对照“原文”列核对。" if written.records else "请确认模型适合这类报告。", err=True
    )


@entities.command()
def convert(
    corpus: Corpus,
    out: Annotated[Path, typer.Argument(help="要写出的文件，扩展名决定格式：.jsonl、.bio 或 .bioes。")],
    home: Home = None,
) -> None:
    """转换语料的格式。"""
    typer.echo(f"已把 {_service().convert(corpus, out)} 句写入 {out}。", err=True)


@entities.command()
def sample(folder: Annotated[Path, typer.Argument(help="写到这个文件夹里。")], home: Home = None) -> None:
    """写出桥梁检查的示例：标注语料、没有标注的文本、词表和一份报告。"""
    for path in _service().write_sample(folder):
        typer.echo(path)
    typer.echo(
        f"下一步：railqa entities train {folder / 'train.jsonl'} --method graph --model tagger", err=True
    )


@entities.command()
def terms(
    corpus: Annotated[Path | None, typer.Argument(help="标注语料；不指定时列出已添加的术语。")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="TERM", help="删除这个术语，可以重复。")] = None,
    home: Home = None,
) -> None:
    """把语料里的术语加入问答的词汇。"""
    from railqa import RailQA

    with RailQA.open(home) as railqa:
        service = railqa.extraction
        if corpus:
            typer.echo(f"已添加 {service.import_terms(corpus)} 个术语。", err=True)
        if remove:
            typer.echo(f"已删除 {service.remove_terms(remove)} 个术语。", err=True)
        if not corpus and not remove:
            for term, type_ in service.terms().items():
                typer.echo(f"{term}\t{type_}")
