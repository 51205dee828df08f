"""Imports: read every file, match its points with the stored ones, and write it all in one transaction."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from rapidfuzz import fuzz

from common.errors import InputError
from common.progress import Progress, silent
from knowledge_base import schema
from knowledge_base.bulk import collector_paused
from knowledge_base.draft import Draft
from knowledge_base.entries import Entry, Reading, overlaid, squeezed
from knowledge_base.files import clean
from knowledge_base.matching import LIKENESS_MOVED, Matcher
from knowledge_base.names import known_name
from knowledge_base.point import Point
from knowledge_base.records import Record, grouped
from knowledge_base.report import Action, ImportReport, Outcome, outcome_of
from knowledge_base.sources import read_points
from knowledge_base.store import Store

# Where an excerpt may have skipped something: ……, （略）, （二）略。 or between two lines.
_OMISSION = re.compile(
    r"(?:…+|\.{3,}|(?:[(（]\w{1,3}[)）]\s*)?(?:[(（][以上中下]*略[)）]|(?<!\w)略(?!\w)))[。；]?|\n"
)


def import_files(
    store: Store,
    paths: Sequence[Path],
    *,
    document: str = "",
    edition: str = "",
    effective: date | None = None,
    dry_run: bool = False,
    author: str = "",
    progress: Progress = silent,
) -> ImportReport:
    """Add and update points. Only an `edition` replaces a document and withdraws its other points."""
    document, edition = clean(document).strip(), clean(edition).strip()
    if effective and not edition:
        raise InputError("只有新版本才有施行日期。请同时用 --edition 给出版本名称，如“2025年版”。")
    readings = [read_points(path, document, progress) for path in paths]
    day = effective.isoformat() if effective else schema.ALWAYS
    transaction = store.database.reading() if dry_run else store.database.writing()
    with transaction as connection, collector_paused():
        run = _Import(Draft(connection, day), edition, day)
        run.take(readings, document)
        if not dry_run:
            names = clean("、".join(path.name for path in paths))
            what = f"{names}（{edition}，{day or '即日'}起施行）" if edition else names
            run.report.change = run.draft.write(f"导入 {what}：{run.report.summary()}", author)
    return run.report


class _Import:
    def __init__(self, draft: Draft, edition: str, day: str) -> None:
        self.draft = draft
        self.report = ImportReport()
        self._edition = edition
        self._day = day
        self._first: dict[object, Entry] = {}

    def take(self, readings: Sequence[Reading], document: str) -> None:
        self.report.notes = [note for reading in readings for note in reading.notes]
        self.draft.reserve([entry.point.id for reading in readings for entry in reading.entries])
        if self._edition:
            # An edition may come in several files.
            readings = [
                Reading([entry for reading in readings for entry in reading.entries], is_document=True)
            ]
        for reading in readings:
            stored = self.draft.documents()
            entries = list(self._accepted(_renamed(reading, document, list(stored))))
            for name, group in grouped((self._document_of(entry), entry) for entry in entries).items():
                if self._edition:
                    self._replace(name, group, stored.get(name, []))
                else:
                    self._merge(name, group, stored.get(name, []), reading.is_document)
        refused = self.report.of(Action.REFUSED)
        # A refused row of an edition would withdraw its clause.
        if refused and (self._edition or len(refused) == len(self.report.outcomes)):
            raise InputError(
                "\n".join(["什么也没有导入。请先改正：", *(outcome.line() for outcome in refused[:20])])
            )

    def _document_of(self, entry: Entry) -> str:
        old = self.draft.records.get(entry.point.id)
        return old.point.document if old and "document" not in entry.given else entry.point.document

    def _accepted(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        for entry in entries:
            point = entry.point
            first = (
                entry
                if entry.problem
                else self._first.setdefault(point.id or replace(point, page=None), entry)
            )
            if problem := entry.problem or self._clash(entry, first):
                self.report.outcomes.append(Outcome(Action.REFUSED, point, place=entry.place, reason=problem))
            elif first is entry:
                yield entry
            else:
                reason = f"与 {first.place}相同。"
                self.report.outcomes.append(
                    Outcome(Action.UNCHANGED, point, place=entry.place, reason=reason)
                )

    def _clash(self, entry: Entry, first: Entry) -> str:
        point = entry.point
        if point.id and first.point != point:
            return f"编号“{point.id}”已在 {first.place}用过。请换一个编号，或留空。"
        record = self.draft.records.get(point.id)
        if not record or record.point.document in ("", self._document_of(entry)):
            return ""
        # A point may move to another document, but two tables that both count from 1 must not collide.
        moved = not self._edition and fuzz.ratio(record.point.text, point.text) >= LIKENESS_MOVED
        return "" if moved else f"编号“{point.id}”已属于{record.point.source}。请换一个编号，或留空。"

    def _matches(
        self, entries: Sequence[Entry], stored: Sequence[Record], is_document: bool
    ) -> list[Point | None]:
        named = {entry.point.id for entry in entries}
        unnamed = [entry for entry in entries if not entry.point.id]
        matcher = Matcher(unnamed, [record.point for record in stored if record.point.id not in named])
        found = matcher.edition() if self._edition else matcher.excerpt() if is_document else matcher.rows()
        by_text = (found.get(index) for index in range(len(unnamed)))
        records = [self.draft.records.get(entry.point.id) for entry in entries]
        return [
            (record.point if record else None) if entry.point.id else next(by_text)
            for entry, record in zip(entries, records, strict=True)
        ]

    def _fresh(self, entry: Entry, edition: str) -> Point:
        point = entry.point
        edition = point.edition if "edition" in entry.given else edition
        if point.id and point.edition == edition:
            return point
        return replace(point, id=point.id or self.draft.new_id(point), edition=edition)

    def _merge(
        self, name: str, entries: Sequence[Entry], stored: Sequence[Record], is_document: bool
    ) -> None:
        edition = stored[0].point.edition if stored else ""
        outcomes = []
        for entry, old in zip(entries, self._matches(entries, stored, is_document), strict=True):
            new = self._fresh(entry, edition) if old is None else self._updated(old, entry, is_document)
            outcomes.append(outcome_of(old, new, entry.place))
        self.draft.put([outcome.point for outcome in outcomes], stored)
        self.report.outcomes += outcomes
        kept = sum(outcome.before is not None for outcome in outcomes)
        if all(outcome.action is Action.UNCHANGED for outcome in outcomes):
            return
        if (day := self.draft.next_edition_day(name)) != schema.FOREVER:
            self.report.notes.append(f"《{name}》还有一个 {day} 起施行的版本。这次只改了现行版本。")
        elif is_document and len(stored) / 2 < kept < len(stored):
            self.report.possible_editions.append(name)
            self.report.notes.append(
                f"《{name}》原有的 {len(stored) - kept} 条不在这个文件里，仍然有效。"
                "如果文件是完整的新版本，请加上 --edition 版本名称 重新导入。"
            )

    def _updated(self, old: Point, entry: Entry, is_document: bool) -> Point:
        new = overlaid(old, entry)
        if not is_document or (old.clause, old.title) != (new.clause, new.title):
            return new
        # An excerpt has its own pages and headings, and may quote only part of a clause.
        if not _is_quoted_from(new.text, old.text):
            return new
        if squeezed(new.text) != squeezed(old.text):
            self.report.notes.append(
                f"{entry.place} 只是原有内容的一部分，按摘录处理，没有改动。要删减请用 --edition。"
            )
        return old

    def _replace(self, name: str, entries: Sequence[Entry], stored: Sequence[Record]) -> None:
        self._check_edition(name, stored)
        outcomes = []
        for entry, old in zip(entries, self._matches(entries, stored, is_document=True), strict=True):
            new = overlaid(old, entry) if old else self._fresh(entry, self._edition)
            new = replace(new, edition=self._edition, clause=entry.point.clause, page=entry.point.page)
            # A new label, page or line break is no change to the rule.
            text = new.text if old and squeezed(old.text) == squeezed(new.text) else old.text if old else ""
            seen = old and replace(old, edition=new.edition, page=new.page, section=new.section, text=text)
            outcomes.append(replace(outcome_of(seen, new, entry.place), before=old))
        kept = {outcome.point.id for outcome in outcomes}
        self.draft.put_edition([outcome.point for outcome in outcomes], stored)
        self.report.outcomes += outcomes
        self.report.outcomes += [Outcome(Action.WITHDRAWN, r.point) for r in stored if r.point.id not in kept]

    def _check_edition(self, name: str, stored: Sequence[Record]) -> None:
        if not name:
            raise InputError("不知道这是哪个文件的新版本。请填写“文件”列，或用 --document 给出文件名称。")
        latest = max((record.valid_from for record in stored), default=schema.ALWAYS)
        if self._day and self._day < latest:
            raise InputError(
                f"《{name}》的现行版本自 {latest} 起施行，晚于 {self._day}。要退回旧版本请用 railqa undo。"
            )
        if not stored and self.draft.records:
            self.report.notes.append(
                f"原来没有《{name}》，所以没有废止任何条款。如果旧版本叫别的名字，请用 --document 指明。"
            )


def _is_quoted_from(excerpt: str, whole: str) -> bool:
    """Whether each of its pieces is in the whole, in order. The last item quoted may end in a full stop."""
    text, at = squeezed(whole).replace("；", "。"), 0
    for piece in _OMISSION.split(excerpt):
        words = squeezed(piece).replace("；", "。")
        at = text.find(words, at)
        if at < 0:
            return False
        at += len(words)
    return True


def _renamed(reading: Reading, document: str, known: Sequence[str]) -> list[Entry]:
    """The entries, with a title or the user's name for a document spelled as the store has it."""
    written = {entry.point.document for entry in reading.entries} if reading.is_document else {document}
    names = {name: known_name(name, known) for name in written if name}
    return [
        replace(entry, point=replace(entry.point, document=names[entry.point.document]))
        if entry.point.document in names
        else entry
        for entry in reading.entries
    ]
