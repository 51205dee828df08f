import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from entities.corpus import read_corpus, read_lines, write_corpus
from entities.doccano import json_line
from entities.lexicon import Lexicon, read_lexicon
from entities.presets import PRESETS, SAMPLE
from entities.scoring import score
from entities.spans import Sentence, Span
from entities.tags import to_spans, to_tags

RUSTY = Sentence("支座 锈蚀", (Span(0, 2, "sub-part"), Span(3, 5, "病害")))


@st.composite
def spans_of(draw, text, types=("病害", "sub-part", "Fault Cause")):
    edges = sorted(draw(st.sets(st.integers(0, len(text)))))
    spans = [Span(start, end, draw(st.sampled_from([*types, ""]))) for start, end in pairwise(edges)]
    return Sentence(text, tuple(span for span in spans if span.type))


awkward = st.text('梁𠮷😀 　\t\n\r\u200b\ufeff\u2028\x85\x00O{"\\-²', min_size=1, max_size=12)
corpora = st.lists(awkward.flatmap(spans_of), max_size=3).map(lambda sentences: [*sentences, RUSTY])


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8", reader=read_corpus):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return reader(tmp_path / name)

    return read


@settings(max_examples=60)
@given(corpora, st.sampled_from(["jsonl", "bio", "bioes"]))
def test_every_character_and_span_survives_each_format(tmp_path_factory, sentences, format):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{format}"
    write_corpus(path, sentences, format)
    assert read_corpus(path) == sentences


@pytest.mark.parametrize(
    "fields",
    [
        {"text": RUSTY.text, "label": RUSTY.spans[::-1]},
        {"id": 4, "data": RUSTY.text, "label": RUSTY.spans},
        {"text": RUSTY.text, "labels": RUSTY.spans * 2},
        {
            "text": RUSTY.text,
            "label": [],
            "relations": [],
            "entities": [{"label": type_, "start_offset": a, "end_offset": b} for a, b, type_ in RUSTY.spans],
        },
    ],
)
def test_doccanos_shapes_are_read(read, fields):
    assert read("export.txt", json.dumps(fields)) == [RUSTY]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "支 B-sub-part\n座 I-sub-part\n  O\n锈 B-病害\n蚀 I-病害",
        "支\tB-sub-part\r\n座\tE-sub-part\r\n \tO\r\n锈\tB-病害\r\n蚀\tE-病害\r\n\r\n\r\n",
        "-DOCSTART- -X- O\n\n支座 n S-sub-part\n O\n锈 v B-病害 \n蚀 v E-病害\n",
        '{"text": "支座 锈蚀", "label": [[0, 2, "sub-part"], [3, 5, "病害"]]}\r\n\r\n',
    ],
)
def test_separators_line_ends_and_encodings_make_no_difference(read, text, encoding):
    assert read("corpus.txt", text, encoding) == [RUSTY]


def test_bmes_is_read(read):
    assert read("a.bmes", "主 B-构件\n拱 M-构件\n圈 E-构件\n梁 S-构件")[0].spans == (
        (0, 3, "构件"),
        (3, 4, "构件"),
    )


def test_every_faulty_line_of_jsonl_is_reported_at_once(read):
    labels = [
        '[[0, 2, "a"], [1, 3, "b"]]',
        '[[2, 5, "a"]]',
        '[[-1, 1, "a"]]',
        '[[1, 1, "a"]]',
        '[["0", 1, "a"]]',
    ]
    labels += ['[[0, 1, ""]]', '["故障"]']
    lines = [f'{{"text": "支座锈蚀", "label": {each}}}' for each in ["[]", *labels]]
    lines += ['{"text": "支座', "[1]", '{"text": "支座", "spans": [[0, 2, "a"]]}', '{"text": "\\ud83d"}']
    with pytest.raises(InputError) as error:
        read("a.jsonl", "\n".join(lines))
    messages = str(error.value).split("\n")
    assert [each.partition("：")[0] for each in messages] == [f"a.jsonl 第 {n} 行" for n in range(2, 13)]
    assert "重叠" in messages[0] and "超出范围" in messages[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("支 O\n座 I-构件", "第 2 行：I-构件 前面没有 B-构件"),
        ("支 I-构件\n座 I-构件", "^[^\n]*前面没有 B-构件[^\n]*$"),
        ("支 B-构件\n座 I-病害", "第 2 行：I-病害 前面没有"),
        ("梁 S-构件\n\n支 B-构件\n座 O", "第 3 行：B-构件 后面没有 E-构件"),
        ("支 B-构件\n座\n", "第 2 行：读不懂"),
        ("支 X-构件\n\n座 B-\n", "(?s)第 1 行.*第 3 行"),
        ("支 ?\n\n" * 25, "另有 5 处"),
    ],
)
def test_broken_tags_are_reported_with_their_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.bio", text)


