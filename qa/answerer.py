"""Turns a question, and the turn before it, into a reply."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from common.threads import one_thread
from qa.citations import Citation, citation
from qa.decision import MOST_CHOICES, Decision, decide
from qa.dialogue import Turn, is_ordinal, picked, rejects_all, step_asked, turned_down
from qa.follow_ups import FollowUp, is_follow_up
from qa.query import Query
from qa.quoting import choices_of, quoted
from qa.repeal import repeal_note
from qa.reply import NOT_COVERED, Choice, Match, Reply
from qa.search import Ranking, Searcher
from qa.statements import Statements

MATCHES = 10
_NO_OTHER = "资料里没有找到别的答案。请换个说法，或补充条件再问。"
_NO_SUCH_CLAUSE = "资料里没有这一条。请核对文件名称和条款号。"
_NO_CHOICES = "资料里没有这个问题的答案。现在没有可选的项目，请直接说出问题。"
Outcome = tuple[Reply, Turn | None]


class Answerer:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self.index = searcher.index

    def answer(self, question: str, last: Turn | None = None) -> Outcome:
        """The reply, and the turn to remember."""
        with one_thread():
            return self._answer(question, last)

    def _answer(self, question: str, last: Turn | None) -> Outcome:
        query = self.searcher.parse(question)
        last_row = self.index.rows_by_id.get(last.point_id) if last else None
        if last and (outcome := self._reply_to_choices(question, query, last)):
            return outcome
        if last_row is not None and (step := step_asked(question)):
            return self._step_from(last_row, step)
        if is_ordinal(question):
            return self._refusal(query, _NO_CHOICES), last
        cited = citation(self.index, query)
        if cited and cited.is_bare:
            return self._clause(query, cited, last_row)
        stated = self._statements.rows_stating(query)[:MATCHES]
        if len(stated) == 1:
            return self._settled(query, stated)
        wanted = (
            stated + (cited.rows[:MOST_CHOICES] if cited else []) + ([] if last_row is None else [last_row])
        )
        ranking = self.searcher.rank(query, wanted)
        if last and last_row is not None and is_follow_up(self.index, ranking, last_row):
            ranking = FollowUp(self.searcher, ranking, last).ranking()
        if turned_down(question):
            ranking = replace(ranking, confidences=np.zeros_like(ranking.confidences))
        if cited and cited.names_document:
            ranking = self._trusting_only(ranking, cited.rows)
        return self._reply(ranking, decide(self.index, ranking))

    @cached_property
    def _statements(self) -> Statements:
        return Statements(self.index)

    def _reply_to_choices(self, words: str, query: Query, last: Turn) -> Outcome | None:
        """None if the words are not about the choices. These stay open after a pick, for a change of mind."""
        rows = self.index.rows_by_id
        choices = tuple(choice for choice in last.choices if choice.point.id in rows)
        if not choices:
            return None
        if unwanted := turned_down(words):
            rejected = picked(unwanted, choices)
            choices = tuple(choice for choice in choices if choice != rejected)
        elif choice := picked(words, last.choices):
            if choice in choices:
                typed = "" if words == choice.label or is_ordinal(words) else query.normalised
                reply, turn = self._settled(
                    self.searcher.parse(f"{last.question},{typed}"), [rows[choice.point.id]]
                )
                return reply, turn and replace(turn, choices=choices)
        elif not is_ordinal(words) and not rejects_all(words):
            return None
        earlier = self.searcher.parse(last.question)
        if not choices or rejects_all(words):
            return self._refusal(earlier, _NO_OTHER), None
        ranking = self._putting_first(earlier, [rows[choice.point.id] for choice in choices])
        return self._asking_back(ranking, ranking.order, choices)

    def _step_from(self, row: int, step: int) -> Outcome:
        """The point after or before this one in its document."""
        other = int(self.index.neighbours[row, 2 if step > 0 else 1])
        point = self.index.point(row if other < 0 else other)
        query = replace(self.searcher.parse(point.document + point.clause), asks_for_clause=True)
        if other < 0:
            return self._refusal(query, "资料里没有：这份文件到这一条就到头了。"), Turn(
                query.normalised, point.id
            )
        return self._settled(query, [other])

    def _clause(self, query: Query, cited: Citation, last_row: int | None) -> Outcome:
        rows = cited.rows
        if last_row is not None and not cited.names_document:
            document = self.index.point(last_row).document
            rows = [row for row in rows if self.index.point(row).document == document] or rows
        if not rows:
            return self._refusal(query, _NO_SUCH_CLAUSE), None
        return self._settled(replace(query, asks_for_clause=True), rows[:MATCHES])

    def _trusting_only(self, ranking: Ranking, rows: list[int]) -> Ranking:
        """Only the clause that was named, or an article that cites it, can be a sure answer."""
        citing = [row for named in rows for row in self.index.rows_citing(named)]
        return replace(
            ranking, confidences=ranking.confidences * np.isin(ranking.evidence.rows, rows + citing)
        )

    def _putting_first(self, query: Query, rows: list[int]) -> Ranking:
        ranking = self.searcher.rank(query, rows)
        chosen = ranking.evidence.rows[:, None] == rows
        # Each a little below the one before, which keeps their order.
        shares = (
            chosen @ ((1 - 1e-5 * np.arange(len(rows))) / len(rows))
            + ~chosen.any(axis=1) * ranking.shares * 1e-3
        )
        return replace(ranking, shares=shares, absent=0.0)

    def _settled(self, query: Query, rows: list[int]) -> Outcome:
        """The reply when a person has said which points answer. Of several, the user picks one."""
        current = [row for row in rows if not repeal_note(self.index.point(row))]
        ranking = self._putting_first(query, current or rows)
        if not current:
            return self._reply(ranking, Decision("not_covered", ranking.order, repealed=ranking.order[0]))
        offered = min(len(current), MOST_CHOICES)
        return self._reply(
            ranking, Decision("answered" if offered == 1 else "clarify", ranking.order, offered)
        )

    def _matches(self, ranking: Ranking, order: list[int]) -> tuple[Match, ...]:
        rows = ranking.evidence.rows
        return tuple(
            Match(self.index.point(rows[place]), float(ranking.shares[place])) for place in order[:MATCHES]
        )

    def _refusal(self, query: Query, message: str) -> Reply:
        ranking = self.searcher.rank(query)
        return Reply("not_covered", message, self._matches(ranking, ranking.order))

    def _asking_back(self, ranking: Ranking, order: list[int], choices: tuple[Choice, ...]) -> Outcome:
        asking = "您问的是下面哪一种情况？" if len(choices) > 1 else "没有把握，您问的是这一条吗？"
        turn = Turn(ranking.evidence.query.normalised, choices[0].point.id, choices)
        return Reply("clarify", asking, self._matches(ranking, order), choices=choices), turn

    def _reply(self, ranking: Ranking, decision: Decision) -> Outcome:
        evidence, order = ranking.evidence, decision.order
        if decision.status == "clarify":
            return self._asking_back(
                ranking, order, choices_of(self.searcher, evidence, order[: decision.offered])
            )
        matches = self._matches(ranking, order)
        turn = Turn(evidence.query.normalised, matches[0].point.id)
        if decision.status == "answered":
            short = quoted(self.searcher, evidence, order[0])
            return Reply("answered", short.text, matches, short.marks), turn
        if decision.repealed is not None:
            point = self.index.point(evidence.rows[decision.repealed])
            note = f"资料里没有现行的规定：{point.source}注有“{repeal_note(point)}”，不能作为依据。"
            return Reply("not_covered", note, matches), turn
        return Reply("not_covered", NOT_COVERED, matches), turn
