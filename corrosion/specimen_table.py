"""The table of specimens: each one's mass loss, given or worked out, and its four photographs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from common.errors import InputError
from corrosion.grades import nominal_mass
from corrosion.photographs import FACES, face_of, photographs_in
from knowledge_base.tables import Row, read_table, write_table

HEADER = ("试件编号", "直径(mm)", "长度(mm)", "除锈后质量(g)", "原始质量(g)", "锈蚀率(%)")
_MILLIMETRES = {"mm": 1, "毫米": 1, "cm": 10, "厘米": 10, "m": 1000, "米": 1000}
_GRAMS = {"g": 1, "克": 1, "kg": 1000, "千克": 1000, "公斤": 1000}
_PER_CENT = {"%": 1, "百分数": 1, "percent": 1, "pct": 1, "小数": 100, "ratio": 100, "fraction": 100}
_MOST_LOSS, _MOST_PROBLEMS = 80, 10
_NUMBER = re.compile(r"[φϕ⌀ød]?\s*([+-]?(?:\d+(?:\.\d*|,(?:\d\d?|\d{4,}))?|\.\d+)(?:e[+-]?\d{1,3})?)\s*(\D*)")


@dataclass(frozen=True)
class _Measure:
    """The first name is the one in messages. The first unit is assumed where none is written."""

    names: tuple[str, ...]
    units: dict[str, int]
    least: float
    most: float
    symbols: tuple[str, ...] = ()


_MEASURES = {
    "diameter": _Measure(
        ("直径", "公称直径", "钢筋直径", "规格", "d"), _MILLIMETRES, 4, 60, ("d", "d0", "φ")
    ),
    "length": _Measure(("长度", "实测长度", "试件长度", "l"), _MILLIMETRES, 20, 2000, ("l", "l0")),
    "mass": _Measure(
        ("除锈后质量", "除锈后重量", "实测质量", "质量", "重量", "cleaned mass", "weight"),
        _GRAMS,
        1,
        50_000,
        ("m", "m1", "m2"),
    ),
    "original": _Measure(
        ("原始质量", "原始重量", "锈蚀前质量", "锈前质量", "初始质量", "理论质量", "original mass", "m0"),
        _GRAMS,
        1,
        50_000,
        ("m", "m0", "m1"),
    ),
    "loss": _Measure(
        ("锈蚀率", "质量损失率", "失重率", "mass loss", "η"), _PER_CENT, 0, _MOST_LOSS, ("η", "ρ")
    ),
}
_FACES = [f"S{face + 1}" for face in range(FACES)]
_COLUMNS = {
    "specimen": ["试件编号", "编号", "试件", "试件号", "试样编号", "id", "name", "specimen id"],
    # A heading may end in its symbol and its unit, as 长度L/mm does.
    **{
        field: [
            name + symbol + unit
            for symbol, unit, name in product(
                ("", *measure.symbols), ("", *measure.units), (*measure.names, field)
            )
        ]
        for field, measure in _MEASURES.items()
    },
    **{face: [f"{face}面", f"照片{face[1]}", f"面{face[1]}", f"face{face[1]}"] for face in _FACES},
}


@dataclass(frozen=True)
class Specimen:
    """`label` is a bar's mass loss, or the number of a plain photograph's class."""

    name: str
    label: float
    photographs: tuple[Path, ...]
    diameter: float | None = None


def write_template(path: Path) -> None:
    write_table(path, HEADER, [("A01", 12, 120, 98.5, "", ""), ("A02", 14, "", "", "", 5.76)])


def read_rows(table: Path) -> list[Row]:
    rows = read_table(table, _COLUMNS, ["specimen"])
    if not (rows and {"loss", "mass"} & rows[0].given):
        raise InputError(
            f"{table.name} 里没有试件，或缺少“除锈后质量”“锈蚀率”列。表头可以写成：{'、'.join(HEADER)}。"
        )
    return rows


def read_specimens(table: Path) -> list[Specimen]:
    """Names the faults of every row at once, since they are all mended in one sitting."""
    rows = read_rows(table)
    _refuse_ambiguous_losses(rows)
    album, specimens, problems = _Album(table.parent), {}, []
    for row in rows:
        name = row.values["specimen"]
        try:
            if not name or _key(name) in specimens:
                raise InputError(f"编号“{name}”是空的或与前面重复。每根试件占一行，编号各不相同。")
            specimens[_key(name)] = Specimen(name, _loss(row), album.faces(row), _measured(row, "diameter"))
        except InputError as error:
            problems.append(f"{row.place}：{error}")
    if problems:
        more = [f"另有 {len(problems) - _MOST_PROBLEMS} 行有问题。"] if problems[_MOST_PROBLEMS:] else []
        raise InputError("\n".join(problems[:_MOST_PROBLEMS] + more))
    return list(specimens.values())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _key(name: str) -> str:
    """Excel drops the zeros of 007."""
    return _plain(name).lstrip("0")


def _written(row: Row, field: str) -> tuple[float, str] | None:
    """A cell's number, with its own unit or else its heading's."""
    cell, measure = _plain(row.values[field]), _MEASURES[field]
    if not cell.strip("-—/"):
        return None
    found = _NUMBER.fullmatch(cell)
    if not found or found[2] not in ("", *measure.units):
        raise InputError(f"看不懂{measure.names[0]}“{row.values[field]}”。请写成 12.5 这样的数。")
    headed = re.search(rf"(?<![a-z])({'|'.join(measure.units)})[)\]】\s]*$", _plain(row.headings[field]))
    return float(found[1].replace(",", ".")), found[2] or (headed[1] if headed else "")


def _measured(row: Row, field: str) -> float | None:
    if not (written := _written(row, field)):
        return None
    measure = _MEASURES[field]
    value, usual = written[0] * measure.units.get(written[1], 1), next(iter(measure.units))
    if not measure.least <= value <= measure.most:
        raise InputError(
            f"{measure.names[0]}是 {value:g}{usual}，应在 {measure.least}～{measure.most}{usual} 之间。"
            "请核对数值，并在表头写明单位。"
        )
    return value


def _refuse_ambiguous_losses(rows: Sequence[Row]) -> None:
    bare = []
    for row in rows:
        with suppress(InputError):
            if (written := _written(row, "loss")) and not written[1]:
                bare.append((written[0], row.place))
    if bare and 0 < max(bare)[0] <= 1:
        value, place = max(bare)
        raise InputError(
            f"{place}：分不清锈蚀率 {value:g} 是 {value:g}% 还是 {value * 100:g}%。"
            "请把表头写成“锈蚀率(%)”或“锈蚀率(小数)”。"
        )


def _loss(row: Row) -> float:
    if (given := _measured(row, "loss")) is not None:
        return given
    diameter, length, mass, original = (_measured(row, name) for name in _MEASURES if name != "loss")
    whole = original or (nominal_mass(diameter, length) if diameter and length else None)
    if not (mass and whole):
        raise InputError("算不出锈蚀率。请填写直径、长度和除锈后质量，或直接填写锈蚀率；不是试件的行请删去。")
    compared = f"{'原始' if original else '理论'}质量 {whole:.2f}g"
    if mass > round(whole, 2):
        raise InputError(
            f"除锈后质量 {mass:g}g 大于{compared}。请核对直径、长度和单位；"
            "钢筋本身偏重的，请在“原始质量”列填写未锈蚀时的质量。"
        )
    if (loss := 100 * (1 - mass / whole)) > _MOST_LOSS:
        raise InputError(f"除锈后质量 {mass:g}g 远小于{compared}。请核对直径、长度和单位。")
    return max(loss, 0)


class _Album:
    """The photographs in and below the table's folder, by file name and by specimen and face."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: dict[object, list[Path]] = defaultdict(list)
        for path in photographs_in(folder):
            named = face_of(path)
            for key in (_plain(path.name), _plain(path.stem), named and (_key(named[0]), named[1])):
                self._found[key].append(path)

    def faces(self, row: Row) -> tuple[Path, ...]:
        name = row.values["specimen"]
        found = {face: self._candidates(name, face, row.values[face]) for face in _FACES}
        if missing := [face for face, paths in found.items() if not paths]:
            wanted = row.values[missing[0]] or f"{name}_{missing[0]}.jpg"
            raise InputError(
                f"试件 {name} 缺少 {'、'.join(missing)} 面的照片。"
                f"请把 {wanted} 和表格放在一起，或删去这一行。"
            )
        for face, paths in found.items():
            if paths[1:]:
                listed = "、".join(str(path.relative_to(self._folder)) for path in paths[:3])
                raise InputError(f"试件 {name} 的 {face} 面有不止一张照片：{listed}。请只留一张。")
        return tuple(paths[0] for paths in found.values())

    def _candidates(self, name: str, face: str, cell: str) -> list[Path]:
        if not cell:
            return self._found[_key(name), _FACES.index(face)]
        # Only what lies with the table is read, because a table may have been uploaded.
        written = _plain(cell).replace("\\", "/").removeprefix("./")
        alike = self._found[written.rpartition("/")[2]]
        return [path for path in alike if _plain(path.as_posix()).endswith(f"/{written}")] or alike
