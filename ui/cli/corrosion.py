"""The commands that grade corrosion. With `--model`, none opens a database."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from common.errors import InputError
from ui.cli.options import Home, progress_bar

if TYPE_CHECKING:
    from corrosion.report import Report
    from railqa.grading import Grading

app = typer.Typer()
corrosion = typer.Typer(help="根据除锈后的照片评定钢筋的锈蚀等级。", no_args_is_help=True)
app.add_typer(corrosion, name="corrosion")

Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="存放模型的文件夹；不指定时就是网页用的那个模型。"),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="随机种子。")]


@contextmanager
def _service(model: Path | None, home: Path | None) -> Iterator["Grading"]:
    if model:
        from railqa.grading import Grading

        yield Grading()
    else:
        from railqa import RailQA

        with RailQA.open(home) as railqa:
            yield railqa.grading


@corrosion.command()
def train(
    data: Annotated[Path, typer.Argument(help="试件表（CSV 或 Excel），或每类一个子文件夹的文件夹。")],
    model: Model = None,
    recipe: Annotated[
        str, typer.Option(help="default 适合 CPU；paper 是论文原样的方案，需要 GPU。")
    ] = "default",
    epochs: Annotated[int | None, typer.Option(min=1, help="训练轮数；不指定时按方案。")] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="每批的图片数；显存不够时调小。")] = None,
    seed: Seed = 0,
    home: Home = None,
) -> None:
    """训练评级模型，并报告五折交叉验证的结果。"""
    with _service(model, home) as service, progress_bar() as progress:
        report = service.train(data, model, recipe, epochs=epochs, batch=batch, seed=seed, progress=progress)
        folder = service.report_folder(model)
    _show(report)
    if find_spec("gradio"):
        from ui.web.corrosion.reports import write_page

        write_page(folder / "report.html", report)
    saved = f"{'模型、' if model else '网页已启用新模型。'}混淆矩阵和曲线已存入 {folder}。"
    for line in (*report.notes, report.warning, saved):
        if line:
            typer.echo(line, err=True)


def _show(report: "Report") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    def table(header: Sequence[str], *rows: Sequence[object]) -> Table:
        drawn = Table(header[0], *(Column(name, justify="right") for name in header[1:]), box=None)
        for row in rows:
            drawn.add_row(*map(str, row))
        return drawn

    counts = zip(report.classes, report.parts[0].confusion, strict=True)
    matrix = table(["实际＼预测", *report.classes], *([name, *row] for name, row in counts))
    console = Console(markup=False, highlight=False, emoji=False, width=10_000)
    for part in (report.title, table(*report.table()), *report.remarks(), "", matrix):
        console.print(part)


@corrosion.command()
def grade(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE…", help="照片，或放照片的文件夹。")],
    model: Model = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="每张照片输出一行 JSON。")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="把结果也写入这个 CSV 文件。")] = None,
    heat_maps: Annotated[Path | None, typer.Option(metavar="DIR", help="把热力图存入这个文件夹。")] = None,
    together: Annotated[bool, typer.Option("--together", help="这些照片是同一根钢筋的几个面。")] = False,
    home: Home = None,
) -> None:
    """给照片评级。名为 A7_S1 到 A7_S4 的照片算作同一根钢筋的四个面。"""
    if heat_maps and any(heat_maps.resolve().is_relative_to(Path(image).resolve()) for image in images):
        raise InputError("--heat-maps 不能放在照片的文件夹里，否则下次会被当成照片。请换一个位置。")
    with _service(model, home) as service, progress_bar() as progress:
        results = service.grade(images, model, together=together, heat_maps=heat_maps, progress=progress)
        report = service.report(model)
    for result in results:
        typer.echo(json.dumps(result.to_json(), ensure_ascii=False) if jsonl else result)
        if jsonl and result.status == "unreadable":
            typer.echo(result.reason, err=True)
    counts = Counter(result.status for result in results)
    summary = (
        f"评级 {counts['graded']} 张，不予评级 {counts['declined']} 张，无法读取 {counts['unreadable']} 张。"
    )
    typer.echo(summary + (report.warning if report else ""), err=True)
    if out:
        service.write_results(out, results)
    if counts["unreadable"]:
        raise typer.Exit(2)


@corrosion.command()
def use(
    model: Annotated[Path, typer.Argument(metavar="DIR", help="存放模型的文件夹。")], home: Home = None
) -> None:
    """让网页改用这个文件夹里的模型，替换原来的。"""
    with _service(None, home) as service:
        typer.echo(f"网页已启用 {model} 里的模型。{service.use(model).warning}", err=True)


@corrosion.command()
def synthesise(
    folder: Annotated[Path, typer.Argument(help="一个新的文件夹。")],
    specimens: Annotated[int, typer.Option(min=1, max=2500, help="生成多少根。")] = 66,
    seed: Seed = 0,
    home: Home = None,
) -> None:
    """生成合成钢筋的照片和试件表，用来试用训练和评级；输出试件表的路径。"""
    with _service(folder, home) as service, progress_bar() as progress:
        table = service.synthesise(folder, specimens, seed, progress)
    typer.echo(table)
    typer.echo("这些是合成的钢筋，只供试用流程。用它们训练的模型不能用于真实钢筋。", err=True)
