"""The ready sets of entity types, and the sample that uses the first."""

import tomllib
from collections.abc import Collection
from enum import StrEnum, auto
from pathlib import Path

SAMPLE = Path(__file__).parent / "sample"
_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PRESETS: dict[str, tuple[str, ...]] = {name: tuple(preset["types"]) for name, preset in _DATA.items()}


class Role(StrEnum):
    """The part of a defect record that a type fills."""

    MEMBER = auto()
    LOCATION = auto()
    DEFECT = auto()
    FEATURE = auto()
    COUNT = auto()
    DISTRIBUTION = auto()
    CATEGORY = auto()
    VALUE = auto()
    OTHER = auto()


def roles_for(types: Collection[str]) -> dict[str, Role]:
    """The role of each type, by the first preset whose member and defect are among them. Else nothing."""
    for preset in _DATA.values():
        names = preset.get("roles", {})
        if names.get(Role.MEMBER) in types and names.get(Role.DEFECT) in types:
            return {type_: Role(role) for role, type_ in names.items()}
    return {}
