"""The work that needs Paddle, as `train.job` runs it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from common.model_files import fetch_checkpoint, prepared_folder
from common.progress import Progress
from corrosion.backbone import Backbone
from corrosion.dataset import read_dataset
from corrosion.recipe import Recipe
from knowledge_base.files import replacing
from train.job import OnEpoch

_DOWNLOADING = "下载 ResNet"


def train(
    data: str,
    folder: str,
    backbone: str,
    recipe: dict[str, Any],
    seed: int,
    progress: Progress,
    on_epoch: OnEpoch,
) -> dict[str, Any]:
    # Before Paddle is loaded, so that a fault in the data is told at once.
    dataset, chosen = read_dataset(Path(data), seed, progress), Recipe(**recipe)

    from corrosion.cross_validation import cross_validate
    from corrosion.learners import LastLayer, WholeNetwork
    from train.paddle_setup import paddle

    paddle.seed(seed)
    np.random.seed(seed)
    learner: LastLayer | WholeNetwork
    if chosen.whole_network:
        learner = WholeNetwork(dataset, chosen, fetch_checkpoint(backbone, _DOWNLOADING, progress))
    else:
        fetch(backbone, progress, on_epoch)
        learner = LastLayer(dataset, chosen, Backbone(prepared_backbone(backbone).read_bytes()), progress)
    model = cross_validate(dataset, chosen, learner, progress)
    model.save(Path(folder))
    return asdict(model.report)


def prepared_backbone(name: str) -> Path:
    return prepared_folder(name) / "resnet-8bit.onnx"


def fetch(backbone: str, progress: Progress, on_epoch: OnEpoch) -> None:
    """Downloads the ResNet and converts it, unless that was done before."""
    if (target := prepared_backbone(backbone)).exists():
        return
    from corrosion.export import quantised
    from train.pretrained import load_resnet

    checkpoint = fetch_checkpoint(backbone, _DOWNLOADING, progress)
    progress("转换 ResNet", 0, 1)
    model = quantised(load_resnet(checkpoint))
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as partial:
        partial.write_bytes(model)
    progress("转换 ResNet", 1, 1)
