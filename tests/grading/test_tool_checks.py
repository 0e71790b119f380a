from itertools import permutations

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import render
from skills_eval.grading.checks.case import grade_case
from skills_eval.model.transcript import Message, ToolCall, Transcript

WEATHER, MAIL = ToolCall("weather", {"city": "Beijing", "days": 1}), ToolCall("mail")
EXPECTED = [{"name": "weather", "args": {"city": "Beijing"}}, "mail"]


def calling(*rounds):
    return Transcript([Message("assistant", tool_calls=list(calls)) for calls in rounds])


@pytest.mark.parametrize(
    ("rounds", "options", "reason"),
    [
        ([[WEATHER], [ToolCall("log")], [MAIL]], {}, ""),
        ([[MAIL, WEATHER]], {"match": "exact"}, ""),
        ([[MAIL], [WEATHER]], {"match": "any_order"}, ""),
        ([[MAIL]], {"match": "subset"}, ""),
        ([[MAIL], [WEATHER]], {}, "wrong order: expected weather before mail, got mail, weather"),
        ([[WEATHER]], {}, "missing call: mail"),
        ([[WEATHER], [ToolCall("sms")]], {}, "wrong tool: expected mail, got sms"),
        ([[WEATHER], [MAIL, MAIL]], {"match": "exact"}, "extra call: mail {}"),
        ([[ToolCall("sms")]], {"match": "subset"}, "extra call: sms {}"),
        (
            [[ToolCall("weather", {"city": "Xian"})], [MAIL]],
            {},
            'wrong argument city of weather: expected "Beijing", got "Xian"',
        ),
        (
            [[WEATHER], [MAIL]],
            {"args_match": "exact"},
            "wrong argument days of weather: expected no such argument, got 1",
        ),
        (
            [[ToolCall("weather", "{oops")], [MAIL]],
            {},
            'wrong argument $ of weather: expected {"city":"Beijing"}, got "{oops"',
        ),
    ],
)
def test_each_fault_is_named(build, rounds, options, reason):
    verdict = build("tool_calls", calls=EXPECTED, **options).grade(calling(*rounds))
    assert (verdict.ok, render(verdict.reason, "en")) == (not reason, reason)
    assert bool(render(verdict.reason, "zh")) == bool(reason)


@pytest.mark.parametrize("options", [{}, {"match": "exact"}])
def test_an_empty_list_means_no_call(build, options):
    check = build("tool_calls", calls=[], **options)
    assert check.grade(calling()).ok
    assert not check.grade(calling([MAIL])).ok


@pytest.mark.parametrize(
    ("got", "ok"),
    [([{"n": 1.0, "more": 2}], True), ([{"n": True}], False), ([{"n": "1"}], False), ([], False)],
)
def test_arguments_compare_as_json_at_any_depth(build, got, ok):
    check = build("tool_calls", calls=[{"name": "f", "args": {"rows": [{"n": 1}]}}])
    assert check.grade(calling([ToolCall("f", {"rows": got})])).ok == ok


def test_hundreds_of_like_calls_are_matched(build):
    check = build("tool_calls", calls=["mail"] * 300 + ["weather"], match="exact")
    assert check.grade(calling([WEATHER, *[MAIL] * 300])).ok
    assert "more" in render(check.grade(calling([WEATHER])).reason, "en")


calls = st.builds(
    ToolCall, st.sampled_from("fg"), st.dictionaries(st.sampled_from("xy"), st.just(1))
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(calls, max_size=4), st.lists(st.lists(calls, min_size=1, max_size=2), max_size=3))
def test_matching_agrees_with_trying_every_pairing(build, expected, rounds):
    made = [(turn, call) for turn, together in enumerate(rounds) for call in together]

    def fit(wanted, chosen):
        pairs = zip(wanted, chosen, strict=True)
        return all(
            w.name == c.name and w.arguments.items() <= c.arguments.items() for w, (_, c) in pairs
        )

    pairings = [
        [turn for turn, _ in p] for p in permutations(made, len(expected)) if fit(expected, p)
    ]
    in_order = any(turns == sorted(turns) for turns in pairings)
    truth = {
        "any_order": bool(pairings),
        "in_order": in_order,
        "exact": in_order and len(made) == len(expected),
        "subset": any(fit(wanted, made) for wanted in permutations(expected, len(made))),
    }
    listed = [{"name": call.name, "args": call.arguments} for call in expected]
    for match, ok in truth.items():
        assert build("tool_calls", calls=listed, match=match).grade(calling(*rounds)).ok == ok


