"""The DSSM's representation layer, a CNN that questions and knowledge share."""

from qa.encoder_input import WIDTHS
from train.export import Inputs
from train.paddle_setup import paddle
from train.recipes import Recipe

nn, F = paddle.nn, paddle.nn.functional
_CHANNELS = 96


class Dssm(nn.Layer):
    """Four convolutions, max pooling and a dense layer, beside a weighted sum of the token vectors.

    Max pooling alone loses the rare words that tell clauses apart, and the sum keeps them.
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.bag_share = recipe.bag_share
        self.token_width = recipe.token_width
        self.narrow = nn.Linear(recipe.token_width, _CHANNELS, bias_attr=False)
        self.convolutions = nn.LayerList([nn.Linear(width * _CHANNELS, recipe.filters) for width in WIDTHS])
        self.dense = nn.Linear(recipe.filters * len(WIDTHS), recipe.output_width)

    @property
    def inputs(self) -> Inputs:
        return {
            "table": ([None, self.token_width], "float32"),
            "bags": ([None, None], "float32"),
            "characters": ([None], "int64"),
            "words": ([None], "int64"),
            "windows": ([None, None, max(WIDTHS)], "int64"),
        }

    def forward(
        self,
        table: paddle.Tensor,
        bags: paddle.Tensor,
        characters: paddle.Tensor,
        words: paddle.Tensor,
        windows: paddle.Tensor,
    ) -> paddle.Tensor:
        """A vector of length 1 for each text. See `qa.encoder_input.collate` for the arguments."""
        narrow = self.narrow(table)
        sequence = self._look_up(characters, narrow) + self._look_up(words, narrow)
        found = self._convolve(sequence, windows)
        if self.training:
            # The backward pass of `max` is several times slower than this.
            best = paddle.to_tensor(found.numpy().argmax(axis=1)[:, None])
            pooled = paddle.take_along_axis(found, best, 1, broadcast=False).squeeze(1)
        else:
            pooled = found.max(axis=1)
        pooled += paddle.concat([convolution.bias for convolution in self.convolutions])
        convolved = F.normalize(self.dense(paddle.tanh(pooled)))
        bag = F.normalize(paddle.matmul(bags, table))
        return paddle.concat([bag * self.bag_share**0.5, convolved * (1 - self.bag_share) ** 0.5], axis=1)

    def _convolve(self, sequence: paddle.Tensor, windows: paddle.Tensor) -> paddle.Tensor:
        """All four convolutions as one matrix product, which on a CPU is three times as fast as Conv1D."""
        widest = max(WIDTHS) * _CHANNELS
        kernels = [
            F.pad(layer.weight, [0, widest - layer.weight.shape[0], 0, 0]) for layer in self.convolutions
        ]
        found = paddle.matmul(
            self._look_up(windows.flatten(), sequence).reshape([-1, widest]), paddle.concat(kernels, 1)
        )
        return found.reshape([paddle.shape(windows)[0], -1, self.dense.weight.shape[0]])

    def _look_up(self, tokens: paddle.Tensor, vectors: paddle.Tensor) -> paddle.Tensor:
        # `embedding` has the quicker backward pass, but cannot be exported for a table of unknown size.
        return F.embedding(tokens, vectors) if self.training else paddle.gather(vectors, tokens)
