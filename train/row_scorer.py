"""The small network that ranks candidate points, and the pieces of a point. It knows no words."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qa.features import Features
from train.export import to_onnx
from train.loop import run_epochs
from train.padding import padded
from train.paddle_setup import paddle

nn, F = paddle.nn, paddle.nn.functional
_ATOM_WIDTH, _ROW_WIDTH = 24, 48
_BATCH = 32
_OFF = -1e4


class Example(NamedTuple):
    features: Features
    # Which rows are right. None need be.
    right: NDArray[np.bool_]


class RowScorer(nn.Layer):
    """Judges the match of each atom, pools the atoms by their importance, then compares the rows."""

    def __init__(self, shape: Features) -> None:
        super().__init__()
        match_width, gate_width, row_width = (array.shape[-1] for array in shape)
        self.match = nn.Linear(match_width, _ATOM_WIDTH)
        self.gate = nn.Sequential(nn.Linear(gate_width, 32), nn.ReLU(), nn.Linear(32, 2 * _ATOM_WIDTH))
        self.row = nn.Sequential(
            nn.Linear(2 * _ATOM_WIDTH + row_width, _ROW_WIDTH), nn.ReLU(), nn.Dropout(0.1)
        )
        self.score = nn.Linear(_ROW_WIDTH + 2 * _ATOM_WIDTH, 1)
        self.absent = nn.Sequential(nn.Linear(_ROW_WIDTH + 2, 24), nn.ReLU(), nn.Linear(24, 1))
        self.confidence = nn.Sequential(nn.Linear(_ROW_WIDTH + 3, 24), nn.ReLU(), nn.Linear(24, 1))

    def forward(self, *inputs: paddle.Tensor) -> tuple[paddle.Tensor, paddle.Tensor, paddle.Tensor]:
        """Each row's log share if there is an answer, the logit of no answer, and each row's own logit."""
        matches, gates, rows, atom_mask, row_mask = inputs
        shift, importance = paddle.split(self.gate(gates), 2, axis=-1)
        importance = F.sigmoid(importance) * atom_mask.unsqueeze(-1)
        total = (F.relu(self.match(matches) + shift.unsqueeze(1)) * importance.unsqueeze(1)).sum(axis=2)
        pooled = paddle.concat([total / (importance.sum(axis=1, keepdim=True) + 0.1), total / 8], axis=-1)
        hidden = self.row(paddle.concat([pooled, rows], axis=-1))
        scores = 3 * self.score(paddle.concat([hidden, pooled], axis=-1)).squeeze(-1) + (1 - row_mask) * _OFF
        log_shares = F.log_softmax(scores, axis=-1)
        shares = log_shares.exp().detach().unsqueeze(-1)
        summary = paddle.concat([hidden, shares, scores.detach().unsqueeze(-1) / 10], axis=-1)
        absent = self.absent((summary * shares).sum(axis=1))
        standing = [
            shares,
            log_shares.detach().clip(-8, 0).unsqueeze(-1) / 3,
            absent.detach().unsqueeze(1) + 0 * shares,
        ]
        return log_shares, absent, self.confidence(paddle.concat([hidden, *standing], axis=-1)).squeeze(-1)


class _Committee(nn.Layer):
    """The mean opinion of several scorers on one question. One alone varies much with its seed."""

    def __init__(self, members: Sequence[RowScorer]) -> None:
        super().__init__()
        self.members = nn.LayerList(members)

    def forward(
        self, matches: paddle.Tensor, gates: paddle.Tensor, rows: paddle.Tensor
    ) -> tuple[paddle.Tensor, paddle.Tensor]:
        """Each row's share, followed by the share of no answer, and each row's confidence."""
        present = paddle.ones([1, 1])
        inputs = [tensor.unsqueeze(0) for tensor in (matches, gates, rows)]
        opinions = [member(*inputs, present, present) for member in self.members]
        log_shares, absent, logits = (
            paddle.add_n([opinion[part] for opinion in opinions]).flatten() / len(opinions)
            for part in range(3)
        )
        absent = F.sigmoid(absent)
        return paddle.concat([F.softmax(log_shares) * (1 - absent), absent]), F.sigmoid(logits)


def _loss(scorer: RowScorer, batch: Sequence[Example]) -> paddle.Tensor:
    matches, gates, rows = zip(*(example.features for example in batch), strict=True)
    row_mask, right = (
        padded([np.ones(len(row)) for row in rows]),
        padded([example.right for example in batch]),
    )
    atom_mask = padded([np.ones(len(gate)) for gate in gates])
    log_shares, absent, logits = scorer(padded(matches), padded(gates), padded(rows), atom_mask, row_mask)
    answerable = right.max(axis=1)
    ranking = (
        -paddle.logsumexp(log_shares + (1 - right) * _OFF * answerable.unsqueeze(1), axis=1) * answerable
    )
    own = F.binary_cross_entropy_with_logits(logits, right, reduction="none") * row_mask
    return (
        ranking.mean()
        + F.binary_cross_entropy_with_logits(absent[:, 0], 1 - answerable)
        + 0.3 * own.sum(axis=1).mean()
    )


def fit_committee(examples: Sequence[Example], members: int, epochs: int) -> bytes:
    """The ONNX model of a committee fitted on the examples."""
    shapes = {
        name: ([*[None] * (array.ndim - 1), array.shape[-1]], "float32")
        for name, array in examples[0].features._asdict().items()
    }
    return to_onnx(_Committee([_fit(examples, epochs, seed) for seed in range(members)]), shapes)


def _fit(examples: Sequence[Example], epochs: int, seed: int) -> RowScorer:
    paddle.seed(seed)
    random = np.random.default_rng(seed)
    scorer = RowScorer(examples[0].features)
    starts = np.arange(0, len(examples), _BATCH)
    rate = paddle.optimizer.lr.OneCycleLR(8e-3, epochs * len(starts) + 1, phase_pct=0.1)
    optimiser = paddle.optimizer.AdamW(rate, parameters=scorer.parameters(), weight_decay=0.05)
    sizes = np.array(
        [example.features.matches.shape[0] * example.features.matches.shape[1] for example in examples]
    )

    def draw_batches() -> list[list[Example]]:
        # Examples of like size go together, so that little is spent on padding.
        order = np.argsort(sizes * random.uniform(0.7, 1.4, len(sizes)))
        return [
            [examples[place] for place in order[start : start + _BATCH]]
            for start in random.permutation(starts)
        ]

    list(run_epochs(scorer, optimiser, epochs, draw_batches, partial(_loss, scorer), rate))
    return scorer
