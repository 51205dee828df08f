"""The knowledge and questions that the shipped parameters may be fitted on."""

from dataclasses import dataclass
from pathlib import Path

from knowledge_base.point import Point
from knowledge_base.tables import read_table
from train.question_sets import LabelledQuestion, read_questions

HERE = Path(__file__).parent
SAMPLE = HERE.parent / "railqa" / "sample"
CMRC_FITTING_PARAGRAPHS = 424
_FIELDS = dict.fromkeys(("id", "text", "document", "section", "clause", "title"), ())


@dataclass(frozen=True)
class Material:
    name: str
    points: list[Point]
    questions: list[LabelledQuestion]


def read_points(path: Path) -> list[Point]:
    return [Point(**row.values) for row in read_table(path, _FIELDS, ["id", "text"])]  # type: ignore[arg-type]


def railway(data: Path) -> Material:
    """The four laws, without the handbook that stands beside them, and the project's own corpus."""
    points = [
        point for point in read_points(data / "railway" / "knowledge.csv") if not point.id.startswith("kp-")
    ]
    points += [point for path in sorted(HERE.glob("corpus/*.csv")) for point in read_points(path)]
    questions = [
        asked for path in sorted(HERE.glob("questions/*.csv")) for asked in read_questions(path, points)
    ]
    return Material("railway", points, questions)


def sample() -> Material:
    points = read_points(SAMPLE / "knowledge.csv")
    return Material("sample", points, read_questions(SAMPLE / "questions.csv", points))


def cmrc(data: Path) -> Material:
    points = read_points(data / "cmrc" / "knowledge.csv")
    ids = {point.id for point in points[:CMRC_FITTING_PARAGRAPHS]}
    questions = [
        asked for asked in read_questions(data / "cmrc" / "questions.csv", points) if asked.ids[0] in ids
    ]
    return Material("cmrc", points[:CMRC_FITTING_PARAGRAPHS], questions)


def statutes(data: Path) -> Material:
    points = read_points(data / "statutes" / "knowledge.csv")
    return Material("statutes", points, read_questions(data / "statutes" / "train.csv", points))
