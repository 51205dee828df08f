"""The networks that are served together. They share the frozen layers, and their scores are averaged."""

from collections.abc import Sequence

import numpy as np

from entities.keywords import ASPECTS, NEIGHBOURS
from entities.learning.network import Network
from train.export import Inputs, quantised, to_onnx
from train.paddle_setup import paddle


class Committee(paddle.nn.Layer):
    def __init__(self, members: Sequence[Network]) -> None:
        super().__init__()
        self.members = paddle.nn.LayerList(members)

    def forward(self, tokens: paddle.Tensor, neighbours: paddle.Tensor | None = None) -> paddle.Tensor:
        lower = self.members[0].encoder.lower(tokens, None)
        return paddle.add_n([member(lower, neighbours, None) for member in self.members]) / len(self.members)

    def transitions(self) -> list[list[float]] | None:
        learnt = [member.learnt_transitions() for member in self.members]
        return None if learnt[0] is None else np.mean(learnt, axis=0).tolist()

    def exported(self) -> bytes:
        inputs: Inputs = {"tokens": ([1, None], "int64")}
        if self.members[0].graph is not None:
            inputs = {**inputs, "neighbours": ([1, None, NEIGHBOURS, ASPECTS], "int32")}
        return quantised(to_onnx(self, inputs))
