"""How a grader is trained."""

from dataclasses import dataclass, replace

from common.errors import InputError

FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    """`copies` is how many flipped, noisy copies each picture gets, up to three."""

    name: str
    whole_network: bool
    epochs: int
    batch: int
    rate: float
    copies: int


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("default", whole_network=False, epochs=30, batch=32, rate=2e-4, copies=1),
        Recipe("paper", whole_network=True, epochs=100, batch=32, rate=1e-4, copies=3),
    )
}


def choose_recipe(name: str, epochs: int | None = None, batch: int | None = None) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"没有“{name}”这种训练方案。可选：{'、'.join(RECIPES)}。")
    recipe = RECIPES[name]
    return replace(recipe, epochs=epochs or recipe.epochs, batch=batch or recipe.batch)
