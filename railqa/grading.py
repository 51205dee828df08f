"""The service for corrosion: train a grader, and grade photographs with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore

from common.errors import InputError, StorageError
from common.progress import Progress, silent
from common.settings import Settings
from corrosion.grader import Grader
from corrosion.model import MODEL_FILE, Model
from corrosion.photographs import photographs_in
from corrosion.recipe import choose_recipe
from corrosion.report import Report
from corrosion.results import Result, write_results
from train.job import can_train, run_job

File = str | Path
SYNTHETIC_SPECIMENS = 66
_AT_ONCE, _WAIT_SECONDS = 2, 60


@lru_cache(maxsize=1)
def _grader(folder: Path, stamp: object) -> Grader:
    return Grader(Model.load(folder))


class Grading:
    """Where no `model` folder is named, it is the home's, which the page uses."""

    def __init__(self, home: Path, settings: Settings) -> None:
        self.folder = home / "corrosion"
        self._backbone = settings.corrosion_backbone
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
        folder, chosen = Path(model or self.folder), choose_recipe(recipe, epochs, batch)
        if not Path(data).exists():
            raise InputError(f"找不到 {data}。请指定试件表，或每类一个子文件夹的文件夹。")
        MODEL_FILE.prepare(folder)
        arguments = {"data": str(data), "folder": str(folder), "backbone": self._backbone, "seed": seed}
        report = Report.from_json(
            run_job("corrosion.jobs:train", arguments | {"recipe": asdict(chosen)}, progress)
        )
        report.write(folder)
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
        return self._open(model).report if MODEL_FILE.path(Path(model or self.folder)).exists() else None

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
        folder = Path(model or self.folder)
        file = MODEL_FILE.path(folder)
        return _grader(folder, file.exists() and (file.stat().st_mtime_ns, file.stat().st_ino))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """In the home, because the system's temporary folder is often too small."""
        with TemporaryDirectory(dir=_made(self.folder), ignore_cleanup_errors=True) as folder:
            yield Path(folder)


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