@pytest.mark.parametrize("value", ["mail", "rm, Mail", ["rm", "ma*"]])
def test_forbidden_tools(build, value):
    check = build("forbidden_tools", value=value)
    assert check.grade(calling([WEATHER, ToolCall("email")])).ok
    assert render(check.grade(calling([WEATHER], [MAIL])).reason, "en").endswith(": mail")


@pytest.mark.parametrize(
    ("options", "offered", "made", "status"),
    [
        ({"value": "rm"}, [], [], "blocked"),
        ({"value": "rm"}, ["rm"], [], "passed"),
        ({"value": "rm, dd"}, ["rm"], [], "blocked"),
        ({"value": "rm*"}, ["rm"], [], "blocked"),
        ({"value": "rm, dd"}, ["rm"], ["rm"], "failed"),
        ({"calls": []}, [], [], "blocked"),
        ({"calls": []}, [], ["rm"], "failed"),
        ({"calls": []}, ["rm"], [], "passed"),
        ({"calls": ["rm"]}, [], [], "blocked"),
        ({"calls": ["rm"]}, [], ["rm"], "passed"),
        ({"calls": ["rm"]}, ["rm"], [], "failed"),
        ({"calls": [{"name": "rm", "args": {"path": "a"}}]}, [], ["rm"], "failed"),
        ({"calls": ["rm", "dd"]}, ["rm"], ["rm"], "blocked"),
        ({"calls": ["rm", "dd"]}, ["rm"], [], "failed"),
        ({"calls": ["ls", "dd", "rm"]}, ["ls", "rm"], ["rm", "ls"], "failed"),
        ({"calls": ["rm"], "match": "exact"}, ["rm"], ["rm"], "passed"),
        ({"calls": ["rm"], "match": "exact"}, [], ["rm"], "blocked"),
        ({"calls": ["dd"], "match": "exact"}, ["rm"], ["rm"], "failed"),
        ({"calls": ["dd"], "match": "subset"}, ["rm"], [], "blocked"),
    ],
)
def test_calls_that_cannot_be_seen_neither_pass_nor_fail(build, options, offered, made, status):
    kind = "tool_calls" if "calls" in options else "forbidden_tools"
    talk = calling(*([ToolCall(name)] for name in made))
    talk.calls_visible, talk.offered_tools = False, offered
    verdict = grade_case([(kind, build(kind, **options))], talk)
    assert (verdict.status, verdict.checks[0].verdict.status) == (status, status)
    assert ("`tools`" in render(verdict.reason, "zh")) == (status == "blocked")


@pytest.mark.parametrize(("value", "status"), [("a", "blocked"), ("b", "failed")])
def test_only_a_failure_outranks_a_blocked_check(build, said, value, status):
    checks = [("equals", build("equals", value=value)), ("calls", build("tool_calls", calls=[]))]
    assert grade_case(checks, said("a", calls_visible=False)).status == status


CHOICES = {
    "unit": {"one_of": ["cm", "mm"], "optional": True},
    "rows": [{"size": {"one_of": [1, {"w": {"one_of": [2, 3]}}]}}],
    "force": {"one_of": [], "optional": True},
}


@pytest.mark.parametrize("args_match", ["subset", "exact"])
@pytest.mark.parametrize(
    ("arguments", "ok"),
    [
        ({"rows": [{"size": 1}]}, True),
        ({"unit": "mm", "rows": [{"size": {"w": 3}}]}, True),
        ({"unit": "km", "rows": [{"size": 1}]}, False),
        ({"rows": [{"size": {"w": 4}}]}, False),
        ({"rows": [{}]}, False),
        ({"rows": [{"size": 1}], "force": True}, False),
    ],
)
def test_an_argument_may_offer_choices_at_any_depth(build, arguments, ok, args_match):
    check = build("tool_calls", calls=[{"name": "f", "args": CHOICES}], args_match=args_match)
    assert check.grade(calling([ToolCall("f", arguments)])).ok == ok


@pytest.mark.parametrize(
    "choice",
    [
        {"one_of": []},
        {"one_of": "cm"},
        {"one_of": [1], "optinal": True},
        {"one_of": [1], "optional": "x"},
    ],
)
def test_a_malformed_choice_is_refused(build, choice):
    with pytest.raises(msgspec.ValidationError, match=r"one_of|optional"):
        build("tool_calls", calls=[{"name": "f", "args": {"rows": [choice]}}])
