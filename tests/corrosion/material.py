"""A real ResNet a few channels wide, and photographs for it."""

import json

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

STEM, WIDTHS, DEPTHS = 8, [16, 32, 48, 64], [1, 2, 1, 1]
KINDS = ("划痕", "麻面", "斑块 &amp; {{7}}")


def write_resnet(folder, without="", **config):
    random, weights = np.random.default_rng(0), {}

    def convolution(name, inputs, outputs, size):
        spread = (2 / (inputs * size**2)) ** 0.5
        weights[f"{name}.convolution.weight"] = random.normal(0, spread, (outputs, inputs, size, size))
        for part, usual in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            weights[f"{name}.normalization.{part}"] = random.normal(usual, 0.05, outputs)

    convolution("embedder.embedder", 3, STEM, 7)
    inputs = STEM
    for stage, (width, depth) in enumerate(zip(WIDTHS, DEPTHS, strict=True)):
        for block in range(depth):
            name, narrow = f"encoder.stages.{stage}.layers.{block}", width // 4
            for layer, sizes in enumerate([(inputs, narrow, 1), (narrow, narrow, 3), (narrow, width, 1)]):
                convolution(f"{name}.layer.{layer}", *sizes)
            if not block:
                convolution(f"{name}.shortcut", inputs, width, 1)
            inputs = width
    folder.mkdir(exist_ok=True)
    kept = {f"resnet.{name}": value.astype(np.float32) for name, value in weights.items() if name != without}
    save_file(kept, folder / "model.safetensors")
    sizes = {"embedding_size": STEM, "hidden_sizes": WIDTHS, "depths": DEPTHS}
    (folder / "config.json").write_text(
        json.dumps(sizes | {"model_type": "resnet", "layer_type": "bottleneck"} | config)
    )
    return folder


def surface(kind, seed):
    """Streaks, fine grain or blotches, by the kind's place in KINDS."""
    random = np.random.default_rng([kind, seed])
    coarse = random.normal(0, 30, [(8, 80), (100, 100), (14, 14)][kind]).astype(np.float32)
    grey = np.asarray(Image.fromarray(coarse).resize((224, 224), Image.Resampling.BICUBIC))
    grey = grey + random.normal(random.uniform(110, 140), 6, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def write_classes(folder, count):
    for kind, name in enumerate(KINDS):
        (folder / name).mkdir(parents=True)
        for seed in range(count):
            surface(kind, seed).save(folder / name / f"{seed}.PNG")
    return folder
