"""Loading of BERT, XLM-RoBERTa and ResNet checkpoints from the hub's format into Paddle."""

import json
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from common.errors import ModelError
from train.language_head import LanguageHead
from train.paddle_setup import paddle
from train.resnet import ResNet

_RENAMES = (
    (r"^(bert|roberta)\.", ""),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"encoder\.layer\.", "encoder.layers."),
    (r"attention\.self\.(q|k|v)(uery|ey|alue)", r"self_attn.\1_proj"),
    (r"attention\.output\.dense", "self_attn.out_proj"),
    (r"attention\.output\.LayerNorm", "norm1"),
    (r"intermediate\.dense", "linear1"),
    (r"output\.dense", "linear2"),
    (r"output\.LayerNorm", "norm2"),
    (r"embeddings\.LayerNorm", "embeddings.layer_norm"),
)
_SIZES = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
)
_HEAD_RENAMES = ((r"^(cls\.predictions\.(transform\.)?|lm_head\.)", ""), (r"^LayerNorm", "layer_norm"))
_RESNET_RENAMES = (
    (r"^(resnet\.)?(encoder\.)?", ""),
    (r"^embedder\.embedder", "stem"),
    (r"\.layers\.", "."),
    (r"\.running_mean$", "._mean"),
    (r"\.running_var$", "._variance"),
)


def load_transformer(folder: Path) -> paddle.nn.Layer:
    """The checkpoint as a PaddleNLP BertModel. Refuses one that would leave a parameter unset."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from paddlenlp.transformers import BertConfig, BertModel

    config, stored = _read_checkpoint(folder, ("bert", "xlm-roberta"), _RENAMES)
    # PyTorch stores a dense layer's matrix transposed.
    weights = {
        name: value.T if value.ndim == 2 and "embeddings" not in name else value
        for name, value in stored.items()
    }
    if config["model_type"] == "xlm-roberta":
        # It is BERT with the positions counted from 2.
        name = "embeddings.position_embeddings.weight"
        weights[name] = weights[name][2:]
        config["max_position_embeddings"] -= 2

    model = BertModel(BertConfig(**{size: config[size] for size in _SIZES}))
    _fill(model, weights, folder)
    return model


def load_language_head(folder: Path) -> LanguageHead:
    """A checkpoint that was saved without its head gets a new one."""
    config, weights = _read_checkpoint(folder, ("bert", "xlm-roberta"), (*_RENAMES, *_HEAD_RENAMES))
    head = LanguageHead(config["vocab_size"], config["hidden_size"])
    if "dense.weight" in weights:
        _fill(head, weights | {"dense.weight": weights["dense.weight"].T}, folder)
    return head


def load_resnet(folder: Path) -> ResNet:
    """The checkpoint without its classifier. Refuses one that would leave a parameter unset."""
    config, weights = _read_checkpoint(folder, ("resnet",), _RESNET_RENAMES)
    other_strides = config.get("downsample_in_first_stage") or config.get("downsample_in_bottleneck")
    if config.get("layer_type") != "bottleneck" or other_strides:
        raise ModelError(f"{folder} 的结构与 ResNet-50 不同。请改用 ResNet-50、101 或 152。")
    model = ResNet(config["embedding_size"], config["hidden_sizes"], config["depths"])
    _fill(model, weights, folder)
    return model


def _read_checkpoint(
    folder: Path, types: Sequence[str], renames: Sequence[tuple[str, str]]
) -> tuple[dict[str, Any], dict[str, NDArray[np.float32]]]:
    """The configuration, and the weights under Paddle's names."""
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if config.get("model_type") not in types:
            raise ModelError(
                f"{folder} 的模型类型是 {config.get('model_type')}，请改用 {' 或 '.join(types)} 模型。"
            )
        stored = load_file(folder / "model.safetensors")
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(
            f"{folder} 里缺少 config.json 或 model.safetensors，或文件已损坏。请重新下载这个模型。"
        ) from error
    weights = {}
    for name, value in stored.items():
        for pattern, replacement in renames:
            name = re.sub(pattern, replacement, name)
        weights[name] = value
    return config, weights


def _fill(model: paddle.nn.Layer, weights: Mapping[str, NDArray[np.float32]], folder: Path) -> None:
    for name, parameter in model.named_parameters():
        if name.startswith("pooler."):
            continue
        if name not in weights or list(weights[name].shape) != list(parameter.shape):
            raise ModelError(f"{folder} 的权重缺少 {name}，或形状不符。请重新下载这个模型。")
        parameter.set_value(weights[name].astype("float32", order="C"))
    model.eval()
