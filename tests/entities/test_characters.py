from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entities.characters import WINDOW, Characters, windows
from entities.spans import Span


@pytest.mark.parametrize("spelling", ["1.1 m²,宽", "1.1m2，宽", "１.１㎡，\u200b宽", " 1.1\u3000M²，宽 "])
def test_spellings_are_read_alike(spelling):
    assert Characters(spelling).text == "1.1m2，宽"


def test_a_space_stays_between_two_numbers():
    assert Characters("宽 12  3 处").text == "宽12 3处"


def test_spans_point_into_the_original():
    original = "𠮷  面积 0.5 ㎡ 。"
    read = Characters(original)
    (span,) = read.from_original([Span(5, 12, "值")])
    assert read.text[span.start : span.end] == "0.5m2"
    assert read.to_original([span]) == (Span(6, 11, "值"),)


@given(st.text(st.sampled_from("梁a1 ㎡…\t\u0301😀") | st.characters(), max_size=20))
def test_spans_never_overlap_in_the_original(original):
    read = Characters(original)
    spans = read.to_original(Span(place, place + 1, "字") for place in range(len(read.text)))
    assert all(0 <= span.start < span.end <= len(original) for span in spans)
    assert all(left.end <= right.start for left, right in pairwise(spans))


@given(st.lists(st.tuples(st.integers(0, 500), st.sampled_from("。，字")), max_size=6))
def test_windows_cover_the_text(clauses):
    text = "".join("字" * length + mark for length, mark in clauses)
    pieces = [text[start:end] for start, end in windows(text)]
    assert "".join(pieces) == text
    assert all(0 < len(piece) <= WINDOW for piece in pieces)


def test_a_window_ends_with_a_sentence_rather_than_a_clause():
    assert list(windows("字" * 119 + "。" + "字" * 40 + "，" + "字" * 139)) == [(0, 120), (120, 300)]
