"""The stretches of a file that each have a numbering of their own: documents, and their appendices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from knowledge_base.outline.front import names_a_document
from knowledge_base.outline.markers import APPENDIX, Numbered, is_title, numbered, tidy_title
from knowledge_base.outline.sequence import follows
from knowledge_base.readers.lines import Line

# How far above its first article a document's title may stand, with dates and chapters between.
TITLE_REACH = 6
_STATUS = re.compile(r"[(（](?:规范|资料)性(?:附录)?[)）]")


@dataclass(slots=True)
class Part:
    """The main text, or an appendix with its label (附件1) and its name (附件1 检查办法)."""

    label: str = ""
    name: str = ""
    lines: list[Line] = field(default_factory=list)


def documents(lines: Sequence[Line]) -> list[Sequence[Line]]:
    """A collection of rules is cut at each title under which the articles count from one again."""
    articles = {index: start for index, start in _numbers(lines) if start.is_article}
    # An amendment is often followed by the rules that it amends, printed again.
    amending = [index for index, line in enumerate(lines) if line.amends]
    cuts = [0]
    for previous, index in pairwise(sorted([*articles, *amending])):
        start = articles.get(index)
        if not start or max(start.order) > 1 or start.inserted:
            continue
        above = range(max(previous + 1, index - TITLE_REACH), index)
        titles = [at for at in above if names_a_document(lines[at].text)]
        if titles and not any(APPENDIX.match(line.text) for line in lines[above[0] : index]):
            cuts.append(titles[0])
    return [lines[start:end] for start, end in pairwise([*cuts, len(lines)])]


def parts(lines: Sequence[Line]) -> list[Part]:
    found = [Part()]
    has_text = False
    within = _within_a_numbering(lines)
    for index, line in enumerate(lines):
        part = found[-1]
        opening = APPENDIX.match(line.text) if has_text and is_title(line.text.rstrip(":：")) else None
        if opening and index not in within and not _listed(lines, index):
            label = "".join(opening[0].split())
            found.append(
                Part(label, f"{label} {tidy_title(line.text[opening.end() :]).lstrip(':：')}".strip())
            )
        elif part.label and not part.lines and _names_appendix(line, part):
            part.name += f" {tidy_title(line.text)}"
        else:
            part.lines.append(line)
            has_text = has_text or not is_title(line.text)
    return found


def _numbers(lines: Sequence[Line]) -> Iterator[tuple[int, Numbered]]:
    return (
        (index, start)
        for index, line in enumerate(lines)
        if not line.amends and (start := numbered(line.text))
    )


def _within_a_numbering(lines: Sequence[Line]) -> set[int]:
    """The lines between a clause and the next. 附表1 there is the caption of a table in the clause."""
    numbers = list(_numbers(lines))
    articles = [(index, start) for index, start in numbers if start.is_article]
    return {
        index
        for (low, first), (high, second) in pairwise(articles or numbers)
        # A.1 and B.2 count apart, and so may the 1.1 and 2.1 of two attachments.
        if follows(first, second) and not second.label[0].isupper()
        for index in range(low + 1, high)
        if articles or lines[index].text.startswith("附表")
    }


def _listed(lines: Sequence[Line], index: int) -> bool:
    """Whether this is a mention, in a list of attachments or as the last line, with nothing under it."""
    return index + 1 == len(lines) or bool(
        APPENDIX.match(lines[index + 1].text) and is_title(lines[index + 1].text)
    )


def _names_appendix(line: Line, part: Part) -> bool:
    return (
        not _STATUS.sub("", part.name.removeprefix(part.label)).strip()
        and is_title(line.text)
        and not line.is_table
        and not any(map(str.isdigit, line.text[:4]))
        and line.text[0] != "第"
    )
