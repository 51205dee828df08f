"""Loading of a BERT or XLM-RoBERTa checkpoint from the hub's format into PaddleNLP."""

import json
import re
import warnings
from pathlib import Path

from safetensors.numpy import load_file

from common.errors import ModelError
from train.paddle_setup import paddle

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


def load_transformer(folder: Path) -> paddle.nn.Layer:
    """The checkpoint as a PaddleNLP BertModel. Refuses one that would leave a parameter unset."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from paddlenlp.transformers import BertConfig, BertModel

    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in ("bert", "xlm-roberta"):
        raise ModelError(
            f"{folder} 的模型类型是 {config.get('model_type')}，请改用 bert 或 xlm-roberta 模型。"
        )
    weights = {}
    for name, value in load_file(folder / "model.safetensors").items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        # PyTorch stores a dense layer's matrix transposed.
        weights[name] = value.T if value.ndim == 2 and "embeddings" not in name else value
    if config["model_type"] == "xlm-roberta":
        # It is BERT with the positions counted from 2.
        name = "embeddings.position_embeddings.weight"
        weights[name] = weights[name][2:]
        config["max_position_embeddings"] -= 2

    model = BertModel(BertConfig(**{size: config[size] for size in _SIZES}))
    for name, parameter in model.named_parameters():
        if name.startswith("pooler."):
            continue
        if name not in weights or list(weights[name].shape) != list(parameter.shape):
            raise ModelError(f"{folder} 的权重缺少 {name}，或形状不符。请重新下载这个模型。")
        parameter.set_value(weights[name].astype("float32", order="C"))
    model.eval()
    return model
