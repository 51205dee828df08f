"""Turns a Whisper checkpoint in safetensors into an int8 CTranslate2 model, with NumPy alone."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[Any]]

# What a Mandarin transcript is made of: characters and their punctuation, pieces of characters
# (U+FFFD), numbers, abbreviations such as mm or CRTS, and control tokens.
_MANDARIN_TOKEN = re.compile(
    r" ?(?:[\u3000-\u303f\u4e00-\u9fff\uff00-\ufffd]+|[^A-Za-z\x80-\U0010ffff]+"
    r"|[A-Z]+|[A-Za-z]{1,2}|[°±×·…“”])"
    r"|<\|[a-z]+\|>"
)


def convert(checkpoint: Path, out: Path, mandarin_only: bool = True) -> None:
    """Writes the model and its tokenizer into the existing folder `out`.

    Scoring other languages' tokens is a quarter of each decoding step, so they are left out by default.
    """
    config = json.loads((checkpoint / "config.json").read_bytes())
    weights = {
        name.removeprefix("model."): value
        for file in checkpoint.glob("model*.safetensors")
        for name, value in load_file(file).items()
    }
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    _fill_vocabulary(spec, weights["decoder.embed_tokens.weight"], checkpoint, mandarin_only)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(out))
    shutil.copyfile(checkpoint / "tokenizer.json", out / "tokenizer.json")


def _fill_vocabulary(
    spec: WhisperSpec, embeddings: NDArray[Any], checkpoint: Path, mandarin_only: bool
) -> None:
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    texts = tokenizer.decode_batch([[old] for old in range(len(embeddings))], skip_special_tokens=False)
    kept = list(range(len(embeddings)))
    if mandarin_only:
        # The first 256 tokens are single bytes, which can spell anything.
        kept = [old for old in kept if old < 256 or _MANDARIN_TOKEN.fullmatch(texts[old])]
    spec.register_vocabulary([tokenizer.id_to_token(old) for old in kept])
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings[kept].astype(np.float32)
    generation = json.loads((checkpoint / "generation_config.json").read_bytes())
    new = {old: position for position, old in enumerate(kept)}
    spec.config.suppress_ids = [new[old] for old in generation["suppress_tokens"] if old in new]
    spec.config.suppress_ids_begin = [new[old] for old in generation["begin_suppress_tokens"]]
    spec.config.alignment_heads = generation["alignment_heads"]


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"].astype(np.float32)
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for number, layer in enumerate(stack.layer):
        at = f"{name}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{at}.self_attn", ("qkv", ["out"]))
        if name == "decoder":
            _fill_attention(layer.attention, weights, f"{at}.encoder_attn", ("q", "kv", ["out"]))
        _fill_linear(layer.ffn.linear_0, weights, f"{at}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{at}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, name: str, groups: tuple[Any, ...]) -> None:
    """CTranslate2 runs each group of projections as one product."""
    for linear, group in zip(attention.linear, groups, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{part}_proj" for part in group))
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights[f"{name}.weight"] for name in names]
    # Whisper's key projections have no bias.
    biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]))) for name in names]
    linear.weight = np.concatenate(matrices, dtype=np.float32)
    linear.bias = np.concatenate(biases, dtype=np.float32)


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"].astype(np.float32)
    norm.beta = weights[f"{name}.bias"].astype(np.float32)
