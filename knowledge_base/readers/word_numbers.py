"""Word's styles and lists. The numbers that Word shows are not in the text, and must be counted again."""

import re
from collections.abc import Iterator
from typing import Any

from cn2an import an2cn

Element = Any
_CHINESE = {
    "chineseCounting",
    "chineseCountingThousand",
    "japaneseCounting",
    "taiwaneseCountingThousand",
    "taiwaneseCounting",
}
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperRoman": "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ",
    "lowerRoman": "ⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹⅺⅻ",
}
_LONGEST_STYLE_CHAIN = 20


def attribute(element: Element, name: str) -> str | None:
    """An attribute in the element's own namespace, which differs between Word's usual and strict formats."""
    return None if element is None else element.get(f"{element.tag.partition('}')[0]}}}{name}")


def child(element: Element, path: str) -> Element:
    return None if element is None else element.find("/".join(f"{{*}}{step}" for step in path.split("/")))


def setting(element: Element, path: str) -> str | None:
    return attribute(child(element, path), "val")


def is_on(element: Element, path: str) -> bool:
    return child(element, path) is not None and setting(element, path) not in ("0", "false", "off")


def indexed(root: Element, tag: str, key: str) -> dict[str | None, Element]:
    return (
        {}
        if root is None
        else {attribute(element, key): element for element in root.iterchildren(f"{{*}}{tag}")}
    )


class Styles:
    def __init__(self, root: Element) -> None:
        self.by_id = indexed(root, "style", "styleId")

    def chain(self, paragraph: Element) -> Iterator[Element]:
        """The paragraph's style, then those that it is based on."""
        style = self.by_id.get(setting(paragraph, "pPr/pStyle"))
        for _ in range(_LONGEST_STYLE_CHAIN):
            if style is None:
                return
            yield style
            style = self.by_id.get(setting(style, "basedOn"))

    def name(self, paragraph: Element) -> str:
        return (setting(next(self.chain(paragraph), None), "name") or "").casefold()

    def inherited(self, paragraph: Element, path: str) -> str | None:
        values = (setting(source, f"pPr/{path}") for source in (paragraph, *self.chain(paragraph)))
        return next((value for value in values if value is not None), None)

    def heading_level(self, paragraph: Element) -> int:
        if named := re.fullmatch(r"(?:heading|标题) ?(\d)", self.name(paragraph)):
            return int(named[1])
        # Outline levels count from 0, and 9 is body text.
        return (int(self.inherited(paragraph, "outlineLvl") or 9) + 1) % 10


class Numbering:
    """Give it every paragraph, in order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = indexed(root, "num", "numId")
        self._definitions = indexed(root, "abstractNum", "abstractNumId")
        # Lists that share a definition share its counters, unless one restarts them.
        self._counters: dict[str | None, dict[int, int]] = {}
        self._started: set[tuple[str | None, int]] = set()
        self._known_levels: dict[str | None, dict[int, Element]] = {}

    def label(self, paragraph: Element) -> str:
        list_id = self._styles.inherited(paragraph, "numPr/numId")
        levels = self._levels(list_id)
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return ""
        counters = self._count(list_id, depth, levels)
        if setting(levels[depth], "numFmt") == "bullet":
            return "·"

        def number(found: re.Match[str]) -> str:
            shown = int(found[1]) - 1
            form = "decimal" if is_on(levels[depth], "isLgl") else setting(levels.get(shown), "numFmt")
            return _formatted(counters.get(shown, _start(levels.get(shown))), form or "decimal")

        return re.sub(r"%(\d)", number, setting(levels[depth], "lvlText") or "")

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        if (given := self._styles.inherited(paragraph, "numPr/ilvl")) is not None:
            return int(given)
        style = setting(paragraph, "pPr/pStyle")
        return next(
            (depth for depth, level in levels.items() if style and setting(level, "pStyle") == style), 0
        )

    def _definition_id(self, list_id: str | None) -> str | None:
        definition_id = setting(self._lists.get(list_id), "abstractNumId")
        if linked := setting(self._definitions.get(definition_id), "numStyleLink"):
            return setting(
                self._lists.get(setting(self._styles.by_id.get(linked), "pPr/numPr/numId")), "abstractNumId"
            )
        return definition_id

    def _levels(self, list_id: str | None) -> dict[int, Element]:
        if list_id not in self._known_levels:
            levels = indexed(self._definitions.get(self._definition_id(list_id)), "lvl", "ilvl")
            for override in indexed(self._lists.get(list_id), "lvlOverride", "ilvl").values():
                levels |= indexed(override, "lvl", "ilvl")
            self._known_levels[list_id] = {int(depth or 0): level for depth, level in levels.items()}
        return self._known_levels[list_id]

    def _count(self, list_id: str | None, depth: int, levels: dict[int, Element]) -> dict[int, int]:
        counters = self._counters.setdefault(self._definition_id(list_id), {})
        restart = setting(
            indexed(self._lists[list_id], "lvlOverride", "ilvl").get(str(depth)), "startOverride"
        )
        if restart is not None and (list_id, depth) not in self._started:
            counters[depth] = int(restart)
        else:
            counters[depth] = counters[depth] + 1 if depth in counters else _start(levels[depth])
        self._started.add((list_id, depth))
        for other, level in levels.items():
            if other < depth:
                counters.setdefault(other, _start(level))
            # Articles that run on through the chapters have lvlRestart 0.
            elif other > depth and depth < int(setting(level, "lvlRestart") or other):
                counters.pop(other, None)
        return counters


def _start(level: Element) -> int:
    return int(setting(level, "start") or 0)


def _formatted(number: int, form: str) -> str:
    if form in _CHINESE:
        return an2cn(number)
    if form == "ideographDigital":
        return "".join("〇一二三四五六七八九"[int(digit)] for digit in str(number))
    if 0 < number <= len(_SERIES.get(form, "")):
        return _SERIES[form][number - 1]
    return "" if form == "none" else f"{number:02}" if form == "decimalZero" else str(number)
