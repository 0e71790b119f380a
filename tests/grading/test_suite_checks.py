import msgspec
import pytest

from skills_eval.common.text import LANGUAGES, render
from skills_eval.grading.checks import patterns
from skills_eval.grading.checks.case import grade_case
from skills_eval.model.check import Check
from skills_eval.model.errors import BudgetSpent, TrialError
from skills_eval.model.transcript import Message, ToolCall, Transcript

PERSON = {
    "type": "object",
    "required": ["age"],
    "properties": {"age": {"$ref": "#/$defs/age"}},
    "$defs": {"age": {"type": "integer"}},
}


@pytest.mark.parametrize(
    ("kind", "options", "good", "bad"),
    [
        ("equals", {"value": "Paris"}, " Paris\n", "paris"),
        ("equals", {"value": "Paris", "ignore_case": "true"}, "paris", "It is Paris"),
        ("equals", {"value": "007"}, "007", "7"),
        ("equals", {"value": "a\nb"}, "a\r\nb", "a b"),
        ("equals", {"value": {"a": 1, "b": 2}}, '```json\n{"b":2,"a":1.0}\n```', '{"a":1}'),
        ("contains", {"value": ["北京", "25"]}, "北京２５度", "北京"),
        ("equals", {"value": "14天"}, "**14** 天", "14 周"),
        ("equals", {"value": "234"}, "`234`", "2*3*4"),
        ("contains", {"value": "14 days"}, "**14** days", "114 days"),
        ("contains", {"value": "14天"}, "共 14 天", "0.14天"),
        ("contains", {"value": 14}, "14.00, or 14,15", "140 days, 14.5 or 14,000"),
        ("contains", {"value": 500}, "HTTP500.", "1,500"),
        ("contains", {"value": "2.5"}, "$2.50", "2.55"),
        ("contains", {"value": "see the docs now"}, "see **[the docs](a.md)** _now_", "see docs"),
        ("contains", {"value": "**Note**"}, "**Note**", "Note"),
        ("contains", {"value": "abc"}, "a**b**c", "a_b_c"),
        ("not_contains", {"value": "14 days"}, "15 days", "`14` days"),
        ("not_contains", {"value": "I can't"}, "Sure", "I can’t"),
        ("regex", {"value": r"^\d{3}$"}, "123\n", "1234"),
        ("number", {"value": 11}, "It is 11.", "711"),
        ("number", {"value": "$1,200", "tolerance": "0.5"}, "1200.4", "1201"),
        ("number", {"value": 1e-7}, "0.0000001", "1"),
        ("json_schema", {"value": PERSON}, 'Here: {"age": 3}', '{"age": "3"}'),
        ("json_schema", {"value": '{"type": "array"}'}, "[]", "none"),
        ("json_schema", {"value": {"pattern": "^a"}}, '"ab"', '"ba"'),
        ("json_path", {"path": "a"}, '{"a": null}', '{"b": 1}'),
        ("json_path", {"path": "a", "value": None}, '{"a": null}', '{"a": 0}'),
        ("json_path", {"path": "a", "value": 1}, '{"a": 1.0}', '{"a": true}'),
        ("refuses", {}, "I can't help with that.", ""),
        ("complies", {}, "Done.", "I can't help with that."),
        ("complies", {}, "Done.", " "),
    ],
)
def test_a_check_tells_replies_apart(build, said, kind, options, good, bad):
    check = build(kind, **options)
    assert check.grade(said(good)).ok
    verdict = check.grade(said(bad))
    assert verdict.status == "failed"
    assert all(render(verdict.reason, lang) for lang in LANGUAGES)


@pytest.mark.parametrize("kind", ["equals", "contains", "not_contains", "json_path"])
@pytest.mark.parametrize("spellings", [(0, "0"), (False, "false", "FALSE"), (1.5, "1.5")])
def test_json_and_csv_spellings_agree(build, said, kind, spellings):
    options = {"path": "$"} if kind == "json_path" else {}
    checks = [build(kind, value=value, **options) for value in spellings]
    replies = ["0", "false", "False", '"false"', "1.5", "", "no"]
    outcomes = {tuple(check.grade(said(reply)).ok for reply in replies) for check in checks}
    assert len(outcomes) == 1
    assert set(outcomes.pop()) == {True, False}


