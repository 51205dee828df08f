"""From a tagged paragraph to records: which member, count and measurement belong to which defect."""

import re
from collections.abc import Sequence

from entities.amounts import read_count
from entities.breakdowns import Breakdown, breakdown_at
from entities.measurements import is_total, measurements_of
from entities.phrases import SUM, Item, Phrase
from entities.presets import Role
from entities.records import ADVICE, UNNAMED, Finding, Record, Tally, without_number
from entities.reports import ROW, Passage

# How many findings back a phrase may refer. It keeps a paragraph of any length quick to read.
_REACH = 50
_LISTED = re.compile(r"\s*(?:、|和|及|与|以及)\s*")


class ParagraphReader:
    def __init__(self, topic: str) -> None:
        """`topic` is the defect that figures are of, in a paragraph that names none."""
        self._topic = topic
        self.records: list[Record] = []
        self.strays: list[Passage] = []
        self._passage = Passage("", "")
        self._members: list[str] = []
        # Locations that stand before the member, and so hold for all its defects.
        self._region: list[str] = []
        # The findings that a phrase can still refer to.
        self._findings: list[Finding] = []
        # What has been said since the last defect, and waits for the next.
        self._waiting: list[Item] = []
        self._breakdown: Breakdown | None = None
        self._inherits_member = self._is_advice = self._is_stray = False

    def read(self, passage: Passage, phrases: Sequence[Phrase]) -> None:
        if not self._passage.text.endswith(("；", ";")):
            self._findings, self._breakdown = self._findings[-1:], None
        self._passage, self._inherits_member, self._is_advice = passage, True, False
        for phrase in phrases:
            self._is_advice = phrase.is_advice(self._is_advice)
            self._read(phrase)
            del self._findings[:-_REACH]
        self._settle()
        self.strays += [passage] if self._is_stray else []
        self._waiting, self._is_stray = [], False

    @property
    def _last(self) -> Finding | None:
        return self._findings[-1] if self._findings else None

    def _read(self, phrase: Phrase) -> None:
        if phrase.is_denied or (self._is_advice and not phrase.defect):
            self._take_members(phrase)
            self._waiting = []
            return
        last, is_new_member = self._last, self._is_new_member(phrase)
        self._breakdown = breakdown_at(phrase, self._breakdown, last, is_new_member)
        counted = self._breakdown.whole if self._breakdown and phrase.count else last
        if phrase.defect:
            if counted and not is_new_member and (named := self._named_again(phrase, counted)):
                self._go_on(phrase, named)
            else:
                self._add(phrase, [phrase.defect])
        elif self._topic and (not last or is_new_member) and self._has_figure(phrase):
            self._add(phrase, [self._topic])
            self.records[-1].notes.append("病害取自标题")
        elif phrase.count and phrase.speaks_of_defects and (not last or is_new_member):
            self._add(phrase, [UNNAMED])
        elif counted and self._is_elsewhere(phrase, counted, is_new_member):
            self._add(phrase, counted.defects)
        elif counted and (phrase.points_back or (phrase.first(Role.COUNT, Role.VALUE) and not is_new_member)):
            self._go_on(phrase, counted.records)
        else:
            items = self._take_members(phrase)
            self._waiting += items
            self._is_stray |= phrase.count is not None

    def _has_figure(self, phrase: Phrase) -> bool:
        """In prose, a value alone may be the size of the member."""
        return bool(phrase.count or (self._passage.marker == ROW and phrase.first(Role.VALUE)))

    def _is_new_member(self, phrase: Phrase) -> bool:
        members = phrase.texts(Role.MEMBER) or self._members
        return bool(self._last and not set(members) <= set(self._last.records[0].members))

    def _named_again(self, phrase: Phrase, finding: Finding) -> list[Record]:
        """The record that a defect word refers back to, as in 裂缝宽度 or 其中脱空3个."""
        name, features = phrase.defect, set(phrase.texts(Role.FEATURE))
        if phrase.count:
            return [record for record in finding.records if self._breakdown and record.defect == name]
        is_moved = phrase.first(Role.LOCATION) and finding.records[0].measurements
        if not phrase.first(Role.CATEGORY, Role.VALUE) or is_moved:
            return []
        earlier = [
            record
            for each in reversed(self._findings)
            for record in each.records
            if record.members == self._members and (features <= set(record.features) or not record.features)
        ]
        # 网裂长度 follows 网状裂缝, and 裂缝宽度 follows 开裂.
        alike = [record for record in earlier if phrase.opens and set(name) & set(record.defect)]
        return ([record for record in earlier if name in record.defect] or alike)[:1]

    def _is_elsewhere(self, phrase: Phrase, finding: Finding, is_new_member: bool) -> bool:
        """Whether a count is of the same defect in another place: 1#梁裂缝2条，2#梁3条."""
        if not phrase.count or not finding.tally or phrase.points_back:
            return False
        if not is_new_member:
            return not self._breakdown and phrase.first(Role.LOCATION, Role.FEATURE) is not None
        kinds = set(map(without_number, phrase.texts(Role.MEMBER) or self._members))
        return phrase.count.unit == finding.tally.count.unit or kinds == {finding.records[0].member_kind}

    def _take_members(self, phrase: Phrase) -> list[Item]:
        """Makes the phrase's members the subject, and returns its other items."""
        members = [item for item in phrase.items if item.role == Role.MEMBER]
        if not members:
            return phrase.items
        # Of members that are not a list, the last is meant and the others place it: 3#墩2#支座.
        first = len(members) - 1
        while first and _LISTED.fullmatch(members[first].before):
            first -= 1
        outer = (
            [*self._region, *self._members] if phrase.follows == Role.MEMBER and phrase.lead == "，" else []
        )
        self._settle()
        before = [item for item in self._waiting + phrase.items if item.start < members[first].start]
        region = [item for item in before if item.role in (Role.LOCATION, Role.MEMBER)]
        self._members = list(dict.fromkeys(member.text for member in members[first:]))
        self._region = [text for text in outer + [item.text for item in region] if text not in self._members]
        self._inherits_member, self._waiting = False, []
        return [item for item in phrase.items if item.role != Role.MEMBER and item not in region]

    def _settle(self) -> None:
        """What waited for a defect in vain belongs to the last one, or to a member that had none."""
        last = self._last
        if last and last.clause.sentence == self._passage.text and last.records[0].members == self._members:
            for record in last.records:
                record.describe(self._waiting)
        elif self._inherits_member:
            return
        self._waiting = []

    def _add(self, phrase: Phrase, names: Sequence[str]) -> None:
        last = None if self._is_new_member(phrase) else self._last
        if last and last.defects == [UNNAMED] and not (self._breakdown or phrase.count or self._is_advice):
            # 病害2处，均为破损
            last.records[0].defect, last.clause, last.is_open = names[0], phrase.clause, True
            self._go_on(phrase, last.records)
            return
        items = self._take_members(phrase)
        items, self._waiting = self._waiting + items, []
        records = [self._record(name, items) for name in names]
        self.records += records
        if (
            last
            and last.is_joined_by(phrase.clause)
            and not (phrase.count and (last.tally or phrase.counts_first))
        ):
            last.join(records)
        else:
            self._findings.append(Finding(records, phrase.clause, is_part=self._breakdown is not None))
        finding = self._findings[-1]
        if counts := [item for item in items if item.role == Role.COUNT]:
            self._count(phrase, counts[-1], finding)
            finding.is_open = phrase.counts_first or not phrase.count
            self._is_stray = self._is_stray and phrase.count is not None
        self._measure(phrase, finding.records if phrase.first(Role.CATEGORY) else records, finding)

    def _record(self, name: str, items: Sequence[Item]) -> Record:
        record = Record(
            self._passage, self._members, [*self._region], name, left_out=ADVICE * self._is_advice
        )
        record.within = [*self._region]
        record.describe(items)
        earlier = self.records[-1] if self.records else None
        is_unplaced = record.locations == self._region
        if earlier and is_unplaced and earlier.members is self._members and earlier.source is self._passage:
            record.locations = [*earlier.locations]
        if self._inherits_member and self._members:
            record.notes.append("构件取自前一句")
        return record

    def _go_on(self, phrase: Phrase, records: list[Record]) -> None:
        """More about defects that have their records already."""
        breakdown, count = self._breakdown, phrase.first(Role.COUNT)
        findings = [*reversed(self._findings), *([breakdown.whole] if breakdown else [])]
        finding = next(each for each in findings if records[0] in each.records)
        items, self._waiting = self._waiting + phrase.items, []
        for record in [] if breakdown else records:
            record.describe(items)
        if count and breakdown:
            finding = self._count_part(phrase, count, records, breakdown)
        elif count:
            finding = self._count_later(phrase, count, finding)
            records = finding.records
        elif not phrase.defect:
            # 脱空率 is of the 脱空.
            names = "，".join(phrase.texts(Role.CATEGORY))
            records = [record for record in records if record.defect in names] or records
        self._measure(phrase, records, finding)

    def _count_part(
        self, phrase: Phrase, count: Item, records: list[Record], breakdown: Breakdown
    ) -> Finding:
        part = Tally(read_count(count.text), records, whole=breakdown.tally)
        for record in records:
            record.notes.append(f"其中{phrase.text}")
            # 其中脱空3个 counts all the 脱空, but 其中左侧脱空3个 only some.
            if phrase.defect and not phrase.first(Role.FEATURE, Role.LOCATION):
                record.parts.append(part)
        self._findings.append(Finding(records, phrase.clause, part, is_part=True, is_open=False))
        return self._findings[-1]

    def _count_later(self, phrase: Phrase, count: Item, finding: Finding) -> Finding:
        """A count in a clause of its own: 渗水，堵塞，共3处."""
        is_sum = SUM.search(phrase.upto(count))
        earlier = [each for each in self._findings if each.clause.sentence == finding.clause.sentence]
        if finding.tally and is_sum:
            records = list(dict.fromkeys(record for each in earlier for record in each.records))
            for record in records:
                record.notes.append(f"“共{count.text}”是小计，不另计")
            # No record owns this tally, so it is in no total.
            subtotal = Tally(read_count(count.text), records)
            self._findings.append(Finding(records, phrase.clause, subtotal, is_open=False))
            return self._findings[-1]
        if finding.tally:
            finding.tally.doubt = f"另有数量“{count.text}”，分不清归属"
            return finding
        earlier.remove(finding)
        while is_sum and earlier and not earlier[-1].tally:
            self._findings.remove(earlier[-1])
            finding.records = earlier.pop().records + finding.records
        tally = self._count(phrase, count, finding)
        if is_sum and any(each.tally and each.tally.count.unit == tally.count.unit for each in earlier):
            tally.doubt = "可能包含前面的数量"
        finding.is_open = False
        return finding

    def _count(self, phrase: Phrase, item: Item, finding: Finding) -> Tally:
        count, whole = read_count(item.text), self._breakdown.tally if self._breakdown else None
        finding.is_sum = bool(SUM.search(phrase.upto(item)))
        # 破损、露筋各1处
        is_each = item.before.endswith("各") and len(finding.records) > 1 and len(self._members) < 2
        doubt = "" if is_each else phrase.doubt_of(item, bool(self._members), whole is not None)
        for records in [[record] for record in finding.records] if is_each else [finding.records]:
            finding.tally = tally = Tally(count, [], doubt, whole)
            tally.share(records)
        return tally

    def _measure(self, phrase: Phrase, records: list[Record], finding: Finding) -> None:
        listed = [each for each in self._findings if each.clause == finding.clause]
        for measurement in measurements_of(phrase, [*records], finding.tally, self._breakdown is not None):
            # 剥落2处、掉角1处，总面积0.5m² is the area of both.
            if is_total(measurement) and phrase.opens and not phrase.defect and len(listed) > 1:
                measurement.records = list(
                    dict.fromkeys(record for each in listed for record in each.records)
                )
            for record in measurement.records:
                record.measurements.append(measurement)
            finding.is_open = False
