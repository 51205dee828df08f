"""The records of whole reports: those of each paragraph, put under their headings and rid of repeats."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from entities.findings import ParagraphReader
from entities.phrases import phrases_of
from entities.presets import Role
from entities.problems import listing
from entities.records import Record, is_numbered
from entities.repeats import mark_repeats, share_merged
from entities.report_rows import SUM_ROW
from entities.reports import Passage
from entities.sections import Outline
from entities.spans import Sentence

# There is only one 3-2#梁 or 4#墩 in a bridge, but a 2#梁 in each span.
_UNIQUE = re.compile(r"\d-\d|[#＃号]桥?[墩台]$")
_OUTER = re.compile(r"第?[\d一二三四五六七八九十-]+\s*(?:[跨孔联]|[#＃号]\w{1,4})")
_HALF = re.compile("[左右]幅|[上下]行")
_SUBJECT = re.compile("([一-鿿]{2,8}?)(?<![幅行跨孔联侧处端部面中内外])(?:存在|出现)")
_log = logging.getLogger(__name__)


def find_records(
    passages: Sequence[Passage],
    sentences: Sequence[Sentence],
    roles: Mapping[str, Role],
    warn: Callable[[str], None] | None = None,
) -> list[Record]:
    """`warn`, or else the log, is told of counts that are in no total and perhaps should be."""
    records: list[Record] = []
    doubts: list[str] = []
    for _, pairs in groupby(zip(passages, sentences, strict=True), lambda pair: pair[0].report):
        records += _of_report(pairs, roles, doubts.append)
    if doubts:
        (warn or _log.warning)(listing(doubts))
    return records


def _of_report(
    pairs: Iterable[tuple[Passage, Sentence]], roles: Mapping[str, Role], warn: Callable[[str], None]
) -> list[Record]:
    outline, records, above = Outline(roles), dict[Record, None](), list[Record]()
    for _, paragraph in groupby(pairs, lambda pair: pair[0].place):
        passages, sentences = zip(*paragraph, strict=True)
        first = passages[0]
        heading = outline.enter(first, sentences)
        phrases = [list(phrases_of(sentence, roles)) for sentence in sentences]
        is_sum = first.text.startswith(SUM_ROW)
        has_own_topic = is_sum or any(phrase.defect for each in phrases for phrase in each)
        reader = ParagraphReader("" if has_own_topic else outline.defect)
        for passage, each in zip(passages, phrases, strict=True):
            reader.read(passage, each)
        for stray in [] if is_sum else reader.strays:
            warn(f"{stray.place}：没有认出“{stray.text}”里的病害，数量没有计入。")
        generality = outline.generality(first, sentences)
        for record in reader.records:
            _place(record, outline)
            record.generality = generality
        above = share_merged(reader.records, above) if first.merged else reader.records
        for outer in outline.headings:
            for record in outer.give_way(above):
                records.pop(record, None)
        if heading:
            heading.records = [*above]
        records |= dict.fromkeys(above)
    mark_repeats(list(records), warn)
    return list(records)


def _place(record: Record, outline: Outline) -> None:
    """Gives the record what its headings say."""
    named = outline.members
    # Under 3#支座, the word 支座 is that one.
    if named and (not record.members or (len(named) == 1 and _is_short_for(record.member, named[0]))):
        record.members = named
        record.notes.append("构件取自标题")
    # A tagger that has never seen 主拱圈 may take it for a place, though the sentence is about it.
    subject = _SUBJECT.match(record.source.text)
    if not record.members and subject and subject[1] in record.locations:
        record.members = [subject[1]]
        record.locations = [text for text in record.locations if text != subject[1]]
    region = [text for text in outline.region(record.members) if text not in record.locations]
    record.locations = region + record.locations
    is_unique = _UNIQUE.search(record.member)
    record.within = [
        text
        for text in dict.fromkeys(region + record.within)
        if _HALF.match(text) or (_OUTER.fullmatch(text) and not is_unique)
    ]


def _is_short_for(member: str, named: str) -> bool:
    return not is_numbered(member) and is_numbered(named) and named.endswith(member.strip("桥主体"))
