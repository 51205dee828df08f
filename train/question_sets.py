"""Labelled questions, for training and for evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from common.errors import InputError
from knowledge_base.clauses import clause_key
from knowledge_base.names import known_name
from knowledge_base.outline.markers import APPENDIX
from knowledge_base.point import Point
from knowledge_base.records import grouped
from knowledge_base.tables import Row, read_table, split_values
from qa.query import LONGEST_QUESTION

_COLUMNS = {
    "question": ("question", "问题", "提问"),
    "ids": ("ids", "id", "编号", "知识点", "知识点编号"),
    "document": ("document", "文件", "文档", "规章"),
    "clause": ("clause", "条款", "条号"),
    "answer": ("answer", "答案"),
    "kind": ("kind", "类型", "类别"),
    "audio": ("audio", "音频", "录音"),
}


@dataclass(frozen=True)
class LabelledQuestion:
    """Any one of `ids` is right. With none, the knowledge does not cover the question."""

    question: str
    ids: tuple[str, ...] = ()
    # Words that a right short answer contains.
    answer: str = ""
    kind: str = ""
    audio: Path | None = None


def read_questions(path: Path, points: Sequence[Point]) -> list[LabelledQuestion]:
    """The right point is named by id, or by document and clause. It must be among `points`."""
    rows = read_table(path, _COLUMNS, required=())
    known = {point.id for point in points}
    clauses = _Clauses(points)
    questions = []
    for row in rows:
        values = row.values
        if not row.given & {"question", "audio"}:
            raise InputError(f"{path.name} 缺少“问题”或“question”列。请补上或修改表头。")
        if not row.given & {"ids", "clause"}:
            raise InputError(f"{path.name} 没有标明正确答案的列。请加上 ids 列，或 document 和 clause 两列。")
        if not values["question"] and not values["audio"]:
            raise InputError(f"{row.place}没有问题。请在 question 列写上问题，或删去这一行。")
        if len(values["question"]) > LONGEST_QUESTION:
            raise InputError(f"{row.place}的问题超过了 {LONGEST_QUESTION} 个字。请缩短它。")
        named = split_values(values["ids"])
        ids = [point_id for point_id in named if point_id in known] if named else clauses.ids(row)
        if named and not ids:
            raise InputError(f"{row.place}的知识点 {'、'.join(named)} 不在知识库中。请先导入，或改正编号。")
        audio = path.parent / values["audio"] if values["audio"] else None
        questions.append(
            LabelledQuestion(values["question"], tuple(ids), values["answer"], values["kind"], audio)
        )
    if not questions:
        raise InputError(f"{path.name} 里没有问题。请在表头下面每行写一个问题。")
    return questions


class _Clauses:
    """The points by their clause, whichever way it and its document are written."""

    def __init__(self, points: Sequence[Point]) -> None:
        self._points = points

    @cached_property
    def _by_number(self) -> dict[str, list[Point]]:
        return grouped((clause_key(point.clause) or point.clause, point) for point in self._points)

    def ids(self, row: Row) -> list[str]:
        document, clauses = row.values["document"], split_values(row.values["clause"])
        if not document and not clauses:
            return []
        return [point.id for clause in clauses or [""] for point in self._find(row, document, clause)]

    def _find(self, row: Row, document: str, clause: str) -> list[Point]:
        found = self._by_number.get(clause_key(clause) or clause, [])
        names = list(dict.fromkeys(point.document for point in found))
        if not document and len(names) > 1:
            raise InputError(f"{row.place}的“{clause}”在几个文件里都有。请在 document 列写上文件名称。")
        name = known_name(document.strip("《》"), names)
        found = [point for point in found if not document or point.document == name]
        # An appendix counts its own clauses: 附件1 第一条 is not 第一条.
        found = [point for point in found if _appendix(point.clause) == _appendix(clause)]
        if not found:
            raise InputError(f"{row.place}的“{document}{clause}”不在知识库中。请核对文件名和条款号。")
        return found


def _appendix(clause: str) -> str:
    label = APPENDIX.match(clause.partition(" ")[0] if clause.startswith("条文") else clause)
    # A.1 speaks for itself.
    return "".join(label[0].split()) if label and not clause_key(clause)[:1].isupper() else ""
