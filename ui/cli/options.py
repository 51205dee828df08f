"""Options and the progress bar that the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from common.progress import Progress

Home = Annotated[
    Path | None,
    typer.Option("--home", help="数据文件夹；不指定时用 RAILQA_HOME，再没有就用系统的数据目录。"),
]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar on stderr for each stage of a long job."""
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    stages: dict[str, TaskID] = {}
    bars = Bars(console=Console(stderr=True), redirect_stdout=False)

    def show(description: str, done: int, total: int) -> None:
        if description not in stages:
            bars.start()
            stages[description] = bars.add_task(description)
        bars.update(stages[description], completed=done, total=total)

    try:
        yield show
    finally:
        if stages:
            bars.stop()
