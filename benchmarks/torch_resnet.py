"""The peer of `benchmarks.corrosion`: ResNet-50 in PyTorch, with a logistic last layer on the same stages.

Run by a Python with torch, transformers, scikit-learn and pillow. Reads a JSON task, and prints JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import ResNetModel, logging

MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def load(paths: list[str], size: tuple[int, int]) -> torch.Tensor:
    """In the channels-last layout, which is the faster."""
    pixels = np.stack(
        [Image.open(path).convert("RGB").resize(size, Image.Resampling.BILINEAR) for path in paths]
    )
    return torch.from_numpy((pixels / np.float32(255) - MEAN) / DEVIATION).permute(0, 3, 1, 2)


def features(network: ResNetModel, pixels: torch.Tensor, batch: int) -> tuple[np.ndarray, float]:
    """Also the images a second, without reading them."""
    start, rows = time.perf_counter(), []
    for part in pixels.split(batch):
        stages = network(part, output_hidden_states=True).hidden_states[1:]
        rows.append(torch.cat([stage.mean((2, 3)) for stage in stages], 1))
    return torch.cat(rows).numpy(), len(pixels) / (time.perf_counter() - start)


@torch.inference_mode()
def main() -> None:
    logging.set_verbosity_error()
    task = json.load(sys.stdin)
    network = ResNetModel.from_pretrained(task["model"]).eval().to(memory_format=torch.channels_last)
    taught, asked = (load(task[part], (224, 224)) for part in ("taught", "asked"))
    features(network, taught[:8], 8)
    batch = max((1, 8, 32), key=lambda size: features(network, taught[:32], size)[1])
    last_layer = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=200))
    last_layer.fit(features(network, taught, batch)[0], [Path(path).parent.name for path in task["taught"]])
    found, rate = features(network, asked, batch)
    large = load(task["asked"][:12], (955, 450))
    features(network, large[:1], 1)
    rates = {"rate": rate, "large_rate": features(network, large, 1)[1]}
    print(json.dumps(rates | {"batch": batch, "grades": last_layer.predict(found).tolist()}))


if __name__ == "__main__":
    main()
