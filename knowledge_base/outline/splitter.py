"""A document's lines into points: one for each clause, and for each paragraph that stands outside any."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from knowledge_base import limits
from knowledge_base.differences import shortened
from knowledge_base.entries import squeezed
from knowledge_base.names import without_edition
from knowledge_base.outline.amendments import with_whole_instructions
from knowledge_base.outline.front import find_title, signature_start, without_contents
from knowledge_base.outline.headings import Heading, find_headings
from knowledge_base.outline.layout import plainly_laid_out
from knowledge_base.outline.markers import (
    CAPTION,
    COMMAND,
    ITEM,
    ORDINAL,
    SINGLE,
    Numbered,
    is_title,
    numbered,
    tidy_title,
)
from knowledge_base.outline.parts import Part, documents, parts
from knowledge_base.outline.sequence import clause_starts, follows, restarts
from knowledge_base.point import Point
from knowledge_base.readers.lines import Body, Line

SECTION_SEPARATOR = " / "
MOST_GAPS_NAMED = 20
# In a handbook of questions and answers, each question is the title of what follows it.
_SAYS = re.compile(r"。(?![)）]$)|[：；]$|[须禁]|不得|应当")
_QUESTION = re.compile(r"(?:\d{1,4}[.．、]\s*)?(?:问[:：]\s*(.{2,100})|([^。]{2,100}[？?]))")


def split_document(body: Body, name: str, fallback_name: str) -> tuple[list[Point], list[str]]:
    """The points, without ids, and notes on what was left out or seems to be missing."""
    lines = with_whole_instructions(without_contents(plainly_laid_out(body.lines)))
    splitter = _Splitter()
    collection = [lines] if name else documents(lines)
    for document in collection:
        splitter.split(document, body.title if len(collection) == 1 else "", name, fallback_name)
    notes = splitter.notes()
    if instructions := sum(line.amends for line in lines):
        notes.append(
            f"有 {instructions} 项修改指令（如“第三条修改为”），只按原文收录，没有改动被修改的条文。"
            "要更新条文，请导入修改后的条文或全文。"
        )
    return splitter.points, notes


class _Splitter:
    def __init__(self) -> None:
        self.points: list[Point] = []
        self._document = ""
        self._skipped: list[str] = []
        self._gaps: list[str] = []

    def notes(self) -> list[str]:
        notes = []
        if self._skipped:
            quoted = shortened(" ".join(self._skipped))
            notes.append(f"封面、落款等 {len(self._skipped)} 行不是条文，没有导入：{quoted}")
        if self._gaps:
            more = f"等 {len(self._gaps)} 处" if len(self._gaps) > MOST_GAPS_NAMED else ""
            notes.append(f"编号不连续，请核对是否有遗漏：{'；'.join(self._gaps[:MOST_GAPS_NAMED])}{more}。")
        return notes

    def split(self, lines: Sequence[Line], marked_title: str, name: str, fallback_name: str) -> None:
        title_lines = range(0) if marked_title else find_title(lines)
        title = tidy_title(marked_title or " ".join(lines[index].text for index in title_lines))
        self._document = name or without_edition(title or fallback_name)
        # The title comes again above the text, after a cover or a covering notice.
        repeats = {squeezed(title), squeezed(without_edition(title))}
        text_start = next((index for index, line in enumerate(lines) if numbered(line.text)), 20)
        lines = self._without_cover(lines[: title_lines.start]) + [
            line
            for index, line in enumerate(lines[title_lines.stop :], title_lines.stop)
            if index > text_start or squeezed(line.text) not in repeats
        ]
        found = [replace(part, lines=self._without_signature(part.lines)) for part in parts(lines)]
        starts = [clause_starts(part.lines) for part in found]
        counted = [part for part, clauses in zip(found, starts, strict=True) if clauses]
        # Rules that are attached to a covering notice are the document itself.
        if counted and (first := counted[0]).label.startswith("附件"):
            is_named = first.name == first.label or squeezed(first.name).endswith(tuple(repeats - {""}))
            if is_named or len(counted) == 1:
                first.label = first.name = ""
        for part, clauses in zip(found, starts, strict=True):
            self._split_part(part, clauses)

    def _without_signature(self, lines: list[Line]) -> list[Line]:
        end = signature_start(lines)
        self._skipped += [line.text for line in lines[end:]]
        return lines[:end]

    def _split_part(self, part: Part, starts: Mapping[int, Numbered]) -> None:
        label, name, lines = part.label, part.name, part.lines
        # A commentary explains only some of the clauses.
        if label != "条文说明":
            self._find_gaps(list(starts.values()))
        headings = find_headings(lines, starts)
        opening = list(lines[: min(headings, default=len(lines))])
        if starts and not label:
            opening = self._without_signature(self._without_cover(opening))
        self._add_paragraphs(opening, Point("", "", self._document, name, label))
        stack: list[Heading] = []
        for index, end in pairwise([*headings, len(lines)]):
            heading = headings[index]
            while stack and heading.closes(stack[-1]):
                stack.pop()
            place = Point("", "", self._document, _path(name, stack), label)
            stack.append(heading)
            has_children = end in headings and not headings[end].closes(heading)
            body = lines[index + 1 : end]
            if heading.start:
                self._add_clause(heading.start, lines[index], body, place, has_children)
            elif body:
                self._add_paragraphs(body, replace(place, section=_path(name, stack)))
            elif heading.is_text and not has_children:
                self._add([lines[index]], place)

    def _without_cover(self, lines: Sequence[Line]) -> list[Line]:
        """Dates, numbers and issuing bodies are no knowledge, but sentences and tables are."""
        first = next(
            (i for i, line in enumerate(lines) if line.is_table or _SAYS.search(line.text)), len(lines)
        )
        self._skipped += [line.text for line in lines[:first]]
        return list(lines[first:])

    def _add_clause(
        self, start: Numbered, line: Line, body: Sequence[Line], place: Point, has_children: bool
    ) -> None:
        # An appendix's 第一条 is not the document's, but A.1 speaks for itself.
        clause = start.label if start.label[0].isupper() else f"{place.clause} {start.label}".strip()
        if has_children and not body and (not start.rest or is_title(start.rest.rstrip("。"))):
            return
        if not start.rest and len(body) > 1 and not start.is_article and is_title(body[0].text):
            # A defined term stands on the line below its number.
            start, body = replace(start, rest=body[0].text), body[1:]
        titled = bool(body) and not start.is_article and is_title(start.rest)
        titled = titled and (bool(line.level) or not COMMAND.search(start.rest[2:]))
        own = [replace(line, text=start.rest)] if start.rest and not titled else []
        if not own and not body:
            self._gaps.append(f"{clause} 没有内容")
        self._add(
            [*own, *body], replace(place, clause=clause, title=tidy_title(start.rest) * titled), line.page
        )

    def _add_paragraphs(self, lines: Sequence[Line], place: Point) -> None:
        groups: list[list[Line]] = []
        for line in lines:
            if groups and _belongs(line, groups[-1]):
                groups[-1].append(line)
            else:
                groups.append([line])
        for first, *rest in groups:
            if rest and (question := _QUESTION.fullmatch(first.text)):
                self._add(rest, replace(place, title=question[1] or question[2]), first.page)
            else:
                self._add([first, *rest], place)

    def _add(self, lines: Sequence[Line], place: Point, page: int | None = None) -> None:
        """One point, or several if the text is longer than a point may be."""
        texts: list[str] = []
        for piece in (piece for line in lines for piece in _pieces(line)):
            # A blank line keeps two tables apart.
            gap = "\n\n" if piece[0] == "|" and texts and texts[-1][-1] == "|" else "\n"
            if texts and len(texts[-1]) + len(gap) + len(piece) <= limits.POINT_CHARACTERS:
                texts[-1] += gap + piece
            else:
                texts.append(piece)
        self.points += [replace(place, text=text, page=page or lines[0].page) for text in texts]

    def _find_gaps(self, starts: Sequence[Numbered]) -> None:
        if starts and max(starts[0].order) > 1:
            self._gaps.append(f"从 {starts[0].label} 开始")
        for first, second in pairwise(starts):
            if not follows(first, second) and not restarts(first, second):
                self._gaps.append(f"{first.label} 之后是 {second.label}")


def _path(appendix: str, stack: Sequence[Heading]) -> str:
    return SECTION_SEPARATOR.join(filter(None, [appendix, *(heading.name for heading in stack)]))


def _belongs(line: Line, group: Sequence[Line]) -> bool:
    """Whether a line needs those before it: an item, a table, a note, or what a title names."""
    last = group[-1]
    if line.amends or last.amends:
        return False
    if _QUESTION.fullmatch(line.text) or _QUESTION.fullmatch(group[0].text):
        return not _QUESTION.fullmatch(line.text)
    if line.is_table:
        return not last.is_table
    if last.text.endswith(("：", ":", "；", ";")) or (
        is_title(last.text) and not last.is_table and len(group) == 1
    ):
        return True
    if CAPTION.match(line.text):
        return not any(earlier.is_table for earlier in group)
    kind = next((pattern for pattern in (ITEM, SINGLE, ORDINAL) if pattern.match(line.text)), None)
    # A list that nothing introduces is a row of points of their own.
    return kind is not None and not kind.match(group[0].text)


def _pieces(line: Line) -> Iterator[str]:
    """The line's text. Too long for a point, it is cut between sentences, or rows under their headings."""
    if len(line.text) <= limits.POINT_CHARACTERS:
        yield line.text
        return
    heading, *units = re.split("(?=\n)" if line.is_table else "^|(?<=。)", line.text)
    piece = heading
    for unit in units:
        if piece != heading and unit and len(piece) + len(unit) > limits.POINT_CHARACTERS:
            yield piece
            piece = heading
        piece += unit
    yield piece
