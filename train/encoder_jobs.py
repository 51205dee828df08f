"""The question encoder's jobs, as `train.job` runs them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from common.progress import Progress
from common.settings import Settings
from train.job import OnEpoch


def train(
    home: str, teacher: str, recipe: str, seed: int, progress: Progress, on_epoch: OnEpoch
) -> dict[str, Any]:
    from knowledge_base.store import Store
    from train.retraining import retrain

    with Store.open(Path(home), Settings.from_environment().database_url) as store:
        return asdict(retrain(store, teacher, recipe, seed, progress, on_epoch))


def fetch_teacher(teacher: str, progress: Progress, on_epoch: OnEpoch) -> None:
    from train.teacher import open_teacher

    progress("下载教师模型", 0, 1)
    open_teacher(teacher, progress, download=True)
    progress("下载教师模型", 1, 1)
