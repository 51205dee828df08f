"""Adam with a warm-up and a linear decay, at one rate for pretrained layers and another for new ones."""

from collections.abc import Iterable, Sequence

from train.paddle_setup import paddle


def adam(
    groups: Iterable[tuple[Sequence[paddle.Tensor], float]], steps: int
) -> tuple[paddle.optimizer.Optimizer, paddle.optimizer.lr.LRScheduler]:
    """Each group is some parameters and their peak rate."""
    warm_up = max(steps // 10, 1)
    schedule = paddle.optimizer.lr.LambdaDecay(
        1.0, lambda step: min((step + 1) / warm_up, (steps - step) / max(steps - warm_up, 1))
    )
    trained = []
    for parameters, rate in groups:
        for parameter in parameters:
            if not parameter.stop_gradient:
                parameter.optimize_attr["learning_rate"] = rate
                trained.append(parameter)
    return paddle.optimizer.Adam(schedule, parameters=trained, beta2=0.98), schedule
