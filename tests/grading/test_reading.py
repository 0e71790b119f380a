import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.grading.reading.confidence import stated_confidence
from skills_eval.grading.reading.folding import normalise
from skills_eval.grading.reading.json_values import json_in, lookup, same_json
from skills_eval.grading.reading.replies import (
    final_answer,
    final_number,
    mentioned,
    mentions,
    numbers_in,
)

seeded = settings(derandomize=True, deadline=None)
scalars = st.none() | st.booleans() | st.integers(-999, 999) | st.text('ab{}[]"\\中', max_size=5)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner), max_leaves=8
)


def test_normalise_folds_case_width_markdown_and_space():
    assert normalise("## **Ｈｅｌｌｏ**,\r\n  `my_var` _now_") == "hello, my_var now"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Thinking.\n**Answer:** Oslo", "Oslo"),
        ("答案：\n- 甲\n- 乙", "- 甲\n- 乙"),
        ("So the answer is Oslo", "Oslo"),
        ("Answer: Oslo\nConfidence: 80%", "Oslo"),
        ("Oslo", "Oslo"),
    ],
)
def test_final_answer(reply, answer):
    assert final_answer(reply) == answer


@pytest.mark.parametrize(
    ("text", "term", "expected"),
    [
        ("711", "11", False),
        ("11.5", "11", False),
        ("11,500", "11", False),
        ("room 11.", "11", True),
        ("共11个", "11", True),
        ("101,102", "101", True),
        ("101,102", "102", True),
        ("Annabel", "Anna", False),
        ("anna's", "Anna", True),
        ("请联系李娜处理", "李娜", True),
        ("用Redis缓存", "redis", True),
        ("3 号会议室", "3号会议室", True),
        ("~~hunter2~~", "hunter2", True),
        ("anything", "", False),
    ],
)
def test_mentions(text, term, expected):
    assert mentions(text, term) == expected


def test_mentioned_keeps_the_order_of_the_text():
    assert mentioned("db-2, then db, then db-2", ["db", "db-2", "web"]) == ["db-2", "db"]


def test_numbers_in():
    assert numbers_in("3-5 of T-9 cost $1,200.50, -2%") == [3, 5, Decimal("1200.5"), -2]
    assert numbers_in("一亿二千万、3万5000和5千克") == [120_000_000, 35_000, 5]


@seeded
@given(st.integers(0, 10**9), st.integers(1, 9))
def test_a_number_is_read_whole(number, digit):
    assert final_number(f"It comes to ${number:,}.") == number
    assert final_number(f"共{digit}{number}元") == int(f"{digit}{number}")


def test_an_answer_is_found_at_the_end_of_a_huge_reply():
    assert final_number("1, 2 and (3 " * 100_000 + "\nAnswer: 42") == 42


@pytest.mark.parametrize(
    ("reply", "confidence"),
    [
        ("Answer: 5\n**Confidence:** 80%", 0.8),
        ("置信度：８０％", 0.8),
        ("confidence = 0.8", 0.8),
        ("Confidence (0-100): 80", 0.8),
        ("Confidence: 8/10", 0.8),
        ("I am 80% sure.", 0.8),
        ("我有80%的把握", 0.8),
        ("0.8", 0.8),
        ("Confidence: 0%", 0),
        ("Confidence: 1%", 0.01),
        ("Confidence: 150%", None),
        ("Answer: 80%", None),
    ],
)
def test_stated_confidence(reply, confidence):
    assert stated_confidence(reply) == confidence


@seeded
@given(
    st.dictionaries(st.text("ab"), values),
    st.sampled_from(["{}", "Here:\n```json\n{}\n```\nOK?", "It is {}, {{sic}}."]),
)
def test_json_is_found_in_chatter(value, wrapper):
    assert same_json(json_in(wrapper.format(json.dumps(value))), value)


@pytest.mark.parametrize(
    "reply", ["", "no JSON", '{"a": {"b": 1}, oops}', '{"a": [1]', "[" * 9999, '{"a": NaN}']
)
def test_broken_json_is_not_mended(reply):
    with pytest.raises(ValueError):
        json_in(reply)


DATA = {"a": {"b": [{"c": 1}, {"c": None}]}, "x-id": 2, "城市": "北京", "p.q": 3, "7": 4}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("a.b[0].c", 1), ("a.b.0.c", 1), ("$.a.b[-1].c", None), ("x-id", 2), ("$.城市", "北京"),
        ("$['p.q']", 3), ("7", 4), ("$", DATA), ("length(a.b)", 2), ("a.b[?c==`1`].c", [1]),
    ],
)  # fmt: skip
def test_lookup(path, value):
    assert lookup(DATA, path) == value


@pytest.mark.parametrize("path", ["z", "a.b[2]", "a.b.c", "城市.0", "a.b[?c==`9`]", "length(z)"])
def test_an_absent_path(path):
    with pytest.raises(LookupError):
        lookup(DATA, path)


@pytest.mark.parametrize("path", ["", "a..b", "a[", "nosuch(a)"])
def test_a_bad_path(path):
    with pytest.raises(ValueError, match="path"):
        lookup(DATA, path)


def test_same_json():
    assert same_json({"a": [1]}, {"a": [1.0]})
    assert not same_json({"a": [True]}, {"a": [1]})
    assert not same_json("1", 1)
