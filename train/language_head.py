"""The layer with which a pretrained BERT guesses masked tokens."""

from train.paddle_setup import paddle

nn = paddle.nn


class LanguageHead(nn.Layer):
    def __init__(self, tokens: int, width: int) -> None:
        super().__init__()
        self.dense, self.layer_norm = nn.Linear(width, width), nn.LayerNorm(width, 1e-12)
        self.bias = self.create_parameter([tokens], is_bias=True)

    def forward(self, states: paddle.Tensor, token_vectors: paddle.Tensor) -> paddle.Tensor:
        hidden = self.layer_norm(nn.functional.gelu(self.dense(states)))
        return paddle.matmul(hidden, token_vectors, transpose_y=True) + self.bias
