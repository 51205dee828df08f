"""Times the annotation workbench's operations on a large corpus, made from the bundled sample.

python -m benchmarks.workbench [--sentences N]
"""

import argparse
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from entities.annotation.intake import add_sentences
from entities.annotation.statistics import statistics
from entities.corpus import read_corpus
from entities.presets import SAMPLE
from entities.spans import Sentence
from railqa import RailQA


def report(name: str, work: Callable[[], object], times: int = 9) -> None:
    figures = []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        figures.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (median(column) * 1000 for column in zip(*figures, strict=True))
    print(f"{name:<44}{wall:8.0f} ms{cpu:8.0f} ms of CPU")


def measure(railqa: RailQA, size: int) -> None:
    bench = railqa.workbench
    corpus = bench.corpora.create("large").id
    sample = zip(range(size), cycle(read_corpus(SAMPLE / "train.jsonl")))
    sentences = [("", Sentence(f"{text}（{number}）", spans)) for number, (text, spans) in sample]
    confirmed, waiting = sentences[: size // 2], [("", Sentence(s.text)) for _, s in sentences[size // 2 :]]
    # Not through the service, which would start a training.
    report("Import half as confirmed", lambda: add_sentences(bench.corpora, corpus, confirmed, True), 1)
    report("Add half as waiting", lambda: add_sentences(bench.corpora, corpus, waiting, False), 1)
    report(
        "Pre-label those by terms",
        lambda: bench.start_prelabelling() or railqa.jobs.latest("prelabel").wait(),
        1,
    )

    def confirm() -> None:
        item = bench.sentences.find(corpus, limit=1).items[0]
        bench.sentences.save(corpus, item.id, item.version, "confirmed", item.labels)

    first = bench.sentences.find(corpus).items[0].id
    report("Open a sentence, labelling it by terms", lambda: bench.open(corpus, first))
    report("Find the next sentence and save it", confirm)
    report("List the confirmed", lambda: bench.sentences.find(corpus, "confirmed"))
    report("Search by word and type", lambda: bench.sentences.find(corpus, "confirmed", "裂缝", 1))
    report("The status line", lambda: bench.status(bench.corpora.get(corpus)))
    report("Statistics", lambda: statistics(bench.corpora, corpus))
    report("Export", lambda: bench.export(corpus, railqa.store.home / "out.jsonl", "jsonl"), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=30_000)
    options = parser.parse_args()
    with TemporaryDirectory() as home, RailQA.open(Path(home)) as railqa:
        measure(railqa, options.sentences)


if __name__ == "__main__":
    main()
