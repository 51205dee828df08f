"""What each part of the search adds. Only the encoder has a ranker fitted without it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.measuring import share
from qa.entries import make_entries
from qa.glossary import Glossary
from qa.habits import Habits
from qa.index import Index
from qa.lexicon import build_lexicon
from qa.live_index import load_encoder
from qa.query import Query
from qa.search import Searcher
from railqa import RailQA
from train.question_sets import LabelledQuestion


def print_ablations(railqa: RailQA, questions: Sequence[LabelledQuestion]) -> None:
    encoder, entries, glossary = load_encoder(railqa.store), make_entries(railqa.points()), Glossary()
    assert encoder is not None
    empty = Index.empty(encoder.lexicon, encoder)
    whole = Searcher(empty.holding(entries), glossary)

    def score(
        name: str,
        searcher: Searcher,
        change: Callable[[Query], Query] = lambda query: query,
        ranked: bool = True,
    ) -> None:
        right = []
        for asked in questions:
            if asked.ids:
                ranking = searcher.rank(change(searcher.parse(asked.question)))
                row = ranking.evidence.rows[ranking.order[0] if ranked else 0]
                right.append(searcher.index.point(row).id in asked.ids)
        print(f"  {name}", share(right))

    print("\nhit@1 without")
    score("nothing", whole)
    score("the encoder", Searcher(Index.empty(build_lexicon(glossary)).holding(entries), glossary))
    score("the learned ranker", whole, ranked=False)
    score("the glossary", Searcher(whole.index, Glossary(bundled=False)))
    score("word habits", Searcher(whole.index, glossary, Habits({})))
    score("sounds", Searcher(replace(empty, sounds=np.zeros_like(empty.sounds)).holding(entries), glossary))
    score("conditions", whole, lambda query: replace(query, conditions=[]))
    score("answer types", whole, lambda query: replace(query, asks=0))
    score("clause numbers", whole, lambda query: replace(query, clause=""))
    score(
        "cross-references", Searcher(empty.holding([entry._replace(cited=()) for entry in entries]), glossary)
    )
