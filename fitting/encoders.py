"""The encoder that a user's import would train for each material, kept between runs."""

from pathlib import Path

from common.progress import silent
from common.settings import Settings
from fitting.material import Material
from qa.encoder import Encoder
from qa.glossary import Glossary
from train.encoder_training import train_encoder
from train.recipes import RECIPES
from train.teacher import open_teacher
from train.training_set import TrainingSet


def encoder_for(material: Material, variant: str, work: Path) -> Encoder | None:
    """It never sees the material's questions, so the ranker learns how far to trust it on new ones."""
    if variant == "lexical":
        return None
    path = work / f"{material.name}-{variant}.encoder"
    if not path.exists():
        teacher = open_teacher(Settings().teacher, download=True) if variant == "taught" else None
        glossary, recipe = Glossary(), RECIPES["default"]
        data = TrainingSet(material.points, [], glossary, recipe, 0, silent)
        path.write_bytes(train_encoder(data, glossary, recipe, teacher, 0)[0].to_bytes())
    return Encoder.from_bytes(path.read_bytes())
