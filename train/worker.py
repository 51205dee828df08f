"""The process behind `train.job`. It reports on stdout, one JSON list a line."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from threading import Thread
from typing import Any

from common.errors import RailQAError
from common.settings import Settings

# Paddle's libraries print to stdout, so the reports take its place and they get stderr.
_REPORTS = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)


def _report(*values: object) -> None:
    print(json.dumps(values), file=_REPORTS)


def _progress(description: str, done: int, total: int) -> None:
    _report("progress", description, done, total)


def train(home: str, teacher: str, recipe: str, seed: int) -> dict[str, Any]:
    from knowledge_base.store import Store
    from train.retraining import retrain

    with Store.open(Path(home), Settings.from_environment().database_url) as store:
        return asdict(
            retrain(store, teacher, recipe, seed, _progress, lambda epoch: _report("epoch", *epoch))
        )


def fetch_teacher(teacher: str) -> None:
    from train.teacher import open_teacher

    _progress("下载教师模型", 0, 1)
    open_teacher(teacher, _progress, download=True)
    _progress("下载教师模型", 1, 1)


def _end_with_parent() -> None:
    # The parent never writes, so the read returns only once it has gone.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    # On Windows a pending read of stdin blocks the loading of libraries. There the next report ends it.
    if os.name != "nt":
        Thread(target=_end_with_parent, daemon=True).start()
        # Questions keep their speed while a model trains.
        os.nice(5)
    try:
        jobs: dict[str, Any] = {"train": train, "fetch_teacher": fetch_teacher}
        _report("result", jobs[sys.argv[1]](**json.loads(sys.argv[2])))
    except RailQAError as error:
        _report("error", type(error).__name__, str(error))


if __name__ == "__main__":
    main()
