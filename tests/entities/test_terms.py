import pytest

from entities.terms import terms_of
from qa.glossary import Glossary
from qa.lexicon import build_lexicon
from qa.live_index import load_encoder
from railqa import InputError
from speech.recogniser import Guess
from speech.restoring import restore
from tests.entities.marked import marked

CORPUS = [
    marked("[3-2#盖梁]M[距1号墩2m处]L[析白]D[三处]N，[局部]S[锈胀露筋]D，[面积]C[两平方米]V"),
    marked("[第十孔]L[盖梁]M[Lmax]C"),
]


def test_terms_leave_out_numbers_and_measurements():
    assert terms_of(CORPUS) == {"盖梁": "桥梁构件", "析白": "病害", "锈胀露筋": "病害", "面积": "测量类别"}
    assert terms_of([marked("[三角坑]a[五十万吨]b[多处]b[12m]b")]) == {"三角坑": "a"}


def test_adding_terms_is_one_change_that_can_be_undone(untrained):
    extraction = untrained.extraction
    assert (extraction.add_terms(CORPUS, "王工"), extraction.add_terms(CORPUS)) == (4, 0)
    assert untrained.knowledge.history()[0].line().endswith("王工 添加术语 4 条")
    assert extraction.remove_terms(["面积"]) == 1 and list(extraction.terms()) == ["盖梁", "析白", "锈胀露筋"]
    with pytest.raises(InputError, match="没有添加过"):
        extraction.remove_terms(["面积"])
    untrained.knowledge.undo()
    untrained.knowledge.undo()
    assert extraction.terms() == {}


def test_a_misheard_term_is_restored_as_soon_as_it_is_added(untrained):
    def heard():
        return restore([Guess("秀帐路金怎么处理", -1)], untrained.voice._current_phrases())

    assert "锈胀露筋" not in heard()
    untrained.extraction.add_terms(CORPUS)
    assert heard() == "锈胀露筋怎么处理"


def test_the_next_model_knows_a_term_as_one_word(untrained):
    assert "锈胀露筋" not in build_lexicon(Glossary())
    untrained.extraction.add_terms(CORPUS)
    untrained.prepare()
    assert load_encoder(untrained.store).lexicon.split("锈胀露筋怎么办")[0] == "锈胀露筋"
