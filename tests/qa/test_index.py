import bm25s
import numpy as np
import pytest

from knowledge_base.point import Point
from qa.encoder import unit_length
from qa.entries import make_entries
from qa.glossary import Glossary
from qa.index import Index
from qa.lexicon import build_lexicon
from qa.live_index import load_encoder
from qa.postings import K1, B, single_terms
from qa.search import Searcher
from qa.vectors import EXACT_UP_TO, VectorIndex


def test_bm25_agrees_with_bm25s():
    texts = ["钢轨钢轨探伤", "轨枕更换", "道岔钢轨打磨作业", "接触网停电"]
    points = [Point(str(number), text) for number, text in enumerate(texts)]
    index = Index.empty(build_lexicon(Glossary())).holding(make_entries(points))
    reference = bm25s.BM25(k1=K1, b=B, method="lucene")
    # Breaks count in a point's length, so the reference gets them too.
    bounds = index.layout.point_atoms
    reference.index(
        [list(map(chr, codes)) for codes in np.split(index.layout.codes, bounds[1:-1])], show_progress=False
    )
    codes = Searcher(index, Glossary()).parse("钢轨更换").codes
    scores = index.postings.scores(single_terms(codes), np.ones(4, np.float32))
    np.testing.assert_allclose(scores, reference.get_scores(list("钢轨更换")), rtol=1e-5)


def test_faiss_agrees_with_a_dot_product_and_pads_nothing():
    vectors = unit_length(np.random.default_rng(0).standard_normal((7, 32), np.float32))
    rows, cosines = VectorIndex([vectors.astype(np.float16)]).nearest(vectors[3], 100)
    assert rows.tolist() == np.argsort(-vectors @ vectors[3]).tolist()
    np.testing.assert_allclose(cosines, vectors[rows] @ vectors[3], atol=2e-3)


def test_a_large_index_finds_what_the_exact_one_does_after_an_update_and_a_reload():
    random = np.random.default_rng(0)
    topics = random.standard_normal((200, 64), np.float32)
    noise = random.standard_normal((EXACT_UP_TO + 2000, 64), np.float32)
    vectors = unit_length(topics[random.integers(200, size=len(noise))] + noise)
    halves = vectors.astype(np.float16)
    updated = VectorIndex([halves[:-500]]).updated(np.arange(300, len(halves) - 500), [halves[-500:]])
    assert "vector_codes" in updated.arrays()
    index = VectorIndex.from_arrays(updated.arrays())
    found = [
        np.isin(np.argsort(-vectors[300:] @ query)[:10], index.nearest(query, 100)[0][:10]).mean()
        for query in vectors[::100]
    ]
    assert np.mean(found) >= 0.98


@pytest.mark.parametrize("question", ["钢轨擦伤多深要打磨", "放风筝罚多少", "护轨螺栓多久涂一次油"])
def test_an_updated_index_ranks_as_a_new_one(trained, question):
    points, encoder = trained.points(), load_encoder(trained.store)
    empty = Index.empty(encoder.lexicon, encoder)
    changed = make_entries([*points[1:4], Point("new", "护轨螺栓每季度涂油一次。"), *points[6:]])

    def shares(index):
        searcher = Searcher(index, Glossary())
        ranking = searcher.rank(searcher.parse(question))
        best = ranking.order[:3]
        return {index.point(ranking.evidence.rows[place]).id: ranking.shares[place] for place in best}

    updated = empty.holding(make_entries(points)).holding(changed)
    assert shares(updated) == pytest.approx(shares(empty.holding(changed)), abs=2e-3)
