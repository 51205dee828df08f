"""What an import, an edit or an undo did to each point."""

from dataclasses import dataclass, field
from enum import StrEnum

from knowledge_base.differences import describe, shortened
from knowledge_base.point import Point


class Action(StrEnum):
    ADDED = "新增"
    UPDATED = "修改"
    RENUMBERED = "改号"
    UNCHANGED = "未变"
    WITHDRAWN = "废止"
    REFUSED = "拒收"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`point` is the new state, or the last one if it was withdrawn. `before` is the state it replaced."""

    action: Action
    point: Point
    before: Point | None = None
    place: str = ""
    reason: str = ""

    def line(self) -> str:
        if self.action is Action.REFUSED:
            return f"{self.action} {self.place}：{self.reason}"
        changed = self.before and self.action is not Action.UNCHANGED
        detail = describe(self.before, self.point) if self.before and changed else shortened(self.point.text)
        return f"{self.action} {self.point.source} [{self.point.id}]：{detail}"


@dataclass(slots=True)
class ImportReport:
    """One outcome for every row or clause read, then one for every point withdrawn."""

    outcomes: list[Outcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Documents of which a file looks like a new edition, though it was not declared as one.
    possible_editions: list[str] = field(default_factory=list)
    # The number to undo. None after a dry run, or if nothing changed.
    change: int | None = None

    def of(self, action: Action) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.action is action]

    def count(self, action: Action) -> int:
        return len(self.of(action))

    def summary(self) -> str:
        rare = (Action.RENUMBERED, Action.WITHDRAWN)
        return "，".join(f"{a} {self.count(a)} 条" for a in Action if a not in rare or self.count(a))

    def lines(self, every_addition: bool = False) -> list[str]:
        """The report as text. Additions are listed if asked for, or if they are few."""
        quiet = (
            [Action.UNCHANGED]
            if every_addition or self.count(Action.ADDED) <= 20
            else [Action.UNCHANGED, Action.ADDED]
        )
        listed = [outcome.line() for outcome in self.outcomes if outcome.action not in quiet]
        return [*listed, *(f"注意：{note}" for note in self.notes), f"{self.summary()}。"]


def outcome_of(before: Point | None, after: Point, place: str = "") -> Outcome:
    if before is None or before == after:
        return Outcome(Action.UNCHANGED if before else Action.ADDED, after, before, place)
    moved = before.clause != after.clause and before.text == after.text
    return Outcome(Action.RENUMBERED if moved else Action.UPDATED, after, before, place)