def test_a_rare_slip_keeps_its_label_and_is_reported(read, caplog):
    sentences = read("a.bio", "梁 B-构件\n\n" * 200 + "石 B-矿物\n脉 I-岩体\n")
    assert sentences[-1].spans == ((0, 1, "矿物"), (1, 2, "岩体"))
    assert "a.bio 第 402 行" in caplog.text


def test_plain_text_is_no_corpus_but_can_be_tagged_line_for_line(read):
    text = " 支座\u200b锈蚀\u2028\r\n\r\n梁\n"
    with pytest.raises(InputError, match="不是标注语料"):
        read("a.txt", text)
    assert [line["text"] for line in read("a.txt", text, "utf-8-sig", read_lines)] == text[:-1].split("\r\n")


def test_a_line_of_output_keeps_other_keys_and_is_one_line():
    line = json_line(Sentence("梁\u2028"), {"id": 7, "text": "梁\u2028", "entities": [1]})
    assert line.splitlines() == [line]
    assert json.loads(line) == {"id": 7, "text": "梁\u2028", "label": []}


@given(awkward.flatmap(spans_of), st.sampled_from(["bio", "bioes"]))
def test_tags_give_their_spans_back(sentence, scheme):
    assert to_spans(to_tags(sentence, scheme)) == sentence.spans


@settings(max_examples=25)
@given(st.lists(st.tuples(*[spans_of("一二三四五", ("a", "b"))] * 2), max_size=6))
def test_scores_are_those_of_strict_seqeval(pairs):
    from seqeval.metrics import classification_report
    from seqeval.scheme import IOB2

    gold, predicted = zip(*pairs, (RUSTY, RUSTY), strict=True)
    tags = [[to_tags(sentence, "bio") for sentence in side] for side in (gold, predicted)]
    expected = classification_report(*tags, mode="strict", scheme=IOB2, output_dict=True, zero_division=0)
    scores = score(gold, predicted)
    for name, each in {"micro avg": scores.overall, **scores.by_type}.items():
        assert [each.precision, each.recall, each.f1, each.support] == pytest.approx(
            [*expected[name].values()]
        )


def test_the_confusion_matrix_tells_a_wrong_type_from_a_wrong_edge():
    predicted = Sentence(RUSTY.text, (Span(0, 2, "病害"), Span(3, 4, "病害")))
    assert score([RUSTY], [predicted]).confusion == {
        ("sub-part", "病害"): 1,
        ("病害", ""): 1,
        ("", "病害"): 1,
    }


def test_a_lexicon_labels_the_longest_terms_and_cuts_no_word():
    lexicon = Lexicon({"箱梁": "构件", "箱": "构件", "梁底": "位置", "L": "类别"})
    assert [span[:2] for span in lexicon.matches("箱梁底")] == [(0, 1), (0, 2), (1, 3)]
    assert lexicon.label("箱梁底 Lmax L=1").spans == ((0, 2, "构件"), (9, 10, "类别"))


def test_a_lexicon_is_a_table_in_which_a_term_has_one_type(read):
    assert read("a.csv", "类型;术语\r\n构件;梁\r\n构件;梁", "gbk", read_lexicon).terms == {"梁": "构件"}
    with pytest.raises(InputError, match=r"(?s)第 3 行.*一种类型.*第 4 行"):
        read("a.csv", "term,type\n梁,构件\n梁,位置\n墩,", reader=read_lexicon)


def test_the_sample_uses_every_type_of_its_preset():
    types = {span.type for sentence in read_corpus(SAMPLE / "train.jsonl") for span in sentence.spans}
    assert types == set(PRESETS["桥梁检测"]) >= set(read_lexicon(SAMPLE / "lexicon.csv").terms.values())
