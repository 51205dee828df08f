"""What a photograph gets, as a line of text, as JSON and as a row of the CSV report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from corrosion.grades import band_of, grade_of
from knowledge_base.tables import write_table


@dataclass(frozen=True)
class Result:
    """The faces of one specimen share a grade. `loss` and its 90% `interval` are in per cent, for bars."""

    image: str
    grade: str | None = None
    probability: float | None = None
    status: Literal["graded", "declined", "unreadable"] = "graded"
    reason: str | None = None
    synthetic: bool = False
    specimen: str | None = None
    faces: int | None = None
    loss: float | None = None
    interval: tuple[float, float] | None = None
    note: str | None = None
    heat_map: str | None = None

    def to_json(self) -> dict[str, Any]:
        always = ("grade", "probability")
        return {name: value for name, value in asdict(self).items() if value is not None or name in always}

    @property
    def verdict(self) -> str:
        if self.grade is None:
            return "无法读取" if self.status == "unreadable" else "不予评级"
        return self.grade if self.loss is None else f"{self.grade} 级（{band_of(grade_of(self.loss))}）"

    @property
    def detail(self) -> str:
        if self.probability is None:
            return self.reason or ""
        chance = f"{min(self.probability, 0.99):.0%}"
        if self.interval is None:
            return f"把握 {chance}。"
        low, high = self.interval
        return (
            f"估计锈蚀率 {self.loss}%，90% 区间 {low}%–{high}%。"
            f"根据 {self.faces} 个面；恰为这一级的把握 {chance}。"
        )

    def __str__(self) -> str:
        return f"{self.image}\t{'【合成】' * self.synthetic}{self.verdict}\t{self.detail}{self.note or ''}"


def write_results(path: Path, results: Sequence[Result]) -> None:
    """Columns that no photograph has a value for are left out."""
    rows = [
        {
            "照片": result.image,
            "试件": result.specimen,
            "结果": result.verdict,
            "把握": result.probability,
            "锈蚀率(%)": result.loss,
            "90%区间下限(%)": result.interval and result.interval[0],
            "90%区间上限(%)": result.interval and result.interval[1],
            "面数": result.faces,
            "说明": result.reason or result.note,
            "来源": "合成" if result.synthetic else None,
        }
        for result in results
    ]
    header = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    write_table(path, header, ([row[name] for name in header] for row in rows))
