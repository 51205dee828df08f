"""Points as a file offers them, before they are matched with those in the store."""

from dataclasses import dataclass, field, replace

from knowledge_base import limits
from knowledge_base.files import clean
from knowledge_base.point import Point
from knowledge_base.tables import split_values


@dataclass(frozen=True, slots=True)
class Entry:
    """`given` names the fields that the file speaks of. An update leaves the others as they were."""

    point: Point
    place: str
    given: frozenset[str]
    problem: str = ""


@dataclass(slots=True)
class Reading:
    """One file. In a document a clause number names one point; in a table it may be shared."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_document: bool = False


def tidied(point: Point) -> Point:
    """The point as an export and an import would leave it."""
    names = ("id", "text", "document", "section", "clause", "title", "edition")
    tidy = {name: clean(getattr(point, name)).strip() for name in names}
    questions = tuple(split_values(clean("\n".join(point.questions))))
    return Point(**tidy, questions=questions, page=point.page)


def problem_with(point: Point) -> str:
    if not point.text:
        return "内容是空的。请填写内容。"
    if len(point.text) > limits.POINT_CHARACTERS:
        return f"内容有 {len(point.text)} 字，超过了每条 {limits.POINT_CHARACTERS} 字的上限。请拆成几条。"
    if max(map(len, (point.id, point.document, point.clause, point.edition))) > limits.NAME_CHARACTERS:
        return f"编号、文件、条款和版本各自最多 {limits.NAME_CHARACTERS} 字。请检查是否填错了列。"
    if "|" in point.id or "\n" in point.id:
        return "编号里不能有“|”或换行。请换一个编号。"
    return ""


def overlaid(old: Point, entry: Entry) -> Point:
    if old == entry.point:
        return old
    return replace(old, **{name: getattr(entry.point, name) for name in entry.given - {"id"}})


def squeezed(text: str) -> str:
    """The text without white space, which differs between the formats of one document."""
    return "".join(text.split())
