"""Turns a question, and the turn before it, into a reply."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from qa.answer_types import LIST
from qa.atoms import BREAK, to_atoms
from qa.conditions import conditions
from qa.decision import Decision, decide
from qa.dialogue import Turn, picked, rejects_all, step_asked
from qa.features import quotable_pieces
from qa.follow_ups import FollowUp, is_follow_up
from qa.normalise import normalise
from qa.query import Query
from qa.repeal import repeal_note
from qa.reply import NOT_COVERED, Choice, Match, Reply
from qa.search import Ranking, Searcher
from qa.short_answer import LONGEST_ANSWER, Quotable, ShortAnswer, quote
from qa.twins import spelling, telling_conditions

MATCHES = 10
_LONGEST_LABEL = 64
_MOST_ALIKE = 50
_NO_FURTHER = "资料里没有：这份文件到这一条就到头了。"
# Atoms leave these out, yet -2mm and +2mm are different questions.
_SIGNS = re.compile(r"[-+±<>≤≥](?=\d)")


class Answerer:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self.index = searcher.index

    def answer(self, question: str, last: Turn | None = None) -> tuple[Reply, Turn | None]:
        """The reply, and the turn to remember."""
        query = self.searcher.parse(question)
        rows = self.index.rows_by_id
        if last and last.choices:
            choice = picked(question, last.choices)
            if choice and choice.point.id in rows:
                typed = "" if question == choice.label else query.normalised
                whole = self.searcher.parse(f"{last.question},{typed}")
                return self._settled(whole, rows[choice.point.id])
            if rejects_all(question):
                return Reply("not_covered", "资料里没有找到别的答案。请换个说法，或补充条件再问。"), None
        last_row = rows.get(last.point_id) if last else None
        if last_row is not None and (step := step_asked(question)):
            return self._step_from(last_row, step)
        stated = self._rows_stating(query)
        if len(stated) == 1:
            return self._settled(query, stated[0])
        ranking = self.searcher.rank(query, stated + ([] if last_row is None else [last_row]))
        if last and last_row is not None and is_follow_up(self.index, ranking, last_row):
            ranking = FollowUp(self.searcher, ranking, last).ranking()
        return self._reply(ranking, decide(self.index, ranking))

    @cached_property
    def _statements(self) -> dict[str, list[tuple[str, int]]]:
        pairs = [(text, row) for row, entry in enumerate(self.index.entries) for text in entry.statements]
        by_atoms: dict[str, list[tuple[str, int]]] = {}
        for atoms, pair in zip(self.index.layout.statement_atoms(), pairs, strict=True):
            by_atoms.setdefault(atoms.replace(BREAK, ""), []).append(pair)
        return by_atoms

    def _rows_stating(self, query: Query) -> list[int]:
        """The points that have this very question as their title, a phrasing or a labelled question."""
        alike = self._statements.get(to_atoms(query.normalised).replace(BREAK, ""), [])[:_MOST_ALIKE]
        signs = _SIGNS.findall(query.normalised)
        rows = dict.fromkeys(row for text, row in alike if _SIGNS.findall(normalise(text)) == signs)
        return [row for row in rows if not repeal_note(self.index.point(row))][:MATCHES]

    def _step_from(self, row: int, step: int) -> tuple[Reply, Turn | None]:
        """The point after or before this one in its document."""
        other = int(self.index.neighbours[row, 2 if step > 0 else 1])
        point = self.index.point(row if other < 0 else other)
        reply, turn = self._settled(self.searcher.parse(point.source), self.index.rows_by_id[point.id])
        return Reply("not_covered", _NO_FURTHER, reply.matches) if other < 0 else reply, turn

    def _settled(self, query: Query, row: int) -> tuple[Reply, Turn | None]:
        """The reply when a person has said which point answers."""
        ranking = self.searcher.rank(query, [row])
        chosen = ranking.evidence.rows == row
        ranking = replace(ranking, shares=np.where(chosen, 1, ranking.shares * 1e-3), absent=0.0)
        if repeal_note(self.index.point(row)):
            return self._reply(ranking, Decision("not_covered", ranking.order, repealed=ranking.order[0]))
        return self._reply(ranking, Decision("answered", ranking.order, 1))

    def _reply(self, ranking: Ranking, decision: Decision) -> tuple[Reply, Turn | None]:
        rows, best = ranking.evidence.rows, decision.order[0]
        matches = tuple(
            Match(self.index.point(rows[place]), float(ranking.shares[place]))
            for place in decision.order[:MATCHES]
        )
        turn = Turn(ranking.evidence.query.normalised, matches[0].point.id)
        if decision.status == "answered":
            short = self._quote(ranking, best, LONGEST_ANSWER)
            return Reply("answered", short.text, matches, short.marks), turn
        if decision.status == "clarify":
            choices = self._choices(ranking, decision.order[: decision.offered])
            asking = "您问的是下面哪一种情况？" if len(choices) > 1 else "没有把握，您问的是这一条吗？"
            return Reply("clarify", asking, matches, choices=choices), replace(turn, choices=choices)
        if decision.repealed is not None:
            point = self.index.point(rows[decision.repealed])
            note = f"资料里没有现行的规定：{point.source}注有“{repeal_note(point)}”，不能作为依据。"
            return Reply("not_covered", note, matches), turn
        return Reply("not_covered", NOT_COVERED, matches), turn

    def _quote(self, ranking: Ranking, place: int, limit: int) -> ShortAnswer:
        evidence = ranking.evidence
        layout = evidence.signals.layout
        pieces = quotable_pieces(layout, place)
        columns = (
            layout.pieces["start"][pieces],
            layout.pieces["end"][pieces],
            layout.sentence_pieces.searchsorted(pieces, "right"),
            self.searcher.rank_pieces(evidence, place),
            layout.pieces["conditions"][pieces] > 0,
        )
        quotable = list(map(Quotable, *(column.tolist() for column in columns)))
        return quote(
            self.index.point(evidence.rows[place]).text, quotable, bool(evidence.query.asks & LIST), limit
        )

    def _choices(self, ranking: Ranking, places: list[int]) -> tuple[Choice, ...]:
        choices: list[Choice] = []
        for place, telling in zip(places, telling_conditions(ranking.evidence, places), strict=True):
            row = ranking.evidence.rows[place]
            point = self.index.point(row)
            words = point.title or " ".join(self._quote(ranking, place, _LONGEST_LABEL).text.split())
            said = conditions(normalise(words)) if telling else []
            spelt = (spelling(self.index, row, condition) for condition in telling if condition not in said)
            unsaid = "、".join(list(filter(None, spelt))[:2])
            label = f"【{unsaid}】{words}" if unsaid else words
            if any(choice.label == label for choice in choices):
                label += f"（{point.source}，{point.id}）"
            choices.append(Choice(label, point))
        return tuple(choices)
