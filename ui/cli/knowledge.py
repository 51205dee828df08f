"""Commands that bring knowledge in and out."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from railqa.facade import RailQA
from ui.cli.options import Home, progress_bar

# Every command loads this module, so what only these commands need is imported inside them.
if TYPE_CHECKING:
    from knowledge_base.report import ImportReport
    from railqa.knowledge import Knowledge

app = typer.Typer()
glossary = typer.Typer(help="管理口语对照表：现场的叫法和对应的规范用语。", no_args_is_help=True)
app.add_typer(glossary, name="glossary")

Output = Annotated[Path, typer.Argument(help="要写出的 CSV 文件。")]
_DAY_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"]


def tell(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def knowledge_in(home: Path | None) -> Iterator["Knowledge"]:
    with RailQA.open(home) as railqa:
        yield railqa.knowledge


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(help="CSV、Excel、Word、PDF、Markdown 或文本文件。")],
    no_train: Annotated[
        bool, typer.Option("--no-train", help="不训练模型；导入的内容照样马上能查到。")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="只列出会有哪些改动，不写入。")] = False,
    document: Annotated[str, typer.Option(help="文件名称；不指定时取文件里的标题或“文件”列。")] = "",
    edition: Annotated[
        str, typer.Option(help="声明这是完整的新版本，如“2025年版”。其中没有的条款将被废止。")
    ] = "",
    effective: Annotated[
        datetime | None, typer.Option(formats=_DAY_FORMATS, metavar="YYYY-MM-DD", help="新版本的施行日期。")
    ] = None,
    home: Home = None,
) -> None:
    """导入文件，添加或更新知识点；需要时训练模型。"""
    with RailQA.open(home) as railqa:
        day = effective.date() if effective else None
        run = partial(railqa.knowledge.import_files, files, document=document, effective=day)
        if not edition and not dry_run and _at_terminal():
            edition = _ask_for_edition(run, len(files))
        with progress_bar() as progress:
            report = run(edition=edition, dry_run=dry_run, progress=progress)
        typer.echo("\n".join(report.lines(every_addition=dry_run or bool(edition))))
        if dry_run:
            tell("以上只是预览，没有写入。")
            return
        if report.change:
            tell(f"已记为改动 #{report.change}，可以用 railqa undo 撤销。")
        with progress_bar() as progress:
            ready = railqa.prepare(train=not no_train, progress=progress)
        tell(ready)


def _at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _ask_for_edition(run: partial["ImportReport"], files: int) -> str:
    # An answer would hold for every file, so it is asked only about a single one.
    suspects = run(dry_run=True).possible_editions if files == 1 else []
    if not suspects:
        return ""
    question = f"这个文件像是《{suspects[0]}》的新版本。按新版本导入，并废止其中没有的条款吗？"
    return typer.prompt("版本名称，如“2025年版”", err=True) if typer.confirm(question, err=True) else ""


@app.command()
def export(file: Output, home: Home = None) -> None:
    """把现行的全部知识点写成 CSV 文件。"""
    with knowledge_in(home) as knowledge:
        tell(f"已把 {knowledge.export(file)} 条知识点写入 {file}。")


@app.command()
def template(file: Output, home: Home = None) -> None:
    """写出一个可以用 Excel 填写的 CSV 模板。"""
    from railqa.knowledge import Knowledge

    Knowledge.template(file)
    tell(f"已写出模板 {file}。填好后用 railqa import 导入。")


@app.command()
def remove(
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="接在 --id 后面的其他编号。")
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", help="知识点的编号，可以有多个。")] = None,
    document: Annotated[str | None, typer.Option(help="废止这个文件的全部知识点。")] = None,
    home: Home = None,
) -> None:
    """废止知识点或整个文件。"""
    with knowledge_in(home) as knowledge:
        count = knowledge.remove([*(ids or []), *(more or [])], document)
    tell(f"已废止 {count} 条知识点，可以用 railqa undo 撤销。")


@glossary.command("import")
def import_glossary(
    file: Annotated[Path, typer.Argument(help="有“口语”和“规范用语”两列的表格。")], home: Home = None
) -> None:
    """从表格添加口语对照。"""
    with knowledge_in(home) as knowledge:
        tell(f"已添加 {knowledge.import_glossary(file)} 条口语对照。")


@glossary.command("list")
def list_glossary(home: Home = None) -> None:
    """列出已添加的口语对照。"""
    with knowledge_in(home) as knowledge:
        for spoken, formal in knowledge.glossary():
            typer.echo(f"{spoken}\t{formal}")


@glossary.command("export")
def export_glossary(file: Output, home: Home = None) -> None:
    """把口语对照表写成 CSV 文件。"""
    with knowledge_in(home) as knowledge:
        knowledge.export_glossary(file)
    tell(f"已写出 {file}。")


@glossary.command("remove")
def remove_glossary(
    spoken: Annotated[list[str], typer.Argument(help="要删除的口语。")], home: Home = None
) -> None:
    """删除口语对照。"""
    with knowledge_in(home) as knowledge:
        tell(f"已删除 {knowledge.remove_glossary(spoken)} 条口语对照。")


@app.command()
def history(
    number: Annotated[int | None, typer.Argument(help="列出这次改动涉及的知识点。")] = None,
    point_id: Annotated[str, typer.Option("--id", help="只看这个知识点的改动。")] = "",
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="最多列出多少次改动。")] = 30,
    home: Home = None,
) -> None:
    """列出改动记录，最新的在前。"""
    from knowledge_base.report import ImportReport

    with knowledge_in(home) as knowledge:
        if number is not None:
            lines = ImportReport(knowledge.change(number)).lines(every_addition=True)
        else:
            lines = [change.line() for change in knowledge.history(point_id, limit=limit)]
    typer.echo("\n".join(lines) or "没有改动记录。", err=not lines)


@app.command()
def undo(
    number: Annotated[int | None, typer.Argument(help="改动的编号；不指定时撤销最近的一次。")] = None,
    home: Home = None,
) -> None:
    """撤销一次导入、修改或废止。"""
    with knowledge_in(home) as knowledge:
        tell(f"已撤销 {knowledge.undo(number).line()}")


@app.command()
def check(home: Home = None) -> None:
    """列出不一致的数值、指向不存在条款的引用，以及重复的内容。"""
    with knowledge_in(home) as knowledge:
        findings = knowledge.check()
    for finding in findings:
        typer.echo(finding.line())
    tell(f"有 {len(findings)} 处需要核对。" if findings else "没有发现问题。")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="要写出的备份文件，如 railqa.zip。")],
    pretrained: Annotated[bool, typer.Option(help="是否带上这台机器已准备好的预训练模型。")] = True,
    home: Home = None,
) -> None:
    """把知识、改动记录和模型备份成一个文件。"""
    with knowledge_in(home) as knowledge:
        knowledge.backup(file, pretrained)
    tell(f"已备份到 {file}。")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="railqa backup 写出的文件。")],
    replace: Annotated[
        bool, typer.Option("--replace", help="替换已有的知识库；原有内容会另存一份。")
    ] = False,
    home: Home = None,
) -> None:
    """从备份恢复，不需要网络。"""
    from railqa.knowledge import Knowledge

    kept = Knowledge.restore(file, home, replace)
    tell(f"已恢复。原有内容另存在 {kept}。" if kept else "已恢复。")
