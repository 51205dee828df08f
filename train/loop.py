"""The training loop of every network."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import TypeVar

from common.progress import Progress, silent
from train.paddle_setup import paddle

Batch = TypeVar("Batch")


def run_epochs(
    network: paddle.nn.Layer,
    optimiser: paddle.optimizer.Optimizer,
    epochs: int,
    draw_batches: Callable[[], Sequence[Batch]],
    loss_of: Callable[[Batch], paddle.Tensor],
    schedule: paddle.optimizer.lr.LRScheduler | None = None,
    progress: Progress = silent,
    description: str = "训练模型",
) -> Iterator[float]:
    """Yields each epoch's mean loss, with the network ready to be scored. The schedule steps once a batch."""
    for epoch in range(epochs):
        network.train()
        batches, losses = draw_batches(), []
        for batch in batches:
            loss = loss_of(batch)
            loss.backward()
            optimiser.step()
            optimiser.clear_grad(set_to_zero=False)
            if schedule:
                schedule.step()
            losses.append(float(loss))
            progress(description, epoch * len(batches) + len(losses), epochs * len(batches))
        network.eval()
        yield fmean(losses)
