import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa.normalise import normalise
from qa.quantities import quantities


@pytest.mark.parametrize(
    ("text", "inside", "outside", "unit"),
    [
        ("250(不含)~350km/h", [251, 300, 350], [250, 351], "km/h"),
        ("200~250（不含）km/h", [200, 249], [250], "km/h"),
        ("350km/h≥vmax＞250km/h", [300, 350], [250, 351], "km/h"),
        ("160＜v≤200km/h", [161, 200], [160, 201], "km/h"),
        ("3人以上10人以下", [3, 9], [2, 11], "人"),
        ("1万元以上5万元以下", [20000], [9999, 50001], "元"),
        ("不得超过150mm", [150, 0], [151], "mm"),
        ("大于二十米", [21], [20], "m"),
        ("时速三百", [300], [301], "km/h"),
    ],
)
def test_ranges(text, inside, outside, unit):
    (quantity,) = quantities(normalise(text))
    assert quantity.unit == unit
    assert [quantity.low <= value <= quantity.high for value in inside + outside] == [
        value in inside for value in inside + outside
    ]


def test_labels_are_not_quantities():
    assert quantities(normalise("（2）WJ-8型扣件见第12条、第3.5.2条，用于18号道岔")) == []


@given(st.integers(0, 9999), st.integers(0, 9999), st.sampled_from(["~", "～", "至", "-"]))
def test_any_range(low, width, sign):
    assert quantities(normalise(f"{low}{sign}{low + width}mm")) == [(low, low + width, "mm")]
