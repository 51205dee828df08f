"""The one class that programs, commands and pages use."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Self

from common.errors import InputError, ModelError
from common.progress import Progress, silent
from common.settings import Settings, find_home
from knowledge_base.database import AlreadyTraining
from knowledge_base.point import Point
from knowledge_base.store import Store
from qa.dialogue import Conversations
from qa.examples import example_questions
from qa.live_index import LiveIndex, Snapshot
from qa.query import checked_question
from qa.reply import NOT_HEARD, Reply
from railqa.training import Training
from train.evaluation import Evaluation, evaluate
from train.question_sets import LabelledQuestion, read_questions

if TYPE_CHECKING:
    from railqa.accounts import Accounts
    from railqa.assessments import Assessments
    from railqa.extraction import Extraction
    from railqa.grading import Grading
    from railqa.jobs import Job, Jobs
    from railqa.knowledge import Knowledge
    from railqa.library import Library
    from railqa.practice import Practice
    from railqa.question_log import QuestionLog
    from railqa.voice import Voice
    from railqa.workbench import Workbench

FOLLOW_SECONDS, REMEMBER_SECONDS = 0.1, 60
SAMPLE = Path(__file__).parent / "sample"


def _conversations_of(store: Store) -> Conversations:
    if not store.database.is_shared:
        return Conversations()
    from railqa.conversations import SharedConversations

    return SharedConversations(store.database)


class RailQA:
    """One home. Safe to share between threads, and follows changes that other processes make."""

    def __init__(self, store: Store, settings: Settings, is_sample: bool = False) -> None:
        self.store = store
        self.settings = settings
        self.is_sample = is_sample
        self.training = Training(store, settings)
        self._index = LiveIndex(store)
        self._snapshot: Callable[[], Snapshot] = self._index.current
        self._catch_up: Callable[[], Snapshot] = self._index.current
        self._conversations = _conversations_of(store)
        self._closed = Event()

    @classmethod
    def open(cls, home: str | Path | None = None, settings: Settings | None = None) -> Self:
        """Open a home, creating it if it is new."""
        settings = settings or Settings.from_environment()
        return cls(Store.open(find_home(home), settings.database_url), settings)

    @classmethod
    def open_sample(cls, home: str | Path | None = None, progress: Progress = silent) -> Self:
        """Open the bundled sample. It has its own home inside `home`, and never joins other knowledge."""
        # No teacher: preparing one could delay a newcomer's first answer by minutes.
        settings = replace(Settings.from_environment(), teacher="none", database_url="")
        sample = cls(Store.open(find_home(home) / "sample"), settings, is_sample=True)
        if not sample.store.points():
            sample.knowledge.import_files([SAMPLE / "knowledge.csv"])
        sample.prepare(progress=progress)
        return sample

    def close(self) -> None:
        self._closed.set()
        for service in ("jobs", "log"):
            if service in vars(self):
                getattr(self, service).close()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def knowledge(self) -> "Knowledge":
        from railqa.knowledge import Knowledge

        return Knowledge(self.store)

    @cached_property
    def voice(self) -> "Voice":
        from railqa.voice import Voice

        return Voice(self.settings, self.points, lambda: self._snapshot().terms)

    @cached_property
    def extraction(self) -> "Extraction":
        from railqa.extraction import Extraction

        return Extraction(self.settings, self.store)

    @cached_property
    def grading(self) -> "Grading":
        from railqa.grading import Grading

        return Grading(self.settings, self.store)

    @cached_property
    def accounts(self) -> "Accounts":
        from railqa.accounts import Accounts

        return Accounts(self.store.database)

    @cached_property
    def jobs(self) -> "Jobs":
        from railqa.jobs import Jobs

        return Jobs()

    @cached_property
    def library(self) -> "Library":
        from railqa.library import Library

        return Library(self.points)

    @cached_property
    def log(self) -> "QuestionLog":
        from railqa.question_log import QuestionLog

        return QuestionLog(self.store)

    @cached_property
    def assessments(self) -> "Assessments":
        from railqa.assessments import Assessments

        return Assessments(self)

    @cached_property
    def practice(self) -> "Practice":
        from railqa.practice import Practice

        return Practice(self.library)

    @cached_property
    def workbench(self) -> "Workbench":
        from railqa.workbench import Workbench

        return Workbench(self)

    def points(self) -> list[Point]:
        """The points in force. The same list is returned until something changes."""
        return self._snapshot().points

    def prepare(self, train: bool = True, progress: Progress = silent) -> str:
        """After an import: train if there is no model or it is outgrown, and build the index.

        Returns a line that says which model is in use.
        """
        if train and self.training.is_due():
            with suppress(AlreadyTraining):
                self.training.train(progress=progress)
        self._index.current(progress)
        return self.training.describe()

    def follow(self) -> None:
        """For a server: index each change as it comes, and not when the next question finds it."""
        from railqa.following import repeat
        from railqa.stand_in import StandIn

        stand_in = StandIn(self.store, self._index)
        self._snapshot, self._catch_up = stand_in.current, stand_in.catch_up
        repeat(self._catch_up, FOLLOW_SECONDS, self._closed)
        if self.store.database.is_shared:
            repeat(self.accounts.remember_holders, REMEMBER_SECONDS, self._closed)

    def start_training(self, fetch_teacher: bool = False) -> "Job":
        """Train in the background. The job's events are its epochs, and its result the report."""

        def work(job: "Job") -> object:
            if fetch_teacher:
                self.training.fetch_teacher(job.progress)
            return self.training.train(progress=job.progress, on_epoch=job.events.append)

        return self.jobs.start("train", work)

    def prepare_in_background(self, train: bool = True) -> bool:
        """Like `prepare`, but returns once the index is built, and says whether a training has started."""
        self._catch_up()
        if due := train and self.training.is_due() and not self.jobs.is_running("train"):
            self.start_training()
        return due

    def ask(self, question: str, conversation: str | None = None) -> Reply:
        """Questions that share a `conversation` key may follow up on one another."""
        question = checked_question(question)
        last = None if conversation is None else self._conversations.last(conversation)
        reply, turn = self._filled().answerer.answer(question, last)
        if conversation is not None:
            self._conversations.record(conversation, turn)
        return reply

    def ask_aloud(self, audio: Path | bytes, conversation: str | None = None) -> Reply:
        """Like `ask`, for a recording. Silence or noise asks nothing, and `heard` is then empty."""
        heard = self.voice.hear(audio)
        return replace(
            self.ask(heard, conversation) if heard else Reply("not_covered", NOT_HEARD), heard=heard
        )

    def examples(self, count: int = 4) -> list[str]:
        """Questions drawn from the knowledge, each of which it answers."""
        snapshot = self._snapshot()
        return example_questions(snapshot.answerer, count) if snapshot.points else []

    def read_questions(self, path: str | Path) -> list[LabelledQuestion]:
        return read_questions(Path(path), self._filled().points)

    def evaluate(
        self, questions: str | Path | Sequence[LabelledQuestion], progress: Progress = silent
    ) -> Evaluation:
        """Score a question file, or questions read from one. A question with a recording is asked by it."""
        answerer = self._filled().answerer
        if isinstance(questions, str | Path):
            questions = self.read_questions(questions)

        def ask(asked: LabelledQuestion) -> Reply:
            return self.ask_aloud(asked.audio) if asked.audio else self.ask(asked.question)

        return evaluate(answerer, questions, ask, progress)

    def fetch_models(self, progress: Progress = silent) -> None:
        """Download and prepare the teacher, the speech models and the backbones of the other models."""
        failures = []
        backbones = self.extraction.fetch_backbone, self.grading.fetch_backbone
        for fetch in (self.training.fetch_teacher, self.voice.fetch, *backbones):
            try:
                fetch(progress)
            except ModelError as error:
                failures.append(str(error))
        if failures:
            raise ModelError("\n".join(failures))

    def _filled(self) -> Snapshot:
        snapshot = self._snapshot()
        if not snapshot.points:
            raise InputError(
                f"知识库是空的（{self.store.database.name}）。"
                "请先用 railqa import 导入文件，或用 railqa serve --sample 试用示例。"
            )
        return snapshot
