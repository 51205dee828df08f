"""A bottleneck ResNet whose depths and widths come from its checkpoint, without the classifier."""

from collections.abc import Sequence

from train.paddle_setup import paddle

nn = paddle.nn


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Layer:
    return nn.Sequential(
        ("convolution", nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False)),
        ("normalization", nn.BatchNorm2D(outputs)),
    )


class _Bottleneck(nn.Layer):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.layer = nn.LayerList(
            [
                _convolution(inputs, narrow, 1),
                _convolution(narrow, narrow, 3, stride),
                _convolution(narrow, outputs, 1),
            ]
        )
        same_shape = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same_shape else _convolution(inputs, outputs, 1, stride)

    def forward(self, maps: paddle.Tensor) -> paddle.Tensor:
        relu = nn.functional.relu
        return relu(self.layer[2](relu(self.layer[1](relu(self.layer[0](maps))))) + self.shortcut(maps))


class ResNet(nn.Layer):
    def __init__(self, stem: int, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        self.widths = list(widths)
        self.stem = _convolution(3, stem, 7, 2)
        self.stages = nn.LayerList()
        for inputs, width, depth in zip([stem, *widths], widths, depths, strict=False):
            first = _Bottleneck(inputs, width, 2 if len(self.stages) else 1)
            self.stages.append(
                nn.Sequential(first, *(_Bottleneck(width, width, 1) for _ in range(depth - 1)))
            )

    def forward(self, pixels: paddle.Tensor) -> list[paddle.Tensor]:
        """Every stage's maps, for normalised pixels with the channels first."""
        maps = nn.functional.max_pool2d(nn.functional.relu(self.stem(pixels)), 3, 2, 1)
        outputs = []
        for stage in self.stages:
            maps = stage(maps)
            outputs.append(maps)
        return outputs
