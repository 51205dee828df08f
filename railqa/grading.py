"""The service for corrosion: train a grader, and grade photographs with it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from threading import BoundedSemaphore
from typing import TYPE_CHECKING

from common.errors import InputError, ModelError, StorageError
from common.progress import Progress, silent
from common.settings import Settings
from corrosion.grader import Grader
from corrosion.model import MODEL_FILE, Model
from corrosion.photographs import photographs_in
from corrosion.recipe import choose_recipe
from corrosion.report import Report
from corrosion.results import Result, write_results
from knowledge_base.files import workspace
from train.job import can_train, run_job

if TYPE_CHECKING:
    from corrosion.home_grader import HomeGrader
    from knowledge_base.store import Store

File = str | Path
SYNTHETIC_SPECIMENS = 66
_AT_ONCE, _WAIT_SECONDS = 2, 60


@lru_cache(maxsize=1)
def _grader(folder: Path, stamp: object) -> Grader:
    return Grader(Model.load(folder))


class Grading:
    """Where no `model` folder is named, the grader is the one in the home's `store`, which the page uses."""

    def __init__(self, settings: Settings | None = None, store: "Store | None" = None) -> None:
        self._backbone = (settings or Settings.from_environment()).corrosion_backbone
        self._store = store
        self._turns = BoundedSemaphore(_AT_ONCE)

    def fetch_backbone(self, progress: Progress = silent) -> None:
        if can_train():
            run_job("corrosion.jobs:fetch", {"backbone": self._backbone}, progress)

    def train(
        self,
        data: File,
        model: File | None = None,
        recipe: str = "default",
        *,
        epochs: int | None = None,
        batch: int | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Report:
        """Trains in another process. To cancel, raise an exception in `progress`: the old model stays."""
        chosen = asdict(choose_recipe(recipe, epochs, batch))
        if not Path(data).exists():
            raise InputError(f"找不到 {data}。请指定试件表，或每类一个子文件夹的文件夹。")
        arguments = {"data": str(data), "backbone": self._backbone, "recipe": chosen, "seed": seed}
        with nullcontext(Path(model)) if model else self._scratch() as folder:
            MODEL_FILE.prepare(folder)
            found = run_job("corrosion.jobs:train", arguments | {"folder": str(folder)}, progress)
            if not model:
                self._kept.replace(folder)
        report = Report.from_json(found)
        report.write(self.report_folder(model))
        return report

    def report_folder(self, model: File | None = None) -> Path:
        """Where a training writes its tables."""
        return _made(Path(model or self._kept.home / "corrosion"))

    def use(self, model: File) -> Report:
        """Makes the grader in that folder the home's."""
        report = self._open(model).report
        self._kept.replace(Path(model))
        return report

    def train_on_uploads(self, files: Sequence[File], progress: Progress = silent) -> Report:
        """On a table with its photographs, or on zip files of what `train` takes."""
        from corrosion.archives import gather

        with self._scratch() as folder:
            gather(list(map(Path, files)), folder)
            return self.train(folder, progress=progress)

    def train_on_synthetic(self, progress: Progress = silent) -> Report:
        if (report := self.report()) and not report.synthetic:
            raise InputError("已经有用真实照片训练的模型，不能用合成钢筋替换它。")
        with self._scratch() as folder:
            return self.train(
                self.synthesise(folder, SYNTHETIC_SPECIMENS, progress=progress), progress=progress
            )

    def synthesise(self, folder: File, count: int, seed: int = 0, progress: Progress = silent) -> Path:
        """Renders bars into a new folder, and returns their table."""
        from corrosion.synthetic import write_specimens

        return write_specimens(Path(folder), count, seed, progress)

    def report(self, model: File | None = None) -> Report | None:
        """That of the model's training, if there is a model."""
        exists = MODEL_FILE.path(Path(model)).exists() if model else self._kept.current()
        return self._open(model).report if exists else None

    def grade(
        self,
        images: Sequence[File],
        model: File | None = None,
        *,
        names: Sequence[str] | None = None,
        together: bool = False,
        heat_maps: File | None = None,
        progress: Progress = silent,
    ) -> list[Result]:
        """A result for each photograph, in order. A folder stands for the photographs in and below it."""
        grader = self._open(model)
        found = [each for image in images for each in _photographs(image)]
        folder = _made(Path(heat_maps)) if heat_maps else None
        if not self._turns.acquire(timeout=_WAIT_SECONDS):
            raise InputError("现在评级的人太多。请过一会儿再试。")
        try:
            return grader.grade(found, names=names, together=together, heat_maps=folder, progress=progress)
        finally:
            self._turns.release()

    def write_results(self, path: File, results: Sequence[Result]) -> None:
        write_results(Path(path), results)

    def _open(self, model: File | None) -> Grader:
        if model:
            file = MODEL_FILE.path(Path(model))
            return _grader(Path(model), file.exists() and (file.stat().st_mtime_ns, file.stat().st_ino))
        if not (grader := self._kept.current()):
            raise ModelError("还没有评级模型。请先用 railqa corrosion train 训练一个，或用 --model 指定。")
        return grader

    @cached_property
    def _kept(self) -> "HomeGrader":
        from corrosion.home_grader import HomeGrader

        if self._store is None:
            raise InputError("没有打开数据文件夹。请指定存放模型的文件夹。")
        return HomeGrader(self._store)

    def _scratch(self) -> AbstractContextManager[Path]:
        return workspace(self._kept.home)


def _photographs(image: File) -> Sequence[File]:
    if not Path(image).is_dir():
        return [image]
    if not (found := photographs_in(Path(image))):
        raise InputError(f"{image} 里没有照片。请检查是否选错了文件夹。")
    return found


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"无法建立文件夹 {folder}（{error.strerror}）。请换一个位置。") from error
    return folder
