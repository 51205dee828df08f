"""Refits the word habits, the ranking networks and the follow-up weights in qa/data.

python -m fitting.refit --work DIR [--held-out] [--variants NAME...] [--shared DIR]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fitting import material as sources
from fitting.encoders import encoder_for
from fitting.examples import Case, index_of, make_cases
from fitting.follow_ups import fit_follow_ups, print_follow_ups
from fitting.habits import HabitCounts
from fitting.held_out import fold_folder, held_out_answerers, print_held_out
from qa.answerer import Answerer
from qa.glossary import Glossary
from qa.search import NETWORKS, Searcher
from train.row_scorer import fit_committee

VARIANTS = ("taught", "untaught", "lexical")
_EPOCHS = 8
_MEMBERS = {"points": 3, "pieces": 1}


def write_networks(cases: Sequence[Case], variant: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    pieces = [case.pieces for case in cases if case.pieces]
    for rows, examples in (("points", [case.points for case in cases]), ("pieces", pieces)):
        (folder / f"{rows}-{variant}.onnx").write_bytes(fit_committee(examples, _MEMBERS[rows], _EPOCHS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="keeps the trained encoders between runs")
    parser.add_argument(
        "--held-out", action="store_true", help="score two folds, and change nothing that ships"
    )
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    work, data = options.work, options.shared / "data"
    work.mkdir(parents=True, exist_ok=True)
    railway = sources.railway(data)
    materials = [railway, sources.sample(), sources.cmrc(data), sources.statutes(data)]
    counts = HabitCounts(materials)
    if not options.held_out:
        counts.save()
    for variant in options.variants:
        indexes = [index_of(material, encoder_for(material, variant, work)) for material in materials]
        cases = [case for pair in zip(materials, indexes, strict=True) for case in make_cases(*pair, counts)]
        print(f"{variant}: {len(cases)} cases", flush=True)
        if options.held_out:
            for fold in set(sources.FOLD_OF_PART.values()):
                rest = [case for case in cases if case.fold != fold]
                write_networks(rest, variant, fold_folder(work, fold))
            answerers = held_out_answerers(railway, indexes[0], counts, work)
            print_held_out(railway, answerers)
            print_follow_ups(railway, answerers)
        else:
            write_networks(cases, variant, NETWORKS)
            if variant == "taught":
                fit_follow_ups(railway, Answerer(Searcher(indexes[0], Glossary())))


if __name__ == "__main__":
    main()
