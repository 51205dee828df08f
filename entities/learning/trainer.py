"""The one trainer of taggers. It averages the epochs that score best on the validation sentences."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.progress import Progress, silent
from entities.crf import Lattice, path_of
from entities.learning.batches import Batch, batch_count, by_length
from entities.learning.examples import Example
from entities.learning.network import Network, TextEncoder, attention_mask
from entities.learning.optimising import adam
from entities.scoring import score
from entities.spans import Sentence
from train.job import EpochDone, OnEpoch
from train.loop import run_epochs
from train.padding import padded
from train.paddle_setup import paddle

_READING_TOKENS = 1024
_TRANSITION_RATE = 2e-2
_MOST_AVERAGED = 3


class Schedule(NamedTuple):
    epochs: int
    batch_tokens: int
    encoder_rate: float
    rate: float
    # Each of the encoder's layers learns at this share of the rate of the one above.
    layer_decay: float = 1


class Prepared:
    """Examples with the output of the frozen layers, kept on disk because it can outgrow memory."""

    def __init__(
        self,
        examples: Sequence[Example],
        encoder: TextEncoder,
        random: np.random.Generator,
        progress: Progress = silent,
    ) -> None:
        self.examples = examples
        tokens = [encoder.vocabulary.tokens(example.sentence.text) for example in examples]
        self.lengths = [len(row) for row in tokens]
        self._lower, self._type = tokens, np.float32 if encoder.pretrained else np.int64
        if not (encoder.pretrained and examples):
            return
        with tempfile.TemporaryFile() as file:
            states = np.memmap(file, np.float16, "w+", shape=(sum(self.lengths), encoder.width))
        self._lower = np.split(states, np.cumsum(self.lengths)[:-1])
        batches = by_length(self.lengths, _READING_TOKENS, random)
        for done, batch in enumerate(batches, 1):
            lengths = [self.lengths[place] for place in batch]
            rows = padded([tokens[place] for place in batch], np.int64)
            with paddle.no_grad():
                lower = encoder.lower(rows, attention_mask(lengths))
            for place, row in zip(batch, lower.numpy(), strict=True):
                self._lower[place][:] = row[: self.lengths[place]]
            progress("通读语料", done, len(batches))

    def sample(self) -> NDArray[np.float32]:
        """The frozen layers' output for a few hundred examples."""
        return np.concatenate(self._lower[:: len(self._lower) // 200 + 1], dtype=np.float32)

    def emissions(self, network: Network, batch: Batch) -> paddle.Tensor:
        return network(
            padded([self._lower[place] for place in batch], self._type),
            padded([self.examples[place].neighbours for place in batch], np.int32),
            [self.lengths[place] for place in batch],
        )


def _loss(network: Network, data: Prepared, batch: Batch, paths: Sequence[Batch]) -> paddle.Tensor:
    """The CRF's loss for each character. NumPy finds its gradient many times faster than Paddle's loop."""
    emissions, crf = data.emissions(network, batch), network.crf()
    values = emissions.numpy()
    by_emission, by_transition = np.zeros_like(values), np.zeros(crf.steps.shape, np.float32)
    loss = 0.0
    for row, place in enumerate(batch):
        inner = slice(1, data.lengths[place] - 1)
        lattice = Lattice(crf, values[row, inner])
        by_emission[row, inner], pairs = lattice.gradients(paths[place])
        by_transition += pairs
        loss -= lattice.log_chance(paths[place])
    carrier = (emissions * paddle.to_tensor(by_emission)).sum()
    if network.transitions is not None:
        carrier += (network.transitions * paddle.to_tensor(by_transition)).sum()
    return (carrier - carrier.detach() + loss) / sum(len(paths[place]) for place in batch)


def _f1(network: Network, data: Prepared, random: np.random.Generator) -> float:
    gold, predicted, crf = [], [], network.crf()
    for batch in by_length(data.lengths, _READING_TOKENS, random):
        with paddle.no_grad():
            emissions = data.emissions(network, batch).numpy()
        for place, row in zip(batch, emissions, strict=True):
            gold.append(data.examples[place].sentence)
            predicted.append(Sentence(gold[-1].text, Lattice(crf, row[1 : data.lengths[place] - 1]).spans()))
    return score(gold, predicted).overall.f1


def _groups(network: Network, schedule: Schedule) -> Iterator[tuple[Sequence[paddle.Tensor], float]]:
    for depth, layer in enumerate(network.encoder.tuned()):
        yield layer.parameters(), schedule.encoder_rate * schedule.layer_decay**depth
    for name, each in network.named_parameters():
        if not name.startswith("encoder."):
            yield [each], _TRANSITION_RATE if name == "transitions" else schedule.rate


def fit(
    network: Network,
    data: Prepared,
    held_out: Prepared,
    schedule: Schedule,
    random: np.random.Generator,
    progress: Progress,
    on_epoch: OnEpoch,
    description: str,
) -> tuple[list[float], list[float]]:
    """Returns each epoch's loss and validation F1. Without validation, the last epoch is kept."""
    paths = [path_of(example.sentence, network.types) for example in data.examples]
    trained = [each for each in network.parameters() if not each.stop_gradient]
    steps = schedule.epochs * batch_count(data.lengths, schedule.batch_tokens)
    optimiser, decay = adam(_groups(network, schedule), steps)
    losses: list[float] = []
    scores: list[float] = []
    best: dict[int, list[NDArray[np.float32]]] = {}
    averaged = min((schedule.epochs + 1) // 2, _MOST_AVERAGED)
    for loss in run_epochs(
        network,
        optimiser,
        schedule.epochs,
        lambda: by_length(data.lengths, schedule.batch_tokens, random),
        lambda batch: _loss(network, data, batch, paths),
        decay,
        progress,
        description,
    ):
        losses.append(loss)
        if held_out.examples:
            scores.append(_f1(network, held_out, random))
            best[len(scores) - 1] = [each.numpy().copy() for each in trained]
            if len(best) > averaged:
                del best[min(best, key=scores.__getitem__)]
        on_epoch(EpochDone(len(losses), loss, scores[-1] if scores else 0))
    if best:
        for each, *values in zip(trained, *best.values(), strict=True):
            each.set_value(np.mean(values, axis=0))
    return losses, scores
