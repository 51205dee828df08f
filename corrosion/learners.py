"""The two ways to fit a grader with Adam: a last layer on frozen features, or the whole network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from common.progress import Progress
from corrosion.backbone import Backbone, Floats, by_face, normalised, pooled
from corrosion.dataset import Dataset
from corrosion.export import exported
from corrosion.grades import BAND, GRADES
from corrosion.head import Head, labels_from, standardiser
from corrosion.parallel import on_every_core
from corrosion.recipe import Recipe
from train.loop import run_epochs
from train.paddle_setup import paddle
from train.pretrained import load_resnet
from train.resnet import ResNet

# The arguments of `Dataset.picture`.
Example = tuple[int, int, int]
# A last layer with one output counts the mass loss in tens of per cent.
_UNIT = 10
# On the sum of the losses, so that it matters less as the data grows.
_PENALTY = 30
# ResNet-50's features. Adam moves every weight by about the rate, so fewer weights need a higher one.
_USUAL_WIDTH = 3840


@dataclass(frozen=True)
class Fit:
    """`features` has every specimen's faces. `guesses` has the held-out labels after each epoch."""

    backbone: Backbone
    head: Head
    features: Floats
    losses: list[float]
    guesses: list[Floats]


def choose_device() -> str:
    return "gpu" if paddle.device.cuda.device_count() else "cpu"


class LastLayer:
    """The features come once from the very model that is served, so five more folds cost little."""

    def __init__(self, dataset: Dataset, recipe: Recipe, backbone: Backbone, progress: Progress) -> None:
        self._dataset, self._recipe, self._backbone = dataset, recipe, backbone
        self._faces, self._pictures = _features(dataset, backbone, recipe.copies, progress)

    def fit(self, members: Sequence[int], held: Sequence[int], stage: str, progress: Progress) -> Fit:
        dataset, recipe, width = self._dataset, self._recipe, self._pictures.shape[-1]
        mean, scale = standardiser(self._pictures[members].reshape(-1, width))
        levels = np.array([_UNIT] if dataset.framing.bars else [], np.float32)
        examples = _examples(dataset, members, recipe.copies)
        penalised = paddle.ParamAttr(
            initializer=paddle.nn.initializer.Constant(0),
            regularizer=paddle.regularizer.L2Decay(_PENALTY / len(examples)),
        )
        layer = paddle.nn.Linear(width, len(levels) or len(dataset.classes), penalised)
        if dataset.framing.bars:
            layer.bias.set_value(np.array([dataset.labels[members].mean() / _UNIT], np.float32))
        steps = recipe.epochs * len(_batches(examples, recipe.batch))
        schedule = paddle.optimizer.lr.CosineAnnealingDecay(recipe.rate * _USUAL_WIDTH / width, steps)
        optimiser = paddle.optimizer.Adam(schedule, parameters=layer.parameters())

        def inputs(batch: Sequence[Example]) -> Floats:
            return (self._pictures[tuple(zip(*batch, strict=True))] - mean) / scale

        run = _Run(dataset, recipe, layer, inputs, levels)
        losses, guesses = run.train(optimiser, schedule, examples, held, stage, progress)
        weights = layer.weight.numpy() / scale[:, None]
        head = Head(weights, layer.bias.numpy() - mean @ weights, levels)
        return Fit(self._backbone, head, self._faces, losses, guesses)


class _Classifier(paddle.nn.Layer):
    def __init__(self, resnet: ResNet, classes: int) -> None:
        super().__init__()
        self.resnet = resnet
        self.last = paddle.nn.Linear(resnet.widths[-1], classes)

    def forward(self, pixels: paddle.Tensor) -> paddle.Tensor:
        return self.last(self.resnet(pixels)[-1].mean(axis=[2, 3]))


