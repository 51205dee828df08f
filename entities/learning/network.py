"""The one tagging network: a text encoder and the keyword graph, then a BiLSTM and the CRF's scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from entities.crf import Crf, tag_count
from entities.inputs import Vocabulary
from entities.keywords import table_rows
from entities.recipe import Recipe
from train.paddle_setup import paddle

nn, F = paddle.nn, paddle.nn.functional
BRANCH_WIDTH = 128


class TextEncoder(nn.Layer):
    """`lower` is never trained, so training computes it once. `mask` is added to the attention scores."""

    vocabulary: Vocabulary
    width: int
    lstm_width: int
    # If not, `lower` gives the tokens themselves.
    pretrained = False

    def lower(self, tokens: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        return tokens

    def upper(self, lower: paddle.Tensor, mask: paddle.Tensor | None) -> paddle.Tensor:
        raise NotImplementedError

    def tuned(self) -> list[nn.Layer]:
        """The parts that are trained, from the top down."""
        return [self]


def attention_mask(lengths: Sequence[int]) -> paddle.Tensor:
    padding = np.arange(max(lengths)) >= np.array(lengths)[:, None]
    return paddle.to_tensor(padding[:, None, None] * np.float32(-1e4))


class _GraphBranch(nn.Layer):
    """One graph convolution: each neighbour sends a message that depends on the character it reaches."""

    def __init__(self, types: Sequence[str], width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(table_rows(types), BRANCH_WIDTH, weight_attr=nn.initializer.Normal(0, 0.1))
        self.receiver = nn.Linear(width, BRANCH_WIDTH, weight_attr=nn.initializer.Normal(0, 0.005))

    def forward(self, characters: paddle.Tensor, neighbours: paddle.Tensor) -> paddle.Tensor:
        senders = self.table(neighbours.astype("int64")).sum(axis=3)
        return F.relu(senders + self.receiver(characters).unsqueeze(2)).sum(axis=2)


class Network(nn.Layer):
    def __init__(self, encoder: TextEncoder, types: Sequence[str], recipe: Recipe) -> None:
        super().__init__()
        self.types, self.encoder = types, encoder
        self.graph = _GraphBranch(types, encoder.width) if recipe.keyword_graph else None
        width = encoder.width + BRANCH_WIDTH * recipe.keyword_graph
        self.lstm = nn.LSTM(width, encoder.lstm_width, direction="bidirect") if recipe.lstm else None
        self.dropout = nn.Dropout(0.1)
        count = tag_count(types)
        zero = nn.initializer.Constant(0)
        self.scores = nn.Linear(width + 2 * encoder.lstm_width * recipe.lstm, count, weight_attr=zero)
        self.transitions = (
            self.create_parameter([count, count], default_initializer=zero) if recipe.crf else None
        )

    def forward(
        self, lower: paddle.Tensor, neighbours: paddle.Tensor | None, lengths: Sequence[int] | None
    ) -> paddle.Tensor:
        """Each token's score for each tag. Without `lengths` there is no padding."""
        features = self.encoder.upper(lower, attention_mask(lengths) if lengths else None)
        if self.graph is not None:
            features = paddle.concat([features, self.graph(features, neighbours)], axis=-1)
        features = self.dropout(features)
        if self.lstm is not None:
            states, _ = self.lstm(
                features, sequence_length=paddle.to_tensor(lengths, "int32") if lengths else None
            )
            # The way round the BiLSTM lets a small corpus learn in few steps.
            features = paddle.concat([features, states], axis=-1)
        return self.scores(features)

    def learnt_transitions(self) -> NDArray[np.float32] | None:
        return None if self.transitions is None else self.transitions.numpy()

    def crf(self) -> Crf:
        return Crf(self.types, self.learnt_transitions())
