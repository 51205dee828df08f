"""Prints the figures of docs/corrosion.md.

python -m benchmarks.corrosion [steel] [bars] [--peer-python PYTHON] [--work DIR]
"""

import argparse
import json
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from sklearn.datasets import load_sample_images

from benchmarks.measuring import run_command, share
from common.settings import Settings
from corrosion.grades import GRADES, grade_of
from corrosion.model import Model
from corrosion.photographs import photographs_in
from corrosion.rendering import corroded_surface, photograph
from corrosion.results import Result
from corrosion.screening import Neighbours
from corrosion.specimen_table import read_specimens
from railqa.grading import Grading

ROOT = Path(__file__).parents[1]
BARS = 110


class Bench:
    def __init__(self, work: Path) -> None:
        self.work, self.grading = work, Grading()

    def train(self, data: Path, name: str) -> Path:
        print(
            f"\n{name}: trained in",
            run_command(self.work, "corrosion", "train", data, "--model", self.work / name),
        )
        report = self.grading.report(self.work / name)
        for row in (*report.table(), report.remarks(), [f"accuracy {report.parts[0].accuracy:.4f}"]):
            print("  ", *row)
        return self.work / name

    def timed(self, images: Sequence[Path], model: Path) -> tuple[list[Result], float]:
        """Also the images a second, from file to result."""
        self.grading.grade(images[:4], model)
        start = time.perf_counter()
        results = self.grading.grade(images, model)
        return results, len(images) / (time.perf_counter() - start)

    def declines(
        self, name: str, images: Iterable[Image.Image], model: Path, truth: Sequence[str] = ()
    ) -> None:
        with TemporaryDirectory() as folder:
            for number, image in enumerate(images):
                image.save(Path(folder, f"{number}.jpg"), quality=92)
            results = self.grading.grade([folder], model)
        print(f"   declined, {name}:", share([result.grade is None for result in results]))
        pairs = zip(results, truth, strict=False)
        if wrong := [result.probability for result, true in pairs if result.grade not in (None, true)]:
            print(f"      graded wrongly: {len(wrong)}, with a mean probability of {np.mean(wrong):.2f}")


def other_things() -> list[Image.Image]:
    """Parts of two photographs and of the screenshots, in grey so that colour does not give them away."""
    random = np.random.default_rng(0)
    wholes = [
        *map(Image.fromarray, load_sample_images().images * 3),
        *(Image.open(ROOT / f"docs/images/{name}.png") for name in ("chat", "importing", "points", "queue")),
    ]
    corners = random.uniform(0, 0.4, (len(wholes), 4, 2))
    return [
        whole.convert("L").crop(tuple(np.r_[corner, corner + 0.6] * (whole.size * 2)))
        for whole, four in zip(wholes, corners, strict=True)
        for corner in four
    ]


def blurred(paths: Iterable[Path], radius: float) -> Iterable[Image.Image]:
    return (Image.open(path).filter(ImageFilter.GaussianBlur(radius)) for path in paths)


