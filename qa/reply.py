"""What a question gets back."""

from dataclasses import dataclass
from typing import Any, Literal

from knowledge_base.point import Point

Status = Literal["answered", "clarify", "not_covered"]
Span = tuple[int, int]

NOT_COVERED = "资料里没有这个问题的答案。"
NOT_HEARD = "没有听清，请再说一遍。"


@dataclass(frozen=True)
class Match:
    """A point, with the estimated probability that it answers the question."""

    point: Point
    score: float


@dataclass(frozen=True)
class Choice:
    """One option of a `clarify` reply. Asking its label in the same conversation picks it."""

    label: str
    point: Point


@dataclass(frozen=True)
class Reply:
    """`answer` is the quoted words, the question asked back, or the refusal, as `status` says."""

    status: Status
    answer: str
    matches: tuple[Match, ...] = ()
    # Where the quoted words stand in the text of the first match.
    marks: tuple[Span, ...] = ()
    choices: tuple[Choice, ...] = ()
    heard: str | None = None

    @property
    def point(self) -> Point | None:
        """The point that answers, if one does."""
        return self.matches[0].point if self.status == "answered" else None

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "answer": self.answer,
            "heard": self.heard,
            "choices": [{"id": choice.point.id, "label": choice.label} for choice in self.choices],
            "matches": [
                {
                    "id": match.point.id,
                    "score": round(match.score, 4),
                    "document": match.point.document,
                    "clause": match.point.clause,
                    "title": match.point.title,
                    "source": match.point.source,
                    "text": match.point.text,
                }
                for match in self.matches
            ],
        }
