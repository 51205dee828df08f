"""Span F1 on the dev files with the papers' ablations, and tagging speed. See docs/entity-models.md."""

import argparse
import json
import random
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from benchmarks.plain_crf import plain_crf
from entities.corpus import read_corpus
from entities.lexicon import read_lexicon
from entities.recipe import Recipe
from entities.scoring import score
from entities.spans import Sentence
from entities.tagger import Tagger
from entities.tags import to_tags
from entities.training import fetch_backbone, train_tagger


def checked_f1(gold: list[Sentence], predicted: list[Sentence]) -> float:
    ours = score(gold, predicted).overall.f1
    tags = [[to_tags(sentence, "bio") for sentence in side] for side in (gold, predicted)]
    if abs(ours - (theirs := f1_score(*tags, mode="strict", scheme=IOB2))) > 1e-9:
        raise SystemExit(f"F1 is {ours} here, and {theirs} by seqeval")
    return ours


def accuracy(data: Path, options: argparse.Namespace) -> None:
    everything, dev = (read_corpus(next(data.glob(f"{part}.*"))) for part in ("train", "dev"))
    texts = [sentence.text for sentence in dev]
    unlabelled = [
        line for path in data.glob("unlabelled.txt") for line in path.read_text("utf-8").splitlines()
    ]
    lexicon = next(map(read_lexicon, data.glob("lexicon.csv")), None)
    recipe = Recipe("graph" if lexicon else "bert", **dict.fromkeys(options.without, False))
    scores = []
    for seed in range(options.seeds):
        training = random.Random(seed).sample(everything, options.sentences or len(everything))
        if options.plain:
            predicted, seconds = plain_crf(training, texts), ""
        else:
            fetch_backbone(recipe.backbone)
            report = train_tagger(
                training,
                options.model,
                replace(recipe, seed=seed),
                unlabelled=unlabelled,
                lexicon=lexicon,
                on_epoch=lambda epoch: print(f"  {epoch}", flush=True),
            )
            predicted, seconds = Tagger.open(options.model).tag(texts), f", trained in {report.seconds:.0f} s"
        scores.append(checked_f1(dev, predicted))
        print(f"seed {seed}: F1 {scores[-1]:.4f}{seconds}", flush=True)
    if lexicon and options.plain:
        print(f"longest match: F1 {checked_f1(dev, [lexicon.label(text) for text in texts]):.4f}")
    print(f"{data.name}, {len(training)} sentences, without {options.without}: F1 {fmean(scores):.4f}")


def speed(data: Path, options: argparse.Namespace) -> None:
    texts = [sentence.text for sentence in read_corpus(next(data.glob("dev.*")))]
    tagger = Tagger.open(options.model)
    tagger.tag(texts[:2])
    started = time.perf_counter()
    tagger.tag(texts)
    ours = sum(map(len, texts)) / (time.perf_counter() - started)
    peer = [options.peer_python, Path(__file__).with_name("torch_tagging.py"), Recipe.backbone]
    theirs = float(
        subprocess.run(peer, input=json.dumps(texts), capture_output=True, text=True, check=True).stdout
    )
    print(f"{data.name}: {ours:.0f} characters a second, PyTorch {theirs:.0f}, ratio {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["bridge", "faults", "geology", "power"])
    parser.add_argument("--model", type=Path, required=True, help="where the trained model is kept")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--sentences", type=int, help="train on this many, drawn by the seed")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--without", nargs="+", default=[], help="switches of the recipe, such as lstm")
    parser.add_argument("--plain", action="store_true", help="score the plain CRF instead")
    parser.add_argument("--peer-python", type=Path, help="time the model beside PyTorch, without training")
    options = parser.parse_args()
    (speed if options.peer_python else accuracy)(options.shared / "data" / "entities" / options.set, options)


if __name__ == "__main__":
    main()
