"""Trains the DSSM: the softmax of each question's cosines should pick its own point."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from common.progress import Progress, silent
from qa.encoder import Encoder, Vectors
from qa.encoder_input import Text, collate
from qa.glossary import Glossary
from train.dssm import Dssm
from train.export import to_onnx
from train.job import EpochDone, OnEpoch
from train.loop import run_epochs
from train.paddle_setup import paddle
from train.recipes import Recipe
from train.teacher import Teacher
from train.token_vectors import initial_table
from train.training_set import TrainingSet

F = paddle.nn.functional


@dataclass
class Curves:
    """One figure an epoch. Accuracy is the paper's: against one random negative, on the validation pairs."""

    loss: list[float] = field(default_factory=list)
    accuracy: list[float] = field(default_factory=list)
    test_accuracy: float = 0


class _Model(paddle.nn.Layer):
    """The network and its token vectors. Only tokens that the training set uses get a trained correction."""

    def __init__(self, recipe: Recipe, table: Vectors, used: NDArray[np.int32]) -> None:
        super().__init__()
        self.network = Dssm(recipe)
        self._table, self._used, self._rate = table, used, recipe.token_rate
        zero = paddle.nn.initializer.Constant(0)
        self.shifts = self.create_parameter([len(used), table.shape[1]], default_initializer=zero)
        self.log_weights = self.create_parameter([len(used), 1], default_initializer=zero)

    def _vectors(self, tokens: NDArray[np.int32]) -> paddle.Tensor:
        places = paddle.to_tensor(self._used.searchsorted(tokens))
        shifted = paddle.to_tensor(self._table[tokens]) + self._rate * F.embedding(places, self.shifts)
        return shifted * (4 * F.embedding(places, self.log_weights)).exp()

    def forward(self, *groups: Sequence[Text]) -> list[paddle.Tensor]:
        """The vectors of each group of texts."""
        encoded = []
        for texts in groups:
            tokens, inputs = collate(texts)
            encoded.append(
                self.network(self._vectors(tokens), **{k: paddle.to_tensor(v) for k, v in inputs.items()})
            )
        return encoded

    def trained_table(self) -> NDArray[np.float16]:
        table = self._table.astype(np.float16)
        table[self._used] = self._vectors(self._used).numpy()
        return table


def train_encoder(
    data: TrainingSet,
    glossary: Glossary,
    recipe: Recipe,
    teacher: Teacher | None,
    seed: int,
    progress: Progress = silent,
    on_epoch: OnEpoch | None = None,
) -> tuple[Encoder, Curves]:
    paddle.seed(seed)
    random = np.random.default_rng(seed)
    table = initial_table(
        data.lexicon, glossary, data.whole_points(), teacher, recipe.token_width, random, progress
    )
    model = _Model(recipe, table, data.used_tokens())
    targets = data.teacher_vectors(teacher, recipe.output_width, random, progress) if teacher else None
    rivals = data.rivals(table) if recipe.hard_negatives else None

    training, validation, test = data.split(recipe.held_out, random)
    batches = -(-len(training) // recipe.batch)
    optimiser = paddle.optimizer.Adam(recipe.learning_rate, parameters=model.parameters())
    curves = Curves()

    def draw_batches() -> list[NDArray[np.int64]]:
        return np.array_split(random.permutation(training), batches)

    def loss_of(pairs: NDArray[np.int64]) -> paddle.Tensor:
        passages = np.concatenate([data.answers[pairs], data.negatives(pairs, rivals, random)])
        return _loss(model, data, recipe, pairs, np.unique(passages), targets)

    for epoch, loss in enumerate(
        run_epochs(model, optimiser, recipe.epochs, draw_batches, loss_of, progress=progress)
    ):
        curves.loss.append(loss)
        curves.accuracy.append(_pairwise_accuracy(model, data, validation, random))
        if on_epoch:
            on_epoch(EpochDone(epoch + 1, curves.loss[-1], curves.accuracy[-1]))
    curves.test_accuracy = _pairwise_accuracy(model, data, test, random)
    network = to_onnx(model.network, model.network.inputs)
    return Encoder(data.lexicon, model.trained_table(), network, teacher.name if teacher else ""), curves


def _encode(
    model: _Model, data: TrainingSet, pairs: NDArray[np.int64], passages: NDArray[np.int64]
) -> list[paddle.Tensor]:
    return list(
        model([data.questions[pair] for pair in pairs], [data.passages[passage] for passage in passages])
    )


def _loss(
    model: _Model,
    data: TrainingSet,
    recipe: Recipe,
    pairs: NDArray[np.int64],
    passages: NDArray[np.int64],
    targets: tuple[Vectors, Vectors] | None,
) -> paddle.Tensor:
    asked, offered = _encode(model, data, pairs, passages)
    right = passages.searchsorted(data.answers[pairs])
    # Another sentence of the right point, or a point that is right as well, is no negative.
    excluded = data.also_right(pairs, passages)
    excluded[np.arange(len(pairs)), right] = False
    logits = recipe.sharpness * paddle.matmul(asked, offered, transpose_y=True)
    loss = F.cross_entropy(logits - paddle.to_tensor(excluded * np.float32(1e4)), paddle.to_tensor(right))
    if targets is not None:
        for vectors, wanted in ((asked, targets[0][pairs]), (offered, targets[1][passages])):
            cosines = (F.normalize(vectors[:, recipe.token_width :]) * paddle.to_tensor(wanted)).sum(axis=1)
            loss += (
                recipe.distillation
                * (paddle.to_tensor(wanted.any(axis=1).astype(np.float32)) - cosines).mean()
            )
    return loss


def _pairwise_accuracy(
    model: _Model, data: TrainingSet, pairs: NDArray[np.int64], random: np.random.Generator
) -> float:
    wins = []
    for batch in np.array_split(pairs, -(-len(pairs) // 128)):
        passages = np.concatenate([data.answers[batch], data.negatives(batch, None, random)])
        with paddle.no_grad():
            asked, offered = (vectors.numpy() for vectors in _encode(model, data, batch, passages))
        right, wrong = (offered.reshape(2, len(batch), -1) * asked).sum(axis=2)
        wins += (right > wrong).tolist()
    return float(np.mean(wins))
