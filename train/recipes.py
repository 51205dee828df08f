"""The ways in which the encoder can be trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch: int = 128
    learning_rate: float = 0.003
    # Pairs made from each point, and the bounds on their total.
    pairs_a_point: int = 16
    fewest_pairs: int = 256
    most_pairs: int = 40_000
    # The share of the pairs kept for validation, and again for testing.
    held_out: float = 0.04
    # A hard negative is the point most like the question; otherwise negatives are drawn at random.
    hard_negatives: bool = True
    uses_teacher: bool = True
    # The bag of token vectors makes up this share of a cosine, and the convolutions the rest.
    bag_share: float = 0.75
    token_width: int = 384
    filters: int = 64
    output_width: int = 128
    # Cosines are multiplied by this before the softmax.
    sharpness: float = 30
    distillation: float = 4
    # Token vectors learn at this fraction of the rate, or they forget what the teacher gave them.
    token_rate: float = 0.15


RECIPES = {
    "default": Recipe(epochs=3),
    "paper": Recipe(
        epochs=10,
        learning_rate=0.001,
        held_out=0.1,
        hard_negatives=False,
        uses_teacher=False,
        bag_share=0,
        token_width=128,
        sharpness=10,
        token_rate=1,
    ),
}
