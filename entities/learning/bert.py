"""The text encoders on a pretrained BERT, of which only the upper layers are trained."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import BertWordPieceTokenizer, Tokenizer

from common.errors import InputError, ModelError
from entities.inputs import Vocabulary
from entities.learning.network import TextEncoder
from train.paddle_setup import paddle
from train.pretrained import load_transformer

nn = paddle.nn
_HIDDEN_TOKENS = 0.05
# The unknown, opening, closing and mask tokens, as BERT and as XLM-RoBERTa name them.
_SPECIAL = (("[UNK]", "[CLS]", "[SEP]", "[MASK]"), ("<unk>", "<s>", "</s>", "<mask>"))
# Chinese BERT lacks these marks, and would read them as it reads a rare character such as 铍.
_STAND_INS = {"-": "—―‒–", '"': "“”", "'": "‘’"}


def _token_numbers(folder: Path) -> dict[str, int]:
    if (folder / "tokenizer.json").is_file():
        return dict(Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab())
    if (folder / "vocab.txt").is_file():
        return dict(BertWordPieceTokenizer(str(folder / "vocab.txt")).get_vocab())
    raise ModelError(f"{folder} 里没有 tokenizer.json 或 vocab.txt。请重新下载这个模型。")


class BertEncoder(TextEncoder):
    pretrained = True

    def __init__(self, folder: Path, layers: int | None, frozen: int | None, trained: int = 4) -> None:
        """Unless `frozen` is given, the top `trained` layers are trained."""
        super().__init__()
        bert = load_transformer(folder)
        available = list(bert.encoder.layers)
        layers = len(available) if layers is None else layers
        frozen = max(layers - trained, 0) if frozen is None else frozen
        if not (1 <= layers <= len(available) and 0 <= frozen <= layers):
            raise InputError(
                f"这个模型有 {len(available)} 层。--layers 应在 1 到 {len(available)} 之间，"
                "--frozen 应在 0 到 --layers 之间。"
            )
        numbers = _token_numbers(folder)
        names = next((names for names in _SPECIAL if numbers.keys() >= set(names)), None)
        if names is None:
            raise ModelError(f"{folder} 的词表不是 BERT 的。请改用 bert 或 xlm-roberta 模型。")
        *marks, self.mask_token = (numbers[name] for name in names)
        characters = {
            mark: numbers[plain] for plain, alike in _STAND_INS.items() if plain in numbers for mark in alike
        }
        characters |= {token: number for token, number in numbers.items() if len(token) == 1}
        self.vocabulary = Vocabulary(characters, *marks)
        self.width, self.lstm_width = bert.config.hidden_size, 128
        # The mean of the frozen layers' output, once the corpus has been read.
        self.centre: paddle.Tensor | None = None
        self.embeddings = bert.embeddings
        self.frozen, self.trained = nn.LayerList(available[:frozen]), nn.LayerList(available[frozen:layers])
        for parameter in (*self.embeddings.parameters(), *self.frozen.parameters()):
            parameter.stop_gradient = True
        for part in (self.embeddings, self.frozen):
            for layer in part.sublayers():
                if isinstance(layer, nn.Dropout):
                    layer.p = 0
        for layer in available:
            # On a CPU, dropping attention weights costs as much as computing them.
            layer.self_attn.dropout = 0
            # Paddle takes longer over a dense layer's bias gradient than over its weights'.
            for part in layer.sublayers():
                if isinstance(part, nn.Linear):
                    part.bias.stop_gradient = True

    def lower(self, tokens: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        hidden = self.embeddings(tokens)
        for layer in self.frozen:
            hidden = layer(hidden, mask)
        return hidden

    def upper(self, lower: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        hidden = lower
        if self.training and self.centre is not None:
            # A few channels hold large constants that the layers above depend on.
            hidden = self.centre + _thinned(lower - self.centre, 0.1)
        for layer in self.trained:
            hidden = layer(hidden, mask)
        return hidden

    def tuned(self) -> list[nn.Layer]:
        return list(self.trained)[::-1]


class FrozenReader(TextEncoder):
    """Takes the frozen layers as they are. It is cheap to train, and errs unlike the tuned layers."""

    def __init__(self, bert: BertEncoder, sample: NDArray[np.float32]) -> None:
        """`sample` is some of the frozen layers' output, by which it is standardised."""
        super().__init__()
        self.register_buffer("centre", paddle.to_tensor(sample.mean(axis=0)))
        self.register_buffer("scale", paddle.to_tensor(0.5 / (sample.std(axis=0) + 0.01)))
        self.vocabulary, self.width, self.lstm_width = bert.vocabulary, bert.width, bert.lstm_width

    def upper(self, lower: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        standard = (lower - self.centre) * self.scale
        return _thinned(standard, 0.2) if self.training else standard


def _thinned(states: paddle.Tensor, share: float) -> paddle.Tensor:
    """Without a share of the channels and a few whole tokens. The frozen layers have no dropout."""
    rows, length, width = states.shape
    channels = (paddle.rand([rows, 1, width]) > share).astype("float32") / (1 - share)
    return states * channels * (paddle.rand([rows, length, 1]) > _HIDDEN_TOKENS).astype("float32")
