"""Accuracy of answering, with confidence intervals. `benchmarks.performance` runs the peers.

python -m benchmarks.answering [railway] [cmrc] [statutes] [--keep DIR] [--shared DIR]
"""

import argparse
from pathlib import Path

from benchmarks.ablations import print_ablations
from benchmarks.homes import add_home_options, open_homes
from benchmarks.measuring import share
from fitting.follow_ups import read_conversations
from fitting.material import CMRC_FITTING_PARAGRAPHS, read_points
from railqa import RailQA
from train.evaluation import WHOLE, Evaluation, decision_flags, ranking_figures
from train.question_sets import LabelledQuestion


def print_scores(name: str, evaluation: Evaluation) -> None:
    covered = [outcome for outcome in evaluation.outcomes if outcome.asked.ids]
    print(f"\n{name}")
    for k in (1, 3, 5):
        print(f"  hit@{k}", share([outcome.ranks[WHOLE] <= k for outcome in covered]))
    print("  CNN alone hit@1", share([outcome.ranks["cnn"] == 1 for outcome in covered]))
    print("  CNN alone pairwise", ranking_figures(covered, "cnn")["pairwise"])
    for figure, flags in decision_flags(evaluation.outcomes).items():
        print(f"  {figure}", share(flags))
    scores = evaluation.to_json()
    print("  answer_length", scores["answer_length"])
    print("  hit@1 by kind", {kind: part["hit@1"] for kind, part in scores["by_kind"].items()})


def print_follow_ups(railqa: RailQA, path: Path) -> None:
    right = []
    for key, turns in enumerate(read_conversations(path)):
        for place, turn in enumerate(turns):
            reply = railqa.ask(turn["question"], str(key))
            if place and turn["ids"]:
                right.append(reply.matches[0].point.id in turn["ids"])
    print("\nturns after the first, hit@1", share(right))


def railway(railqa: RailQA, data: Path) -> None:
    field = railqa.read_questions(data / "field-dev.csv")
    evaluation = railqa.evaluate(field)
    print_scores("field-dev", evaluation)
    handbook = [outcome for outcome in evaluation.outcomes if _is_of_handbook(outcome.asked)]
    print_scores("field-dev, the handbook alone, which nothing was fitted on", Evaluation(handbook, 0))
    print_scores("staff-dev", railqa.evaluate(data / "staff-dev.csv"))
    print_follow_ups(railqa, data / "conversations-dev.jsonl")
    print_ablations(railqa, field)


def _is_of_handbook(asked: LabelledQuestion) -> bool:
    return bool(asked.ids) and all(point_id.startswith("kp-") for point_id in asked.ids)


def cmrc(railqa: RailQA, data: Path) -> None:
    fitted = {point.id for point in read_points(data / "knowledge.csv")[:CMRC_FITTING_PARAGRAPHS]}
    questions = [
        asked for asked in railqa.read_questions(data / "questions.csv") if asked.ids[0] not in fitted
    ]
    print_scores("cmrc, second half", railqa.evaluate(questions))


def statutes(railqa: RailQA, data: Path) -> None:
    print_scores("statutes", railqa.evaluate(data / "dev.csv"))


def main() -> None:
    parts = {part.__name__: part for part in (railway, cmrc, statutes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    add_home_options(parser)
    options = parser.parse_args()
    with open_homes(options) as homes:
        for name in options.parts or parts:
            with RailQA.open(homes.trained(name)) as railqa:
                print(railqa.training.describe())
                parts[name](railqa, homes.data(name))


if __name__ == "__main__":
    main()
