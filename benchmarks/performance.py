"""Speed and memory through each interface and at three sizes, beside the peers, in one run.

python -m benchmarks.performance [small] [large] [tenfold] [--peer-python PYTHON] [--keep DIR] [--shared DIR]
"""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import fmean, median
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil

from benchmarks.homes import Homes, add_home_options, open_homes
from benchmarks.measuring import command, percentile, run_command, run_peer
from benchmarks.served import serving
from fitting.material import read_points
from knowledge_base.store import Store
from knowledge_base.tables import read_table, write_table
from qa.candidates import NEAREST_SENTENCES, score_channels
from qa.live_index import LiveIndex
from railqa import Point, RailQA

# The home that lends its encoder, and its questions.
SIZES = {
    "small": ("railway", "field-dev.csv"),
    "large": ("statutes", "dev.csv"),
    "tenfold": ("statutes", "dev.csv"),
}
_WARM_UP = "标准轨距"


def write_tenfold(knowledge: Path, folder: Path) -> list[Path]:
    """The articles, and nine copies in which half of the phrases come from other articles."""
    points, random = read_points(knowledge), Random(0)
    phrases = [re.findall(r"[^，。；]+[，。；]?", point.text) for point in points]
    paths = [folder / f"copy-{copy}.csv" for copy in range(1, 10)]
    for copy, path in enumerate(paths, 1):
        texts = (
            "".join(random.choice([mine, random.choice(random.choice(phrases))]) for mine in own)
            for own in phrases
        )
        rows = (
            (f"{point.id}-{copy}", f"{point.document}（副本{copy}）", point.section, point.clause, text)
            for point, text in zip(points, texts, strict=True)
        )
        write_table(path, ("id", "document", "section", "clause", "text"), rows)
    return [knowledge, *paths]


def time_questions(interface: str, ask: Callable[[str], object], questions: Sequence[str]) -> float:
    """Asks each question once. Returns the median in milliseconds."""
    ask(_WARM_UP)
    times = []
    for question in questions:
        start = time.perf_counter()
        ask(question)
        times.append(1000 * (time.perf_counter() - start))
    print(f"  a question, {interface}: median {median(times):.2f} ms, 95% {percentile(times, 95):.2f} ms")
    return median(times)


def time_stream(home: Path, questions: Sequence[str]) -> None:
    with subprocess.Popen(
        command(home, "ask", "--jsonl"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:

        def ask(question: str) -> None:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps({"question": question}).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["status"] != "error"

        time_questions("--jsonl", ask, questions)


def time_server(home: Path, questions: Sequence[str]) -> None:
    # A recogniser that was never fetched keeps the speech models out of the memory figure.
    with (
        serving(home, RAILQA_RECOGNISER="vosk") as server,
        httpx.Client(timeout=600, trust_env=False) as http,
    ):

        def ask(question: str) -> str:
            reply = http.post(f"{server.url}/api/ask", json={"question": question}).raise_for_status()
            return str(reply.json()["matches"][0]["id"])

        server.settle()
        time_questions("HTTP", ask, questions)
        megabytes = psutil.Process(server.pid).memory_info().rss / 2**20
        print(f"  server: ready in {server.ready_seconds:.1f} s, {megabytes:.0f} MB")
        with RailQA.open(home) as other:
            point = other.knowledge.add(Point("added", "护轮轨垫片每逢闰月涂抹鲸油三遍。"))
            start = time.perf_counter()
            while ask(point.text) != point.id:
                time.sleep(0.02)
            print(f"  a point added by another process is answered after {time.perf_counter() - start:.2f} s")


def print_recall(home: Path, questions: Sequence[str]) -> None:
    with Store.open(home) as store:
        searcher = LiveIndex(store).current().answerer.searcher
    vectors, shares = searcher.index.vectors, []
    for question in questions:
        vector = score_channels(searcher.index, searcher.parse(question)).vector
        assert vectors is not None and vector is not None
        found, exact = (vectors.nearest(vector, NEAREST_SENTENCES, exact)[1][:10] for exact in (False, True))
        # By cosine, since identical sentences tie.
        shares.append(np.mean(found >= exact[-1] - 1e-5))
    print(f"  recall@10 against the exact index, among {len(vectors or ())} vectors: {fmean(shares):.3f}")


def measure(size: str, homes: Homes, scratch: Path, peer_python: Path | None) -> None:
    name, question_file = SIZES[size]
    home, knowledge, asked = (
        scratch / "home",
        homes.data(name) / "knowledge.csv",
        homes.data(name) / question_file,
    )
    questions = [row.values["question"] for row in read_table(asked, {"question": ()}, ["question"])]
    imported = homes.import_anew(
        name, home, *(write_tenfold(knowledge, scratch) if size == "tenfold" else ())
    )
    with RailQA.open(home) as railqa:
        print(f"\n{len(railqa.points())} points\n  import, with an encoder at hand: {imported}")
        milliseconds = time_questions("Python", railqa.ask, questions)
    del railqa
    if peer_python and size != "tenfold":
        peer = run_peer(peer_python, homes.shared, knowledge, asked)
        print(f"  against hybrid: a question {peer.milliseconds / milliseconds:.1f} times as fast,", end=" ")
        print(f"import {peer.build_seconds / imported.seconds:.1f} times")
    print(
        "  ask from a cold start, median of three:",
        sorted(run_command(home, "ask", q) for q in questions[:3])[1],
    )
    time_stream(home, questions)
    print_recall(home, questions[:100])
    time_server(home, questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", help=f"of {', '.join(SIZES)}; all by default")
    parser.add_argument(
        "--peer-python", type=Path, help="a Python with bm25s, jieba and sentence-transformers"
    )
    add_home_options(parser)
    options = parser.parse_args()
    with open_homes(options) as homes:
        for size in options.sizes or SIZES:
            with TemporaryDirectory() as scratch:
                measure(size, homes, Path(scratch), options.peer_python)


if __name__ == "__main__":
    main()