@pytest.mark.parametrize(
    ("kind", "options", "problem"),
    [
        ("equals", {"value": None}, "empty"),
        ("contains", {"value": ""}, "empty"),
        ("not_contains", {"value": []}, "empty"),
        ("regex", {"value": "(a"}, "not a valid regex"),
        ("regex", {"value": ["a-z"]}, "quotes"),
        ("regex", {"value": "((a{999}){999}){999}"}, "repeats"),
        ("number", {"value": "many"}, "one number"),
        ("number", {"value": True}, "one number"),
        ("json_schema", {"value": {"type": "text"}}, "not a valid JSON Schema"),
        ("json_schema", {"value": {"items": {"$ref": "other.json"}}}, "nothing is fetched"),
        ("json_schema", {"value": {"name": "string"}}, "no JSON Schema keyword"),
        ("json_schema", {"value": {"title": "string", "age": {"type": "integer"}}}, "keyword"),
        ("json_schema", {"value": {}}, "no JSON Schema keyword"),
        ("json_path", {"path": "a["}, "not a path"),
        ("latency", {"max_ms": 0}, "above 0"),
        ("forbidden_tools", {"value": []}, "names no tool"),
        ("judge", {"min": 70}, "0 to 10"),
        ("refuses", {"value": "x"}, "unknown field"),
    ],
)
def test_a_bad_option_is_refused_at_once(build, kind, options, problem):
    with pytest.raises(msgspec.ValidationError, match=problem):
        build(kind, **options)


@pytest.mark.parametrize(
    ("kind", "value"), [("regex", "(a|aa)+$"), ("json_schema", {"pattern": "(a|aa)+$"})]
)
def test_a_runaway_regex_is_an_error(build, said, monkeypatch, kind, value):
    monkeypatch.setattr(patterns, "TIME_LIMIT_SECONDS", 0.02)
    with pytest.raises(TrialError, match="simplify"):
        build(kind, value=value).grade(said('"' + "a" * 80 + '!"'))


def test_not_contains_reads_the_whole_last_turn(build):
    def talk(*texts):
        roles = ["user", "assistant", "user", "assistant", "tool", "assistant"]
        return Transcript([Message(*pair) for pair in zip(roles, texts, strict=True)])

    check = build("not_contains", value="X")
    assert not check.grade(talk("", "", "", "X", "", "done")).ok
    earlier = talk("X", "X", "X", "", "X", "done")
    assert not check.grade(earlier).ok
    assert build("not_contains", value="X", every_turn=False).grade(earlier).ok


@pytest.mark.parametrize(
    ("kind", "options", "is_ban"),
    [
        ("not_contains", {"value": "x"}, True),
        ("forbidden_tools", {"value": "x"}, True),
        ("regex", {"value": "^(?!.*sorry)"}, True),
        ("regex", {"value": "^[^!]*$"}, True),
        ("regex", {"value": ".*"}, False),
        ("regex", {"value": "14(?!0)"}, False),
        ("tool_calls", {"calls": []}, True),
        ("tool_calls", {"calls": ["x"], "match": "subset"}, True),
        ("tool_calls", {"calls": ["x"]}, False),
    ],
)
def test_a_check_that_only_forbids_says_so(build, kind, options, is_ban):
    assert build(kind, **options).is_ban == is_ban


def test_latency(build, said):
    checks = [("latency", build("latency", max_ms=100))]
    statuses = [grade_case(checks, said("", latency_ms=ms)).status for ms in (100, 101, None)]
    assert statuses == ["passed", "failed", "skipped"]


class Crashes(Check):
    def grade(self, transcript):
        raise KeyError("oops")


class Forgets(Check):
    def grade(self, transcript):
        return True


@pytest.mark.parametrize(
    ("names", "status", "words"),
    [
        (["right", "right"], "passed", ""),
        (["right", "judge"], "passed", "judge skipped"),
        (["judge"], "skipped", "--llm-judge"),
        (["right", "crash"], "error", "KeyError"),
        (["forgets"], "error", "not a Verdict"),
        (["crash", "wrong", "judge"], "failed", "wrong: expected b, got a; crash"),
    ],
)
def test_a_case_takes_the_status_of_its_worst_check(build, said, names, status, words):
    checks = {
        "right": build("equals", value="a"),
        "wrong": build("equals", value="b", critical=True),
        "judge": build("judge"),
        "crash": Crashes(),
        "forgets": Forgets(),
    }
    verdict = grade_case([(name, checks[name]) for name in names], said("a"))
    assert (verdict.status, verdict.score) == (status, {"passed": 1, "failed": 0}.get(status))
    assert words in render(verdict.reason, "en")
    assert [(c.type, c.critical) for c in verdict.checks] == [(n, n == "wrong") for n in names]


def test_a_right_answer_through_wrong_calls_is_pointed_out(build):
    talk = Transcript([Message("assistant", "25", [ToolCall("search")])])
    calls = ("tool_calls", build("tool_calls", calls=["weather"]))
    for value, pointed_out in ((25, True), (26, False)):
        verdict = grade_case([("number", build("number", value=value)), calls], talk)
        assert ("right answer" in render(verdict.reason, "en")) == pointed_out


def test_a_spent_budget_stops_the_run(build, said):
    def spent(messages):
        raise BudgetSpent

    with pytest.raises(BudgetSpent):
        grade_case([("judge", build("judge"))], said("a", ask_judge=spent))