def steel(bench: Bench, data: Path, peer: Path | None) -> None:
    everything = Model.load(bench.train(data, "steel"))
    paths = photographs_in(data)
    kinds, features = np.array([path.parent.name for path in paths]), everything.neighbours.features
    strange = [
        Neighbours(features[kinds != kind]).distances(features[kinds == kind].astype(np.float32))
        for kind in np.unique(kinds)
    ]
    doubts = np.array([everything.screen.strangeness(distance) for distance in np.concatenate(strange)])
    print("   declined, a kind left out:", share(list(doubts >= 1)))
    print(f"      the rest get a mean probability of at most {1 - doubts[doubts < 1].mean():.2f}")

    taught = paths[::5]
    asked = [path for path in paths if path not in taught]
    for path in taught:
        (folder := bench.work / "fifth" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    model = bench.train(bench.work / "fifth", "a-fifth-of-steel")
    results, rate = bench.timed(asked, model)
    right = [result.grade == path.parent.name for result, path in zip(results, asked, strict=True)]
    print(f"   the other four fifths: right {share(right)}, {rate:.1f} images a second")
    print("   declined:", share([result.grade is None for result in results]))
    print(
        "   mean probability:", np.mean([result.probability for result in results if result.grade]).round(4)
    )
    if peer:
        task = {"model": Settings().corrosion_backbone, "taught": taught, "asked": asked}
        command = [peer, "-P", Path(__file__).with_name("torch_resnet.py")]
        reply = json.loads(subprocess.check_output(command, input=json.dumps(task, default=str).encode()))
        right = [grade == path.parent.name for grade, path in zip(reply["grades"], asked, strict=True)]
        print(f"   PyTorch: right {share(right)}, {reply['rate']:.1f} images a second")
        print(f"      in batches of {reply['batch']}; at 955x450, {reply['large_rate']:.1f} a second")
        print(f"   {rate / reply['rate']:.2f} times PyTorch")

    some = asked[::10]
    truth = [path.parent.name for path in some]
    bench.declines("scaled to 200x200", (Image.open(path).resize((200, 200)) for path in some), model, truth)
    for radius in (2, 3, 4):
        bench.declines(f"blurred by {radius} px", blurred(some, radius), model, truth)
    rusty = (
        ImageOps.colorize(Image.open(path).convert("L"), "black", "wheat", "saddlebrown") for path in some
    )
    bench.declines("tinted like rust", rusty, model)
    bench.declines("other things", other_things(), model)


def bars(bench: Bench) -> None:
    taught, asked = (bench.grading.synthesise(bench.work / f"bars{seed}", BARS, seed) for seed in (101, 102))
    model, specimens = bench.train(taught, "synthetic-bars"), read_specimens(asked)
    for faces in (4, 1):
        chosen = [
            path for n, bar in enumerate(specimens) for path in (bar.photographs * 2)[n % 4 : n % 4 + faces]
        ]
        results, rate = bench.timed(chosen, model)
        print(f"   new bars, from {faces} of the faces: {rate:.1f} photographs a second")
        print("      declined:", share([result.grade is None for result in results]))
        pairs = [
            (result, bar.label)
            for result, bar in zip(results[::faces], specimens, strict=True)
            if result.grade
        ]
        apart = [abs(GRADES.index(result.grade) - grade_of(loss)) for result, loss in pairs]
        print(
            "      exact:",
            share([gap == 0 for gap in apart]),
            "within one:",
            share([gap <= 1 for gap in apart]),
        )
        print(
            "      covered:",
            share([result.interval[0] <= loss <= result.interval[1] for result, loss in pairs]),
        )
        figures = [(abs(each.loss - loss), np.ptp(each.interval), each.probability) for each, loss in pairs]
        print("      mean error, width and probability:", np.mean(figures, axis=0).round(2))

    some, random = [bar.photographs[0] for bar in specimens[:22]], np.random.default_rng(0)
    for radius in (1.5, 3):
        bench.declines(f"blurred by {radius} px", blurred(some, radius), model)
    rusty = (
        photograph(corroded_surface(12, 120, 1.5 * n + 1, random), 0, random, rust=0.1) for n in range(22)
    )
    bench.declines("a tenth still rusty", rusty, model)
    bench.declines("no bar", other_things(), model)
    strips = (thing.resize((1000, 110)).point(lambda grey: grey // 2) for thing in other_things()[::2])
    bench.declines(
        "something else in a bar's shape", (ImageOps.expand(s, (140, 260), 235) for s in strips), model
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["steel", "bars"])
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--peer-python", type=Path, help="a Python that can run torch_resnet.py")
    parser.add_argument("--work", type=Path, help="a new folder in which to keep the models")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(options.work or Path(scratch))
        bench.grading.fetch_backbone()
        if "steel" in options.parts:
            steel(bench, options.shared / "data" / "steel", options.peer_python)
        if "bars" in options.parts:
            bars(bench)


if __name__ == "__main__":
    main()