class WholeNetwork:
    """The paper's way. It is served in 32 bits, because its last layer has never seen 8-bit features."""

    def __init__(self, dataset: Dataset, recipe: Recipe, checkpoint: Path) -> None:
        self._dataset, self._recipe, self._checkpoint = dataset, recipe, checkpoint
        paddle.set_device(choose_device())

    def fit(self, members: Sequence[int], held: Sequence[int], stage: str, progress: Progress) -> Fit:
        dataset, recipe = self._dataset, self._recipe
        network = _Classifier(load_resnet(self._checkpoint), len(dataset.classes))
        optimiser = paddle.optimizer.Adam(recipe.rate, parameters=network.parameters())
        levels = self._levels(members)

        def inputs(batch: Sequence[Example]) -> Floats:
            return normalised(list(on_every_core(lambda example: dataset.picture(*example), batch)))

        run, examples = (
            _Run(dataset, recipe, network, inputs, levels),
            _examples(dataset, members, recipe.copies),
        )
        losses, guesses = run.train(optimiser, None, examples, held, stage, progress)
        backbone = Backbone(exported(network.resnet))
        weights = np.pad(network.last.weight.numpy(), [(sum(network.resnet.widths[:-1]), 0), (0, 0)])
        head = Head(weights, network.last.bias.numpy(), levels)
        return Fit(backbone, head, _features(dataset, backbone, 0, progress)[0], losses, guesses)

    def _levels(self, members: Sequence[int]) -> Floats:
        """The middle of each band, and the mean of the specimens in the open one."""
        levels = (np.arange(len(GRADES) if self._dataset.framing.bars else 0, dtype=np.float32) + 0.5) * BAND
        losses = self._dataset.labels[members]
        if len(levels) and (worst := losses[losses >= levels[-1] - BAND / 2]).size:
            levels[-1] = worst.mean()
        return levels


@dataclass(frozen=True)
class _Run:
    dataset: Dataset
    recipe: Recipe
    network: paddle.nn.Layer
    inputs: Callable[[Sequence[Example]], Floats]
    levels: Floats

    def train(
        self,
        optimiser: paddle.optimizer.Optimizer,
        schedule: paddle.optimizer.lr.LRScheduler | None,
        examples: Sequence[Example],
        held: Sequence[int],
        stage: str,
        progress: Progress,
    ) -> tuple[list[float], list[Floats]]:
        def draw() -> list[Sequence[Example]]:
            return _batches([examples[n] for n in np.random.permutation(len(examples))], self.recipe.batch)

        losses, guesses = [], []
        for loss in run_epochs(
            self.network, optimiser, self.recipe.epochs, draw, self._loss, schedule, progress, stage
        ):
            losses.append(loss)
            guesses.append(self._guess(held) if len(held) else np.zeros(0, np.float32))
        return losses, guesses

    def _scores(self, batch: Sequence[Example]) -> paddle.Tensor:
        return self.network(paddle.to_tensor(self.inputs(batch)))

    def _loss(self, batch: Sequence[Example]) -> paddle.Tensor:
        labels = [self.dataset.specimens[specimen].label for specimen, _, _ in batch]
        if len(self.levels) == 1:
            targets = paddle.to_tensor(labels, "float32")[:, None] / _UNIT
            return paddle.nn.functional.smooth_l1_loss(self._scores(batch), targets)
        classes = paddle.to_tensor(list(map(self.dataset.framing.class_of, labels)))
        return paddle.nn.functional.cross_entropy(self._scores(batch), classes)

    def _guess(self, held: Sequence[int]) -> Floats:
        with paddle.no_grad():
            batches = _batches(_examples(self.dataset, held, 0), self.recipe.batch)
            scores = np.concatenate([self._scores(batch).numpy() for batch in batches])
        return labels_from(scores.reshape(len(held), -1, scores.shape[1]).mean(axis=1), self.levels)


def _examples(dataset: Dataset, specimens: Sequence[int], copies: int) -> list[Example]:
    return list(product(specimens, range(dataset.faces.shape[1]), range(copies + 1)))


def _batches(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def _features(dataset: Dataset, backbone: Backbone, copies: int, progress: Progress) -> tuple[Floats, Floats]:
    """Of each specimen's faces, and of each example."""

    def look(example: Example) -> Floats:
        return pooled(backbone.maps(dataset.picture(*example)), dataset.framing.faces_in_picture)

    examples = _examples(dataset, range(len(dataset.specimens)), copies)
    found = np.array(list(on_every_core(look, examples, progress, "提取特征")))
    found = found.reshape(*dataset.faces.shape[:2], copies + 1, *found.shape[1:])
    return np.array([by_face(pictures[:, 0]) for pictures in found]), found.mean(axis=3)
