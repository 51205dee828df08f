"""What five-fold cross-validation found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from knowledge_base.tables import write_table


@dataclass(frozen=True)
class Part:
    """The figures for some of the data. Rows of `confusion` are the truth. `curve` is accuracy by epoch."""

    name: str
    confusion: list[list[int]]
    curve: list[float]
    # The mean absolute error of the mass loss, for bars.
    error: float | None

    @property
    def count(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def accuracy(self) -> float:
        return self._share(0, 0)

    @property
    def too_high(self) -> float:
        return self._share(1, len(self.confusion))

    @property
    def too_low(self) -> float:
        return self._share(-len(self.confusion), -1)

    @property
    def within_one(self) -> float:
        return self._share(-1, 1)

    def _share(self, least: int, most: int) -> float:
        rows = enumerate(self.confusion)
        return (
            sum(sum(row[max(true + least, 0) : max(true + most + 1, 0)]) for true, row in rows) / self.count
        )


@dataclass(frozen=True)
class Report:
    """The first part is everything. `coverage` is that of intervals fitted on the other folds."""

    bars: bool
    synthetic: bool
    recipe: str
    classes: list[str]
    parts: list[Part]
    losses: list[float]
    coverage: float | None
    declined: float
    thin_grades: list[int]
    notes: list[str]

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Report":
        return replace(cls(**fields), parts=[Part(**part) for part in fields["parts"]])

    @property
    def title(self) -> str:
        return "五折交叉验证（合成数据）" if self.synthetic else "五折交叉验证"

    @property
    def warning(self) -> str:
        return "这个模型是用合成钢筋训练的，只供试用流程，不能用于真实钢筋。" if self.synthetic else ""

    def table(self) -> list[Sequence[str]]:
        """A header, and a row for each part. Plain classes have no order, so only an accuracy."""
        rows: list[Sequence[str]] = [
            ("范围", "数量", "准确率", "偏高", "偏低", "相差不超过一级", "平均误差(百分点)")
        ]
        for part in self.parts:
            shares = (
                f"{share:.1%}" for share in (part.accuracy, part.too_high, part.too_low, part.within_one)
            )
            rows.append((part.name, str(part.count), *shares, f"{part.error or 0:.1f}"))
        return rows if self.bars else [row[:3] for row in rows]

    def remarks(self) -> list[str]:
        covered = (
            [] if self.coverage is None else [f"90% 区间包含了 {self.coverage:.1%} 的试件的实测锈蚀率。"]
        )
        return [*covered, f"留出的照片有 {self.declined:.1%} 会被拒绝评级。"]

    def write(self, folder: Path) -> None:
        """Writes confusion.csv and curves.csv."""
        mark = "（合成）" if self.synthetic else ""
        counts = (
            (part.name + mark, true, *row)
            for part in self.parts
            for true, row in zip(self.classes, part.confusion, strict=True)
        )
        write_table(folder / "confusion.csv", ("范围", "实际＼预测", *self.classes), counts)
        curved = [part for part in self.parts if part.curve]
        epochs = enumerate(zip(self.losses, *(part.curve for part in curved), strict=True), 1)
        write_table(
            folder / "curves.csv",
            ("轮次", "训练损失", *(f"准确率：{part.name}{mark}" for part in curved)),
            ((epoch, *(round(figure, 5) for figure in figures)) for epoch, figures in epochs),
        )
