"""Questions that name a clause by its number, such as 安全条例第27条是什么."""

import re
from typing import NamedTuple

from qa.index import Index
from qa.normalise import normalise
from qa.query import CLAUSE, Query

_OPENING = re.compile(
    r"^(?:请问|请|麻烦|帮我|给我|我想|我要|那么|那个|那|知道|"
    r"问问?|查查?|看看?|念念?|读读?|一下|根据|按照|依据|[,《 ])*"
)
_DOCUMENT = re.compile(r"(.*(?:法|法典|条例|规则?|规程|规范|细则|规定|标准|手册|问答))》?(?:[里中]面?)?的?,?")
_NOTHING_MORE = re.compile(
    r"(?:第?\(?\d+\)?[款项]|具体|主要|到底|内容|原文|全文|规定|要求|意思|什么|怎么|一下|"
    r"[里面的是都有了些说讲写念读看查啥咋哪呢吗呀啊 ,.。?!])*"
)


class Citation(NamedTuple):
    """`rows` hold the clause in the document that was named, or in any if none was."""

    rows: list[int]
    # Whether the question asks for the clause and nothing else.
    is_bare: bool
    names_document: bool


def citation(index: Index, query: Query) -> Citation | None:
    found = CLAUSE.search(query.normalised)
    if found is None:
        return None
    before, after = _OPENING.sub("", query.normalised[: found.start()]), query.normalised[found.end() :]
    named, rows = _DOCUMENT.fullmatch(before), index.rows_by_clause.get(query.clause, [])
    if named:
        documents = _documents_called(named[1], index.documents)
        rows = [row for row in rows if index.point(row).document in documents]
    return Citation(rows, bool((named or not before) and _NOTHING_MORE.fullmatch(after)), bool(named))


def _documents_called(name: str, documents: dict[str, str]) -> set[str]:
    """By part of a title, as 铁路法, or else by some of its characters in their order, as 安全条例."""

    def abbreviates(title: str) -> bool:
        characters = iter(title)
        return all(character in characters for character in name)

    name = normalise(name)
    for matches in (lambda title: title.endswith(name), lambda title: name in title, abbreviates):
        if found := {document for document, title in documents.items() if matches(title)}:
            return found
    # The title in full, where the knowledge has it without 中华人民共和国 or the like.
    return {document for document, title in documents.items() if len(title) > 2 and name.endswith(title)}
