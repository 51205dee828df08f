"""The knowledge and questions that the shipped parameters may be fitted on."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from knowledge_base.point import Point
from knowledge_base.tables import read_table
from train.question_sets import LabelledQuestion, read_questions

HERE = Path(__file__).parent
SAMPLE = HERE.parent / "railqa" / "sample"
CMRC_FITTING_PARAGRAPHS = 424
# The ids of the railway material begin with the name of their part. Parts are held out in two folds.
FOLD_OF_PART = {"rsa": 0, "inf": 0, "tra": 0, "rl": 1, "rae": 1, "rfc": 1, "ops": 1, "wrk": 1}
_FIELDS = dict.fromkeys(("id", "text", "document", "section", "clause", "title"), ())


@dataclass(frozen=True)
class Material:
    name: str
    points: list[Point]
    questions: list[LabelledQuestion]

    def part_of_point(self, point_id: str) -> str:
        return point_id.split("-")[0] if self.name == "railway" else self.name

    def part_of(self, question: LabelledQuestion) -> str:
        """A question that nothing answers is put in a part by its hash."""
        drawn = self.points[zlib.crc32(question.question.encode()) % len(self.points)]
        return self.part_of_point(question.ids[0] if question.ids else drawn.id)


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
