"""The service for trainers: train the encoder, and say which one is in use."""

from collections.abc import Sequence
from pathlib import Path

from common.errors import InputError
from common.progress import Progress, silent
from common.settings import Settings
from knowledge_base.models import StoredModel
from knowledge_base.store import Store
from railqa.held_out import held_out, wording
from train.growth import has_outgrown
from train.job import OnEpoch, TrainingReport, can_train, run_job
from train.question_sets import read_questions
from train.recipes import RECIPES


class Training:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings

    def is_due(self) -> bool:
        """Whether the knowledge has no model, or has outgrown it, and there is Paddle to train with."""
        points, model = self._store.points(), self._store.models.active()
        return bool(points) and can_train() and (model is None or has_outgrown(model.info["sketch"], points))

    def train(
        self,
        questions: Sequence[str | Path] = (),
        recipe: str = "default",
        seed: int = 0,
        progress: Progress = silent,
        on_epoch: OnEpoch | None = None,
    ) -> TrainingReport:
        """Train in another process. The labelled `questions` are kept for this and every later training.

        The model in use is replaced in one step at the end, and only by one that is no worse.
        Questions of a kept test set are left out. To cancel, raise an exception in `progress`.
        Only one process trains a database at a time; a second gets `AlreadyTraining`.
        """
        if recipe not in RECIPES:
            raise InputError(f"没有“{recipe}”这种训练方案。可选：{'、'.join(RECIPES)}。")
        points = self._store.points()
        labelled = [
            asked for path in questions for asked in read_questions(Path(path), points) if asked.question
        ]
        arguments = {
            "home": str(self._store.home),
            "teacher": self._settings.teacher,
            "recipe": recipe,
            "seed": seed,
        }
        database = self._store.database
        with database.training() as keep_lock:

            def report(description: str, done: int, total: int) -> None:
                keep_lock()
                progress(description, done, total)

            self._link([(asked.question, point_id) for asked in labelled for point_id in asked.ids])
            return TrainingReport(
                **run_job("train.encoder_jobs:train", arguments, report, on_epoch, database.url)
            )

    def _link(self, pairs: list[tuple[str, str]]) -> None:
        links, tests = self._store.links, held_out(self._store)
        links.add(pair for pair in pairs if wording(pair[0]) not in tests)
        # An undo can bring back a link that has since become a test question.
        links.remove([pair for pair in links.all() if wording(pair[0]) in tests])

    def models(self) -> list[StoredModel]:
        """The kept models, newest first. Each one's `info` is the report of its training."""
        return self._store.models.all()[::-1]

    def active(self) -> StoredModel | None:
        return self._store.models.active()

    def activate(self, model_id: int) -> None:
        """Go back, or forward, to a kept model."""
        self._store.models.activate(model_id)

    def fetch_teacher(self, progress: Progress = silent) -> None:
        if self._settings.teacher != "none" and can_train():
            run_job("train.encoder_jobs:fetch_teacher", {"teacher": self._settings.teacher}, progress)

    def describe(self) -> str:
        """A line for users on the model in use."""
        model = self._store.models.active()
        if model is None:
            remedy = "运行 railqa train" if can_train() else "安装训练组件（见 README）并运行 railqa train"
            return f"当前没有训练过的模型，只按字面和口语对照表检索。{remedy} 后会更准。"
        name = f"当前模型：DSSM-CNN #{model.id}，用 {model.info['points']} 个知识点训练"
        if model.info["teacher"]:
            return f"{name}，教师模型是 {model.info['teacher']}。"
        return f"{name}，没有用教师模型。联网运行 railqa models fetch，再运行 railqa train，会更准。"
