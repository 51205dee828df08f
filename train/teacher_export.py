"""Conversion of a pretrained transformer into the 8-bit ONNX model that teaches the encoder."""

import logging
import shutil
from pathlib import Path

import onnxruntime
from onnxruntime.quantization import quantize_dynamic

from train.export import to_onnx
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
    # The exporter writes weights as constant nodes, which the quantiser skips until they are folded.
    folded = target / "float.onnx"
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])
    logging.getLogger().setLevel(logging.ERROR)
    # Seven-bit weights cannot overflow on processors without VNNI.
    quantize_dynamic(folded, target / "model.onnx", per_channel=True, reduce_range=True)
    folded.unlink()
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
