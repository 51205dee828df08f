"""Conversion of a pretrained transformer into the 8-bit ONNX model that teaches the encoder."""

import shutil
from pathlib import Path

from train.export import quantised, to_onnx
from train.paddle_setup import paddle
from train.pretrained import load_transformer


class _TokenVectors(paddle.nn.Layer):
    """The transformer on batches of equal length, which need no attention mask."""

    def __init__(self, transformer: paddle.nn.Layer) -> None:
        super().__init__()
        self.embeddings = transformer.embeddings
        self.layers = transformer.encoder.layers

    def forward(self, tokens: paddle.Tensor) -> paddle.Tensor:
        hidden = self.embeddings(tokens)
        for layer in self.layers:
            hidden = layer(hidden)
        return hidden


def export_teacher(source: Path, target: Path) -> None:
    exported = to_onnx(_TokenVectors(load_transformer(source)), {"tokens": ([None, None], "int64")})
    (target / "model.onnx").write_bytes(quantised(exported))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
