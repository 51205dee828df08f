"""Scores the railway material's questions with networks and habits that never saw their documents."""

from pathlib import Path

from fitting.habits import HabitCounts
from fitting.material import FOLD_OF_PART, Material
from qa.answerer import Answerer
from qa.glossary import Glossary
from qa.index import Index
from qa.search import Searcher
from train.evaluation import Evaluation, Outcome, evaluate
from train.question_sets import LabelledQuestion


def fold_folder(work: Path, fold: int) -> Path:
    return work / f"without-fold-{fold}"


def held_out_answerers(
    material: Material, index: Index, counts: HabitCounts, work: Path
) -> dict[str, Answerer]:
    """One for each part of the material."""
    glossary = Glossary()
    return {
        part: Answerer(Searcher(index, glossary, habits, fold_folder(work, FOLD_OF_PART[part])))
        for part, habits in counts.unseen_by_part(material).items()
    }


def _outcomes(answerer: Answerer, questions: list[LabelledQuestion]) -> list[Outcome]:
    return evaluate(answerer, questions, lambda asked: answerer.answer(asked.question)[0]).outcomes


def print_held_out(material: Material, answerers: dict[str, Answerer]) -> None:
    outcomes = []
    for part, answerer in answerers.items():
        outcomes += _outcomes(answerer, [q for q in material.questions if material.part_of(q) == part])
    scores = Evaluation(outcomes, 0).to_json()
    print({name: value for name, value in scores.items() if not isinstance(value, dict)})
    print("hit@1 by kind", {kind: part["hit@1"] for kind, part in scores["by_kind"].items()}, flush=True)
