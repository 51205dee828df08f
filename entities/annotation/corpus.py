"""A corpus and its entity types."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from common.errors import InputError
from entities.spans import Span

MOST_TYPES, NAME_CHARACTERS = 50, 40
METHODS = {"auto": "自动", "bert": "BERT", "graph": "关键词图"}
_COLOURS = ("#2563eb", "#dc2626", "#16a34a", "#d97706", "#9333ea", "#0891b2", "#db2777", "#57534e", "#84cc16")


class EntityType(NamedTuple):
    name: str
    colour: str
    removed: bool = False


class Label(NamedTuple):
    """A span whose type is a code, so that renaming a type rewrites no sentence."""

    start: int
    end: int
    code: int


@dataclass(frozen=True)
class Corpus:
    """A type's code is its place in `all_types`. `model` is the key of the training in use, or empty."""

    id: int
    name: str
    method: str = "auto"
    model: str = ""
    all_types: tuple[EntityType, ...] = ()

    @property
    def types(self) -> dict[int, EntityType]:
        return {code: each for code, each in enumerate(self.all_types) if not each.removed}

    @property
    def codes(self) -> dict[str, int]:
        return {each.name: code for code, each in self.types.items()}

    def current(self, labels: Iterable[Label]) -> tuple[Label, ...]:
        """Without those of removed types."""
        return tuple(label for label in labels if not self.all_types[label.code].removed)

    def spans(self, labels: Iterable[Label]) -> tuple[Span, ...]:
        return tuple(Span(start, end, self.all_types[code].name) for start, end, code in self.current(labels))

    def with_types(self, names: Iterable[str]) -> "Corpus":
        """Adds those that are missing."""
        types, known = list(self.all_types), self.codes
        new = [name for name in dict.fromkeys(names) if name not in known]
        if len(known) + len(new) > MOST_TYPES:
            raise InputError(
                f"一个语料库最多 {MOST_TYPES} 种类型，现有 {len(known)} 种，还要添加 {len(new)} 种。"
                "请合并或删去一些类型。"
            )
        for name in new:
            types.append(EntityType(checked_name(name, "类型"), _COLOURS[len(types) % len(_COLOURS)]))
        return replace(self, all_types=tuple(types))

    def with_type(self, code: int, changed: EntityType) -> "Corpus":
        self.type(code)
        if self.codes.get(checked_name(changed.name, "类型"), code) != code:
            raise InputError(f"已经有“{changed.name}”这种类型。请换一个名称。")
        if not re.fullmatch("#[0-9a-fA-F]{6}", changed.colour):
            raise InputError(f"“{changed.colour}”不是颜色。请写成 #2563eb 这样。")
        return replace(self, all_types=(*self.all_types[:code], changed, *self.all_types[code + 1 :]))

    def type(self, code: int) -> EntityType:
        if code not in self.types:
            raise InputError("这种类型已被删除。请刷新页面，改用别的类型。")
        return self.types[code]


def checked_name(name: str, what: str) -> str:
    if not (0 < len(name) <= NAME_CHARACTERS and name.isprintable() and name == name.strip()):
        raise InputError(f"{what}的名称应是 1 到 {NAME_CHARACTERS} 个字，写在一行，而“{name[:50]}”不是。")
    return name


def labels_of(spans: Iterable[Span], codes: dict[str, int]) -> tuple[Label, ...]:
    return tuple(Label(start, end, codes[name]) for start, end, name in spans)
