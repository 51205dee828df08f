"""What to train. Every part of the papers' models can be switched off."""

from dataclasses import dataclass
from typing import Literal

from common.settings import Settings

Method = Literal["bert", "graph"]


@dataclass(frozen=True)
class Recipe:
    """`layers` of BERT are kept, and the lowest `frozen` of them are not trained. None is the default."""

    method: Method = "bert"
    backbone: str = Settings.entity_backbone
    domain_transfer: bool = True
    task_transfer: bool = True
    committee: bool = True
    lstm: bool = True
    crf: bool = True
    transformer: bool = True
    keyword_graph: bool = True
    layers: int | None = None
    frozen: int | None = None
    epochs: int | None = None
    seed: int = 0
