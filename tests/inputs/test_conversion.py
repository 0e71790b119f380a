from typing import Literal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.inputs.conversion import ConversionError, convert
from skills_eval.inputs.settings.section import Section, Weight


class Inner(Section):
    name: str
    low: int = 0

    def __post_init__(self):
        if self.low > 9:
            raise ValueError("low is too high")


class Outer(Section):
    on: bool = True
    mode: Literal["quick", "deep"] = "quick"
    tags: list[str] = []
    shares: dict[Literal["a", "b"], Weight] = {}
    inner: str | list[Inner] | None = None


def test_plain_meanings_are_mended_in_place():
    data = {"on": "No", "mode": "Deep", "tags": "X", "shares": None, "inner": [{"name": 7}]}
    meant = Outer(on=False, mode="deep", tags=["X"], inner=[Inner(name="7")])
    assert convert(data, Outer) == msgspec.convert(data, Outer, strict=False) == meant


@pytest.mark.parametrize(
    ("data", "place", "said"),
    [
        ({"tagz": []}, ["tagz"], "unknown key `tagz`. Did you mean `tags`?"),
        ({"shares": {"a": 1, "b": -1}}, ["shares", "b"], "expected a number at least 0 and"),
        ({"shares": {"c": 1}}, ["shares", "c"], "Use one of: a, b."),
        ({"inner": {}}, ["inner"], "expected text or a list, got a mapping"),
        ({"inner": [{"name": None}]}, ["inner", 0], "missing key `name`"),
        ({"inner": [{"name": "x", "low": 10}]}, ["inner", 0], "low is too high"),
        ({"on": "maybe"}, ["on"], "expected true or false, got `maybe`"),
    ],
)
def test_a_mistake_has_its_place_and_plain_words(data, place, said):
    with pytest.raises(ConversionError) as caught:
        convert(data, Outer)
    assert caught.value.place == place
    assert said in str(caught.value)


KEYS = st.sampled_from(["on", "mode", "tags", "shares", "inner", "name", "low", "a"])
LEAVES = st.sampled_from([None, True, 7, -1.5, "yes", "Deep", "12", ""])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_value_is_mended_for_good_or_blamed_at_a_real_place(data):
    try:
        assert convert(data, Outer) == msgspec.convert(data, Outer, strict=False)
    except ConversionError as error:
        for step in error.place:
            data = data[step]
