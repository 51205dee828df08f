"""Kept test sets, and their runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from common.errors import InputError
from common.progress import Progress, silent
from knowledge_base import schema
from knowledge_base.database import now
from knowledge_base.tables import write_table
from qa.query import checked_question
from railqa.facade import RailQA
from railqa.held_out import wording
from railqa.run_results import Result, result_of
from train.question_sets import LabelledQuestion

MOST_QUESTIONS = 20_000
_sets, _runs = schema.test_sets.c, schema.test_runs.c
_COLUMNS = {
    "question": "问题",
    "kind": "类型",
    "status": "回答方式",
    "rank": "正确条文的名次",
    "expected_source": "应答出处",
    "expected_text": "应答条文",
    "found_source": "排第一的出处",
    "found_text": "排第一的条文",
    "reason": "原因",
}


@dataclass(frozen=True)
class KeptSet:
    id: int
    name: str
    created: str
    size: int


@dataclass(frozen=True)
class Run:
    """`scores` are those of `railqa eval --json`, with `skipped`: questions whose points were withdrawn."""

    id: int
    test_set: int
    name: str
    created: str
    model: str
    scores: dict[str, Any]


class Assessments:
    def __init__(self, railqa: RailQA) -> None:
        self._railqa = railqa
        self._database = railqa.store.database

    @staticmethod
    def template(path: Path) -> None:
        rows = [
            ("标准轨距是多少", "", "线路常识", "第1条", "1435mm", "数值"),
            ("食堂几点开饭", *[""] * 4, "无答案"),
        ]
        write_table(path, ("问题", "编号", "文件", "条款", "答案", "类型"), rows)

    def add(self, path: Path, name: str = "") -> tuple[KeptSet, list[str]]:
        """Keeps a question file. Also returns the questions left out because training has them already."""
        questions = self._railqa.read_questions(path)
        if len(questions) > MOST_QUESTIONS:
            raise InputError(
                f"{path.name} 有 {len(questions)} 个问题，最多 {MOST_QUESTIONS} 个。请拆成几个文件。"
            )
        for number, asked in enumerate(questions, 1):
            try:
                checked_question(asked.question)
            except InputError as error:
                raise InputError(f"{path.name} 的第 {number} 个{error}") from error
        taught = {wording(question) for question, _ in self._railqa.store.links.all()}
        taught |= {wording(question) for point in self._railqa.points() for question in point.questions}
        left_out = [asked.question for asked in questions if wording(asked.question) in taught]
        # A recording's name would be a path on the server, so it is dropped.
        kept = [
            asdict(replace(asked, audio=None)) for asked in questions if wording(asked.question) not in taught
        ]
        if not kept:
            raise InputError(f"{path.name} 里的问题都已用于训练，测不出真实成绩。请换一组没有训练过的问题。")
        name, created = name or path.stem, now()
        insert = schema.test_sets.insert().values(name=name, created=created, questions=kept)
        with self._database.writing() as connection:
            set_id = connection.execute(insert.returning(_sets.id)).scalar_one()
        return KeptSet(set_id, name, created, len(kept)), left_out

    def sets(self) -> list[KeptSet]:
        query = sa.select(_sets.id, _sets.name, _sets.created, sa.func.json_array_length(_sets.questions))
        return [KeptSet(*row) for row in self._rows(query.order_by(_sets.id.desc()))]

    def remove(self, set_id: int) -> None:
        """Deletes a set with its runs. Its questions may then be linked."""
        with self._database.writing() as connection:
            connection.execute(schema.test_runs.delete().where(_runs.test_set == set_id))
            connection.execute(schema.test_sets.delete().where(_sets.id == set_id))

    def run(self, set_id: int, progress: Progress = silent) -> Run:
        (stored,) = self._row(sa.select(_sets.questions).where(_sets.id == set_id))
        points = {point.id: point for point in self._railqa.points()}
        questions = {
            number: LabelledQuestion(**asked | {"ids": ids})
            for number, asked in enumerate(stored, 1)
            if (ids := tuple(id for id in asked["ids"] if id in points)) or not asked["ids"]
        }
        if not questions:
            raise InputError("这个题集标注的知识点都已废止。请重新标注后上传。")
        model = self._railqa.training.active()
        evaluation = self._railqa.evaluate(list(questions.values()), progress)
        outcomes = zip(questions, evaluation.outcomes, strict=True)
        insert = schema.test_runs.insert().values(
            test_set=set_id,
            created=now(),
            model=f"模型 #{model.id}" if model else "未训练",
            scores=evaluation.to_json() | {"skipped": len(stored) - len(questions)},
            results=[asdict(result_of(number, outcome, points)) for number, outcome in outcomes],
        )
        with self._database.writing() as connection:
            if not connection.scalar(sa.select(_sets.id).where(_sets.id == set_id)):
                raise InputError("这个题集在评测时被删除了，结果没有保存。")
            run_id = connection.execute(insert.returning(_runs.id)).scalar_one()
        return self.get(run_id)

    def runs(self) -> list[Run]:
        """Newest first."""
        return [Run(*row) for row in self._rows(_RUNS.order_by(_runs.id.desc()))]

    def get(self, run_id: int) -> Run:
        return Run(*self._row(_RUNS.where(_runs.id == run_id)))

    def results(self, run_id: int) -> list[Result]:
        (results,) = self._row(sa.select(_runs.results).where(_runs.id == run_id))
        return [Result(**result) for result in results]

    def compare(self, first: int, second: int) -> list[tuple[Result, Result]]:
        """The questions of both runs: first those that went wrong, then those that came right."""
        earlier = {result.question: result for result in self.results(first)}
        pairs = [(earlier[new.question], new) for new in self.results(second) if new.question in earlier]
        if not pairs:
            raise InputError("这两次评测没有相同的问题。请选同一个题集的两次评测。")
        return sorted(pairs, key=lambda pair: (pair[0].right == pair[1].right, pair[1].right))

    def write_results(self, run_id: int, path: Path) -> None:
        rows = (
            ["对" if result.right else "错", *(getattr(result, name) for name in _COLUMNS)]
            for result in self.results(run_id)
        )
        write_table(path, ["结果", *_COLUMNS.values()], rows)

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def _row(self, query: sa.Executable) -> Any:
        if rows := self._rows(query):
            return rows[0]
        raise InputError("没有这个题集或这次评测，它可能已被删除。请刷新页面。")


_RUNS = sa.select(_runs.id, _runs.test_set, _sets.name, _runs.created, _runs.model, _runs.scores).where(
    _runs.test_set == _sets.id
)
