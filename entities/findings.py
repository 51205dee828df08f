"""From tagged sentences to records: which member, count and measurement belong to which defect."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from entities.amounts import Count, read_count
from entities.measurements import is_total, measurements_of
from entities.phrases import Item, Phrase, phrases_of
from entities.presets import Role
from entities.records import UNNAMED, Record, Tally
from entities.reports import Passage
from entities.spans import Sentence

_ANY_DEFECT = re.compile("病害|缺陷")
_SUM = re.compile("共|合计|总计|累计")
_GRAND_SUM = re.compile("全桥|本次|合计|总计|小计")
_EACH = re.compile("各|每|均(?!为)|分别")
_PARTS_BEGIN = re.compile("其中|包括|[含：:]")
_PARTS_END = re.compile("另|此外|还")
_POINTS_BACK = re.compile("[位在布]于")
_LISTED = re.compile(r"\s*(?:、|和|及|与|以及)\s*")


@dataclass(eq=False, slots=True)
class _Finding:
    """Defects that are listed together, and so share their count and measurements."""

    records: list[Record]
    clause: int
    tally: Tally | None = None
    is_part: bool = False
    # Whether one more defect may join the list: a count after it or a measurement closes it.
    is_open: bool = True


def find_records(
    passages: Sequence[Passage], sentences: Sequence[Sentence], roles: Mapping[str, Role]
) -> list[Record]:
    records = []
    for _, pairs in groupby(zip(passages, sentences, strict=True), lambda pair: pair[0].place):
        reader = _ParagraphReader()
        for passage, sentence in pairs:
            reader.read(passage, list(phrases_of(sentence, roles)))
        records += reader.records
    return records


class _ParagraphReader:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self._members: list[str] = []
        # Locations that stand before the member, and so hold for all its defects.
        self._region: list[str] = []
        self._findings: list[_Finding] = []
        # What has been said since the last defect, and waits for the next.
        self._waiting: list[Item] = []
        self._whole: _Finding | None = None

    def read(self, passage: Passage, phrases: Sequence[Phrase]) -> None:
        self._passage, self._inherits_member, self._is_advice = passage, True, False
        # A sentence speaks of the last one's defects only if it goes straight on about them.
        goes_on = passage.text.startswith("其中") or (phrases and not phrases[0].first(Role.MEMBER))
        self._findings = self._findings[-1:] if goes_on else []
        self._whole = self._whole if goes_on and not phrases[0 if phrases else 0 : 0] else None
        for phrase in phrases:
            self._is_advice = phrase.is_advice or (self._is_advice and "建议" in passage.text)
            self._read(phrase)
        self._settle()
        self._waiting = []

    @property
    def _last(self) -> _Finding | None:
        return self._findings[-1] if self._findings else None

    def _read(self, phrase: Phrase) -> None:
        defect, count = phrase.first(Role.DEFECT), phrase.first(Role.COUNT)
        name = defect.text if defect and not _ANY_DEFECT.fullmatch(defect.text) else ""
        names_any = bool(_ANY_DEFECT.search(phrase.clause))
        is_part = self._is_part(phrase, name)
        if phrase.is_denied or (count and read_count(count.text).number == 0):
            self._take_members(phrase)
            self._findings, self._waiting = [], []
        elif name and (named := self._named_again(phrase, name, is_part)):
            self._go_on(phrase, named, is_part)
        elif name:
            self._add(phrase, [name], is_part)
        elif count and self._last and self._is_elsewhere(phrase) and not names_any:
            # 1#梁裂缝2条，2#梁3条
            source = self._whole if is_part and self._whole else self._last
            self._add(phrase, [record.defect for record in source.records], is_part)
        elif count and names_any and (not self._last or phrase.first(Role.MEMBER)):
            self._add(phrase, [UNNAMED], is_part)
        elif self._last and self._speaks_of_last(phrase):
            self._go_on(
                phrase, (self._whole if is_part and count and self._whole else self._last).records, is_part
            )
        else:
            self._waiting += self._take_members(phrase)

    def _is_part(self, phrase: Phrase, name: str) -> bool:
        """Whether it breaks down an earlier count, as after 其中."""
        last, count = self._last, phrase.first(Role.COUNT)
        is_unnamed = last and last.records[0].defect == UNNAMED
        if last and last.tally and not self._whole:
            begins = "其中" in phrase.lead or (count and (is_unnamed or _PARTS_BEGIN.search(phrase.lead)))
            self._whole = last if begins and not _PARTS_END.search(phrase.lead) else None
        elif self._whole and self._whole.tally and "其中" not in phrase.lead:
            names = [record.defect for record in self._whole.records]
            is_alike = not name or UNNAMED in names or any(set(name) & set(each) for each in names)
            same_unit = count and read_count(count.text).unit == self._whole.tally.count.unit
            if _PARTS_END.search(phrase.lead) or not (is_alike or same_unit):
                self._whole = None
        return self._whole is not None

    def _named_again(self, phrase: Phrase, name: str, is_part: bool) -> list[Record]:
        """The records that a defect word refers back to, as in 裂缝宽度 or 其中脱空3个."""
        if not self._last or self._has_new_member(phrase) or self._is_advice:
            return []
        features = set(phrase.texts(Role.FEATURE))
        if is_part and self._whole and phrase.first(Role.COUNT):
            return [record for record in self._whole.records if record.defect == name]
        if self._last.records[0].defect == UNNAMED or not (
            phrase.first(Role.VALUE) or phrase.first(Role.CATEGORY)
        ):
            return []
        if phrase.first(Role.COUNT) or (phrase.first(Role.LOCATION) and self._last.records[0].measurements):
            return []
        earlier = [
            record
            for finding in reversed(self._findings)
            for record in finding.records
            if record.members == self._members and (features <= {*record.features} or not record.features)
        ]
        # 网裂长度 follows 网状裂缝, and 裂缝宽度 follows 开裂.
        same = [record for record in earlier if name in record.defect]
        return (same or [record for record in earlier if set(name) & set(record.defect)])[:1]

    def _has_new_member(self, phrase: Phrase) -> bool:
        is_new = any(member not in self._members for member in phrase.texts(Role.MEMBER))
        return is_new or bool(self._last and self._last.records[0].members != self._members)

    def _is_elsewhere(self, phrase: Phrase) -> bool:
        """Whether a count with no defect of its own is of the same defect in another place."""
        last = self._last
        is_placed = phrase.first(Role.LOCATION) or phrase.first(Role.FEATURE) or self._has_new_member(phrase)
        is_sound = re.search("完好|良好|正常|共有|设有", phrase.clause)
        is_same_member = self._whole and not self._has_new_member(phrase)
        return bool(
            last
            and last.tally
            and is_placed
            and not is_sound
            and not is_same_member
            and not self._leads(phrase)
        )

    def _leads(self, phrase: Phrase) -> bool:
        return _POINTS_BACK.search(phrase.lead) is not None

    def _speaks_of_last(self, phrase: Phrase) -> bool:
        has_figure = any(phrase.first(role) for role in (Role.COUNT, Role.VALUE, Role.DISTRIBUTION))
        return self._leads(phrase) or (has_figure and not self._has_new_member(phrase))

    def _take_members(self, phrase: Phrase) -> list[Item]:
        """Makes the phrase's members the subject, and returns its other items."""
        items = phrase.items
        members = [item for item in items if item.role == Role.MEMBER]
        if not members:
            return items
        # Of members that are not a list, the last is meant and the others place it: 3#墩 2#支座.
        first = len(members) - 1
        while first and _LISTED.fullmatch(members[first].before):
            first -= 1
        self._settle(keep_leading=True)
        names = list(dict.fromkeys(member.text for member in members[first:]))
        before = [item for item in self._waiting + items if item.start < members[first].start]
        region = [item for item in before if item.role in (Role.LOCATION, Role.MEMBER)]
        self._members, self._inherits_member, self._waiting = names, False, []
        self._region = [item.text for item in region if item.text not in names]
        return [item for item in items if item.role != Role.MEMBER and item not in region]

    def _settle(self, keep_leading: bool = False) -> None:
        """What waits for a defect that does not come belongs to the last one, if its member is the same."""
        if self._last and self._last.records[0].members == self._members:
            _describe(self._last.records, self._waiting)
            self._waiting = []
        elif not (keep_leading and self._inherits_member):
            self._waiting = []

    def _add(self, phrase: Phrase, names: Sequence[str], is_part: bool) -> None:
        last, count = self._last, phrase.first(Role.COUNT)
        if last and last.records[0].defect == UNNAMED and not is_part and not self._has_new_member(phrase):
            # 病害2处，均为破损
            last.records[0].defect, last.is_open, last.clause = names[0], True, phrase.clause_start
            return self._go_on(phrase, last.records, is_part)
        joins = bool(last and last.is_open and not phrase.opens and not self._has_new_member(phrase))
        joins = joins and not phrase.counted_first and not (count and last and last.tally)
        items = self._take_members(phrase)
        items, self._waiting = self._waiting + items, []
        records = [self._record(name, items) for name in names]
        self.records += records
        if last and joins:
            last.records += records
            records[0].tally = last.tally
        else:
            self._findings.append(_Finding(records, phrase.clause_start, is_part=is_part))
        finding = self._findings[-1]
        if counted := count or next((item for item in items if item.role == Role.COUNT), None):
            self._count(phrase, counted, finding)
        self._measure(phrase, finding.records if phrase.first(Role.CATEGORY) else records, finding, is_part)

    def _record(self, name: str, items: Sequence[Item]) -> Record:
        record = Record(self._passage, self._members, [*self._region], name, [], advice=self._is_advice)
        _describe([record], items)
        earlier = self._last.records[0] if self._last else None
        if earlier and earlier.members == self._members and record.locations == self._region:
            record.locations = [*earlier.locations]
        if self._inherits_member and self._members:
            record.notes.append("构件取自前一句")
        return record

    def _go_on(self, phrase: Phrase, records: list[Record], is_part: bool) -> None:
        """More about defects that have their records already."""
        finding = next(
            each for each in [*reversed(self._findings), self._whole] if each and records[0] in each.records
        )
        items, self._waiting = self._waiting + phrase.items, []
        count = phrase.first(Role.COUNT)
        if not is_part:
            _describe(
                records,
                [item._replace(role=Role.LOCATION) if item.role == Role.MEMBER else item for item in items],
            )
        if count and is_part and self._whole:
            part = Tally(read_count(count.text), records, whole=self._whole.tally)
            # 其中横向裂缝2条 says nothing of how many of the 裂缝 there are in all.
            is_plain = phrase.first(Role.DEFECT) and not (
                phrase.first(Role.FEATURE) or phrase.first(Role.LOCATION)
            )
            for record in records:
                record.parts += [part] if is_plain else []
                record.notes.append(f"其中{phrase.text}")
            self._findings.append(
                finding := _Finding(records, phrase.clause_start, finding.tally, True, False)
            )
        elif count:
            finding = self._count_later(phrase, count, finding)
            records = finding.records
        elif not phrase.first(Role.DEFECT):
            named = [
                each for each in records if any(each.defect in name for name in phrase.texts(Role.CATEGORY))
            ]
            records = named or records
        self._measure(phrase, records, finding, is_part)

    def _count_later(self, phrase: Phrase, count: Item, finding: _Finding) -> _Finding:
        """A count in a clause of its own: 渗水，堵塞，共3处."""
        is_sum = _SUM.search(phrase.upto(count))
        if finding.tally:
            if not is_sum:
                finding.tally.doubt = f"另有数量“{count.text}”，分不清归属"
                return finding
            for record in finding.records:
                record.notes.append(f"“共{count.text}”是小计，不另计")
            records = list(dict.fromkeys(record for each in self._findings for record in each.records))
            self._findings.append(_Finding(records, phrase.clause_start, is_open=False))
            return self._findings[-1]
        while is_sum and len(self._findings) > 1 and not self._findings[-2].tally:
            finding.records = list(dict.fromkeys(self._findings.pop(-2).records + finding.records))
        self._count(phrase, count, finding)
        units = [each.tally.count.unit for each in self._findings[:-1] if each.tally]
        if is_sum and finding.tally and finding.tally.count.unit in units:
            finding.tally.doubt = "可能包含前面的数量"
        return finding

    def _count(self, phrase: Phrase, item: Item, finding: _Finding) -> None:
        count, records = read_count(item.text), finding.records
        whole = self._whole.tally if finding.is_part and self._whole else None
        finding.is_open = phrase.counted_first or item not in phrase.items
        if item.before.endswith("各") and len(records) > 1 and len(self._members) < 2:
            # 破损、露筋各1处
            for record in records:
                record.tally = finding.tally = Tally(count, [record], whole=whole)
            return
        finding.tally = Tally(count, records, self._doubt(phrase, item, count), whole)
        for record in records:
            record.tally = finding.tally
            for measurement in record.measurements:
                measurement.tally = finding.tally

    def _doubt(self, phrase: Phrase, item: Item, count: Count) -> str:
        text = self._passage.text
        if each := _EACH.search(phrase.upto(item)):
            return f"有“{each[0]}”字，总数不明"
        if re.search("不?[多少]于|超过|至少|近$", item.before) or text.startswith(("以上", "余"), item.end):
            return "不是确数"
        if text.startswith(("合计", "总计", "小计")) or (not self._members and _GRAND_SUM.search(text)):
            return "像是别处数量的合计"
        if text.startswith("其中") and not self._whole and self._findings[0].records[0] is self.records[0]:
            return "像是前文数量的一部分"
        return ""

    def _measure(self, phrase: Phrase, records: list[Record], finding: _Finding, is_part: bool) -> None:
        for measurement in measurements_of(phrase, records, finding.tally, is_part):
            if is_total(measurement) and phrase.opens and not phrase.first(Role.DEFECT):
                # 剥落2处、掉角1处，总面积0.5m² is the area of both.
                listed = [each for each in self._findings if each.clause == finding.clause]
                if len(listed) > 1 and not is_part:
                    measurement = replace(measurement, records=[r for each in listed for r in each.records])
            for record in measurement.records:
                record.measurements.append(measurement)
            finding.is_open = False


def _describe(records: Sequence[Record], items: Sequence[Item]) -> None:
    for record in records:
        fields = {
            Role.LOCATION: record.locations,
            Role.FEATURE: record.features,
            Role.DISTRIBUTION: record.distribution,
            Role.OTHER: record.others,
        }
        for item in items:
            text = f"{item.type}：{item.text}" if item.role == Role.OTHER else item.text
            if item.role in fields and text not in fields[item.role]:
                fields[item.role].append(text)
