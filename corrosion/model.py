"""A trained grader, and its one file."""

from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path

import numpy as np

from corrosion.calibration import Intervals
from corrosion.head import Head
from corrosion.pictures import Framing
from corrosion.report import Report
from corrosion.screening import Neighbours, Screen
from train.model_file import ModelFile

MODEL_FILE = ModelFile("corrosion", 1)


@dataclass(frozen=True)
class Model:
    """Bars have `intervals`, and plain classes a `temperature`."""

    framing: Framing
    backbone: bytes
    head: Head
    neighbours: Neighbours
    screen: Screen
    intervals: Intervals | None
    temperature: float
    report: Report

    def save(self, folder: Path) -> None:
        manifest = asdict(self)
        backbone, arrays = manifest.pop("backbone"), BytesIO()
        np.savez(arrays, **manifest.pop("head"), **manifest.pop("neighbours"))
        MODEL_FILE.save(folder, manifest, {"backbone.onnx": backbone, "arrays.npz": arrays.getvalue()})

    @classmethod
    def load(cls, folder: Path) -> "Model":
        manifest, parts = MODEL_FILE.load(folder)
        arrays = np.load(BytesIO(parts["arrays.npz"]))
        return cls(
            Framing(**manifest["framing"]),
            parts["backbone.onnx"],
            Head(arrays["weights"], arrays["bias"], arrays["levels"]),
            Neighbours(arrays["features"]),
            Screen(**manifest["screen"]),
            manifest["intervals"] and Intervals(**manifest["intervals"]),
            manifest["temperature"],
            Report.from_json(manifest["report"]),
        )
