"""Accuracy and speed of answering, beside the peers, in one run.

python -m benchmarks.answering {railway,cmrc,statutes}... [--peer-python PYTHON] [--shared DIR]
"""

import argparse
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from fitting.follow_ups import read_conversations

from benchmarks.ablations import print_ablations
from benchmarks.measuring import run_command, run_peer, share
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


def print_speed(railqa: RailQA, knowledge: Path, questions: Path, options: argparse.Namespace) -> None:
    """Each question is asked once, of a home that has answered nothing else but one to warm it up."""
    asked, times = railqa.read_questions(questions), []
    railqa.ask("标准轨距")
    for question in asked:
        start = time.perf_counter()
        railqa.ask(question.question)
        times.append(1000 * (time.perf_counter() - start))
    median = statistics.median(times)
    print(
        f"a question: median {median:.2f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.2f} ms"
    )
    starts = [run_command(railqa.store.home, "ask", question.question) for question in asked[:5]]
    print("ask from a cold start, median of five:", sorted(starts)[2])
    if options.peer_python:
        print(
            f"{run_peer(options.peer_python, options.shared, knowledge, questions) / median:.1f} times as fast as hybrid"
        )


def print_follow_ups(railqa: RailQA, path: Path) -> None:
    right = []
    for key, turns in enumerate(read_conversations(path)):
        replies = [railqa.ask(turn["question"], str(key)) for turn in turns]
        right += [
            reply.matches[0].point.id in turn["ids"] for reply, turn in zip(replies, turns, strict=True)
        ][1:]
    print("\nturns after the first, hit@1", share(right))


def railway(home: Path, options: argparse.Namespace) -> None:
    data = options.shared / "data" / "railway"
    knowledge, field = data / "knowledge.csv", data / "field-dev.csv"
    print("import --no-train:", run_command(home / "untrained", "import", knowledge, "--no-train"))
    print("import:", run_command(home, "import", knowledge))
    with RailQA.open(home) as railqa:
        print(railqa.training.describe())
        print_speed(railqa, knowledge, field, options)
        evaluation = railqa.evaluate(field)
        print_scores("field-dev", evaluation)
        handbook = [outcome for outcome in evaluation.outcomes if _is_of_handbook(outcome.asked)]
        print_scores("field-dev, the handbook alone, which nothing was fitted on", Evaluation(handbook, 0))
        print_scores("staff-dev", railqa.evaluate(data / "staff-dev.csv"))
        print_follow_ups(railqa, data / "conversations-dev.jsonl")
        print_ablations(railqa, railqa.read_questions(field))


def _is_of_handbook(asked: LabelledQuestion) -> bool:
    return bool(asked.ids) and all(point_id.startswith("kp-") for point_id in asked.ids)


def cmrc(home: Path, options: argparse.Namespace) -> None:
    data = options.shared / "data" / "cmrc"
    print("import:", run_command(home, "import", data / "knowledge.csv"))
    with RailQA.open(home) as railqa:
        questions = railqa.read_questions(data / "questions.csv")
        fitted = {point.id for point in read_points(data / "knowledge.csv")[:CMRC_FITTING_PARAGRAPHS]}
        print_scores(
            "cmrc, second half", railqa.evaluate([asked for asked in questions if asked.ids[0] not in fitted])
        )


def statutes(home: Path, options: argparse.Namespace) -> None:
    data = options.shared / "data" / "statutes"
    print("import --no-train:", run_command(home, "import", data / "knowledge.csv", "--no-train"))
    print("train --questions:", run_command(home, "train", "--questions", data / "train.csv"))
    with RailQA.open(home) as railqa:
        print_speed(railqa, data / "knowledge.csv", data / "dev.csv", options)
        print_scores("statutes", railqa.evaluate(data / "dev.csv"))


def main() -> None:
    parts = {part.__name__: part for part in (railway, cmrc, statutes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument(
        "--peer-python", type=Path, help="a Python with bm25s, jieba and sentence-transformers"
    )
    parser.add_argument("--keep", type=Path, help="keep the homes in this folder")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name]((options.keep or Path(scratch)) / name, options)


if __name__ == "__main__":
    main()
