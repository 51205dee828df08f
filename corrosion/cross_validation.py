"""Five folds, whose errors give the report and the calibration, and then one fit on everything."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from common.progress import Progress
from corrosion.backbone import Floats
from corrosion.calibration import Intervals, fit_temperature
from corrosion.dataset import Dataset, thin_grades
from corrosion.head import labels_from
from corrosion.learners import Fit, LastLayer, WholeNetwork
from corrosion.model import Model
from corrosion.recipe import FOLDS, Recipe
from corrosion.report import Part, Report
from corrosion.screening import Neighbours, Screen


class _HeldOut:
    """What each specimen got from the fold that had not seen it."""

    def __init__(self, dataset: Dataset, recipe: Recipe) -> None:
        count, faces = dataset.faces.shape[:2]
        self.losses = np.zeros(recipe.epochs)
        self.guesses = np.zeros((recipe.epochs, count), np.float32)
        self.distances = np.zeros((count, faces), np.float32)
        # By the number of faces combined less one, the specimen, and the face that they start from.
        self.estimates = np.zeros((faces, count, faces), np.float32)
        self.scores: dict[int, Floats] = {}

    def add(self, fit: Fit, members: list[int], held: list[int]) -> None:
        self.losses += np.array(fit.losses) / FOLDS
        self.guesses[:, held] = fit.guesses
        features = fit.features[held]
        distances = _neighbours(fit, members).distances(features.reshape(-1, features.shape[2]))
        self.distances[held] = distances.reshape(len(held), -1)
        scores = fit.head.scores(features)
        self.scores |= dict(zip(held, scores.mean(axis=1), strict=True))
        for more in range(len(self.estimates)):
            combined = np.mean([np.roll(scores, -step, axis=1) for step in range(more + 1)], axis=0)
            self.estimates[more, held] = labels_from(combined, fit.head.levels)


def cross_validate(
    dataset: Dataset, recipe: Recipe, learner: LastLayer | WholeNetwork, progress: Progress
) -> Model:
    held_out, bars = _HeldOut(dataset, recipe), dataset.framing.bars
    for fold in range(FOLDS):
        members, held = (
            np.flatnonzero(side).tolist() for side in (dataset.folds != fold, dataset.folds == fold)
        )
        held_out.add(learner.fit(members, held, f"交叉验证第 {fold + 1} 折", progress), members, held)
    everyone = list(range(len(dataset.specimens)))
    final = learner.fit(everyone, [], "用全部数据训练", progress)

    screen, declined = _screen(dataset, held_out)
    notes = [f"这些照片与其余的差别很大，请核对：{'、'.join(declined[:10])}。"] if declined else []
    report = Report(
        bars=bars,
        synthetic=dataset.synthetic,
        recipe=recipe.name,
        classes=dataset.classes,
        parts=_parts(dataset, held_out),
        losses=held_out.losses.tolist(),
        coverage=_coverage(dataset, held_out.estimates) if bars else None,
        declined=len(declined) / held_out.distances.size,
        thin_grades=list(thin_grades(dataset.specimens)) if bars else [],
        notes=dataset.notes + notes,
    )
    scores = np.array([held_out.scores[specimen] for specimen in everyone])
    return Model(
        dataset.framing,
        final.backbone.model,
        final.head,
        _neighbours(final, everyone),
        screen,
        Intervals.fit(held_out.estimates, dataset.labels) if bars else None,
        1 if bars else fit_temperature(scores, dataset.labels.astype(int)),
        report,
    )


def _neighbours(fit: Fit, members: Sequence[int]) -> Neighbours:
    early = fit.features[members, :, : -fit.backbone.last_width]
    return Neighbours(early.reshape(-1, early.shape[2]).astype(np.float16))


def _screen(dataset: Dataset, held_out: _HeldOut) -> tuple[Screen, list[str]]:
    """The limits, and the training photographs that they would decline."""
    faces, distances = dataset.faces.reshape(-1, *dataset.faces.shape[2:]), held_out.distances.ravel()
    classes = np.zeros(len(faces), int) if dataset.framing.bars else dataset.labels.astype(int)
    screen = Screen.fit(faces, distances, classes)
    paths = [path for specimen in dataset.specimens for path in specimen.photographs]
    verdicts = map(screen.judge, faces, distances, classes)
    return screen, [path.name for path, verdict in zip(paths, verdicts, strict=True) if verdict.objection]


def _parts(dataset: Dataset, held_out: _HeldOut) -> list[Part]:
    classes_of, truth = np.vectorize(dataset.framing.class_of), dataset.labels

    def part(name: str, estimates: Floats, chosen: NDArray[np.bool_], with_curve: bool = True) -> Part:
        true, estimated = np.broadcast_arrays(truth[chosen, None], estimates[chosen])
        confusion = np.zeros((len(dataset.classes),) * 2, int)
        np.add.at(confusion, (classes_of(true), classes_of(estimated)), 1)
        curve = (classes_of(held_out.guesses[:, chosen]) == classes_of(truth[chosen])).mean(axis=1)
        error = float(np.abs(estimated - true).mean()) if dataset.framing.bars else None
        return Part(name, confusion.tolist(), curve.tolist() if with_curve else [], error)

    everyone, whole = np.ones(len(truth), bool), held_out.estimates[-1, :, :1]
    if not dataset.framing.bars:
        return [part("全部照片", whole, everyone)]
    diameters = np.array([specimen.diameter or 0 for specimen in dataset.specimens])
    return [
        part("全部试件", whole, everyone),
        *(part(f"直径 {size:g} mm", whole, diameters == size) for size in np.unique(diameters) if size),
        part("只看相邻两面", held_out.estimates[1], everyone, with_curve=False),
        part("只看一面", held_out.estimates[0], everyone, with_curve=False),
    ]


def _coverage(dataset: Dataset, estimates: Floats) -> float:
    covered, truth = [], dataset.labels
    for fold in range(FOLDS):
        held = dataset.folds == fold
        intervals = Intervals.fit(estimates[:, ~held], truth[~held])
        for estimate, loss in zip(estimates[-1, held, 0], truth[held], strict=True):
            low, high = intervals.around(estimate, len(estimates))
            covered.append(low <= loss <= high)
    return float(np.mean(covered))
