"""Runs Paddle's work in a process of its own, so that the caller never loads it and can always stop it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from common import errors
from common.progress import Progress

# glibc would give each large tensor back to the system, and then fault its pages in again.
_REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20)}


@dataclass(frozen=True)
class TrainingReport:
    """`accuracy` is top-1 on held-out pairs. The two lists have a figure for each epoch."""

    kept: bool
    points: int
    labelled: int
    recipe: str
    teacher: str
    accuracy: float
    previous_accuracy: float | None
    losses: list[float]
    validation_pairwise: list[float]
    test_pairwise: float


class EpochDone(NamedTuple):
    """`accuracy` is on held-out data. For the question encoder it is pairwise."""

    epoch: int
    loss: float
    accuracy: float


OnEpoch = Callable[[EpochDone], None]


def can_train() -> bool:
    return find_spec("paddle") is not None


@contextmanager
def _in_a_file(arguments: dict[str, Any]) -> Iterator[str]:
    """A corpus is too long for a command line."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "arguments.json"
        path.write_text(json.dumps(arguments), encoding="ascii")
        yield str(path)


def run_job(
    name: str,
    arguments: dict[str, Any],
    progress: Progress,
    on_epoch: OnEpoch | None = None,
    database_url: str = "",
) -> Any:
    """Calls the function named "module:function" with the arguments, `progress` and `on_epoch`.

    Arguments and result travel as JSON. An exception in `progress`, or an interrupt, stops the job.
    """
    if not can_train():
        raise errors.ModelError(
            "训练需要 PaddlePaddle。请在项目文件夹里运行 pip install -r requirements.txt 后重试。"
        )
    # -P keeps a folder named "train" in the working directory from being taken for this package.
    command = [sys.executable, "-P", "-m", "train.worker", name]
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    with (
        tempfile.TemporaryFile() as log,
        _in_a_file(arguments) as arguments_file,
        subprocess.Popen(
            [*command, arguments_file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # The address may hold a password, and any user can read a process's arguments.
            env=_REUSE_MEMORY | os.environ | {"PYTHONPATH": path, "RAILQA_DATABASE_URL": database_url},
        ) as worker,
    ):
        try:
            for line in worker.stdout or ():
                kind, *values = json.loads(line)
                if kind == "result":
                    return values[0]
                if kind == "error":
                    raise getattr(errors, values[0], errors.ModelError)(values[1])
                if kind == "progress":
                    progress(*values)
                elif on_epoch:
                    on_epoch(EpochDone(*values))
        finally:
            worker.kill()
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2] or "可能是内存不足"
        raise errors.ModelError(
            f"训练进程意外结束（{last_words}）。原有的模型和数据没有改动，请排除原因后重试。"
        )
