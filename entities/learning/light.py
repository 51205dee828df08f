"""The text encoder that needs no pretrained model: character vectors and a small Transformer."""

from collections.abc import Iterable

import numpy as np

from entities.characters import WINDOW
from entities.inputs import Vocabulary
from entities.learning.network import BRANCH_WIDTH, TextEncoder
from train.paddle_setup import paddle

nn = paddle.nn
_UNKNOWN, _OPENING, _CLOSING = range(3)
# Characters are hidden at this rate, so that the network learns what to do with new ones.
_HIDDEN = 0.05


def _positions() -> paddle.Tensor:
    angles = np.arange(2 * WINDOW)[:, None] / 1000 ** np.linspace(0, 1, BRANCH_WIDTH // 2)
    return paddle.to_tensor(np.concatenate([np.sin(angles), np.cos(angles)], axis=1), "float32")


class LightEncoder(TextEncoder):
    def __init__(self, texts: Iterable[str], transformer: bool) -> None:
        super().__init__()
        characters = {each: token for token, each in enumerate(sorted(set("".join(texts))), _CLOSING + 1)}
        self.vocabulary = Vocabulary(characters, _UNKNOWN, _OPENING, _CLOSING)
        self.width, self.lstm_width = BRANCH_WIDTH, 256
        self.vectors = nn.Embedding(
            len(characters) + 3, self.width, weight_attr=nn.initializer.Normal(0, 0.1)
        )
        self.transformer = None
        if transformer:
            self.register_buffer("positions", _positions())
            self.transformer = nn.TransformerEncoderLayer(
                self.width,
                4,
                2 * self.width,
                dropout=0.1,
                attn_dropout=0,
                act_dropout=0,
                normalize_before=True,
            )

    def upper(self, lower: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        if self.training:
            lower = lower * (paddle.rand(lower.shape) > _HIDDEN).astype(lower.dtype)
        vectors = 4 * self.vectors(lower)
        if self.transformer is None:
            return vectors
        return self.transformer(vectors + 0.2 * self.positions[: paddle.shape(lower)[1]], mask)
