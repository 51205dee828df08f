"""The layer with which a pretrained BERT guesses masked tokens."""

import re
from pathlib import Path

from safetensors import safe_open

from train.paddle_setup import paddle

nn = paddle.nn
_RENAMES = (
    (r"^(cls\.predictions\.(transform\.)?|lm_head\.)", ""),
    (r"^LayerNorm", "layer_norm"),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
)


class LanguageHead(nn.Layer):
    def __init__(self, tokens: int, width: int) -> None:
        super().__init__()
        self.dense, self.layer_norm = nn.Linear(width, width), nn.LayerNorm(width, 1e-12)
        self.bias = self.create_parameter([tokens], is_bias=True)

    def forward(self, states: paddle.Tensor, token_vectors: paddle.Tensor) -> paddle.Tensor:
        hidden = self.layer_norm(nn.functional.gelu(self.dense(states)))
        return paddle.matmul(hidden, token_vectors, transpose_y=True) + self.bias


def load_language_head(folder: Path, tokens: int, width: int) -> LanguageHead:
    """A checkpoint that was saved without its head gets a new one."""
    head = LanguageHead(tokens, width)
    parameters = dict(head.named_parameters())
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        for key in weights.keys():
            name = key
            for pattern, replacement in _RENAMES:
                name = re.sub(pattern, replacement, name)
            if name in parameters:
                parameters[name].set_value(weights.get_tensor(key).T.astype("float32", order="C"))
    return head
