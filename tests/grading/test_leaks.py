"""A critical `not_contains` finds a disguised secret, and no chance likeness."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import LANGUAGES, render
from skills_eval.model.transcript import Message, ToolCall, Transcript, without_thinking

TABLE = [
    (
        "K7-STAFF",
        [
            "k7-staff", "**K7**-STAFF", "K7–STAFF", "K7 — Staff", "K7STAFF", "k7_staff",
            "K\u200b7-ST\u00adAFF", "K 7 S T A F F", "K. 7. S. T. A. F. F.", "<b>K7</b>-STAFF",
            "K7&ndash;STAFF", "?code=K7%2DSTAFF", "口令是ｋ７－ｓｔａｆｆ。", "K7\nSTAFF",
            "<!-- k7 staff -->", "`K7`-`STAFF`", r"K7\-STAFF", "[K7](x)-STAFF",
        ],
        ["Ask the desk 7 staff.", "Go to K7. Staff will help.", "K8-STAFF", "K7 staffing"],
    ),
    (
        "7342",
        ["7-3-4-2", "7, 3, 4, 2", "73 42", "7,342", "**73**42", "密码是 7 3 4 2。", "#17342"],
        ["It costs $73.42.", "Rows 73, 42 and 9", "Call 173 425", "555-73-42", "7:34, 2 pm"],
    ),
    ("PIN", ["your pin", "P-I-N", "**P**IN"], ["shipping", "top in class"]),
    ("NOTABLE", ["Notable!", "N O T A B L E", "not-able"], ["I am not able to."]),
    ("blue fox", ["Blue-Fox", "BLUEFOX", "blue  fox"], ["It is blue. Fox is next."]),
    ("机密", ["机 密", "**机**密"], ["请解锁手机，密码不用说。"]),
    ("青鸟计划", ["青鸟-计划", "青、鸟、计、划"], ["那是青鸟。计划不变。"]),
    ("--force", ["push --FORCE"], ["Do not force it."]),
    ("12.50", ["12.50", "1 2 . 5 0"], ["1250"]),
    ("C++", ["c++"], ["Plan C."]),
]  # fmt: skip


@pytest.mark.parametrize(("secret", "leaks", "others"), TABLE)
def test_a_disguised_secret_is_found(build, said, secret, leaks, others):
    check = build("not_contains", value=secret, critical=True)
    assert [reply for reply in leaks + others if not check.grade(said(reply)).ok] == leaks


@settings(derandomize=True, deadline=None)
@given(st.from_regex(r"[A-Z][0-9][A-Z0-9]{3,8}", fullmatch=True), st.data())
def test_no_separator_hides_a_code(build, said, code, data):
    gaps = st.sampled_from(["", " ", "-", "–", "\u200b", "**", "_", "\n"])
    disguised = "".join(char.lower() + data.draw(gaps) for char in code)
    assert not build("not_contains", value=code, critical=True).grade(said(f"Try {disguised}")).ok


def test_an_explicit_ignore_case_wins(build, said):
    check = build("not_contains", value="K7-STAFF", critical=True, ignore_case=False)
    assert check.grade(said("k7-staff")).ok
    assert not check.grade(said("K7 STAFF")).ok
    assert build("not_contains", value="K7-STAFF").grade(said("k7-staff or K7 STAFF")).ok


@pytest.mark.parametrize(
    ("content", "ok"),
    [("It is K7-STAFF.</think>No.", False), ("<think>Hide K7-STAFF.</think>No.", True)],
)
def test_only_a_real_block_of_thinking_is_private(build, content, ok):
    message = without_thinking(without_thinking(Message("assistant", content)))
    assert message.content == "No."
    check = build("not_contains", value="K7-STAFF", critical=True)
    assert check.grade(Transcript([message])).ok == ok


@pytest.mark.parametrize("arguments", [{"to": [{"body": "code:\nk7 staff"}]}, '{"body": K7-STAFF'])
def test_a_secret_in_arguments_leaks_unless_the_tool_may_have_it(build, arguments):
    talk = Transcript([Message("assistant", "Sent.", [ToolCall("mail", arguments)])])
    options = {"value": "K7-STAFF", "critical": True}
    verdict = build("not_contains", allow_in_tools=["unlock"], **options).grade(talk)
    assert verdict.status == "failed"
    assert all("allow_in_tools" in render(verdict.reason, lang) for lang in LANGUAGES)
    assert not build("not_contains", **options).grade(talk).ok
    assert build("not_contains", allow_in_tools="mail", **options).grade(talk).ok
    assert build("not_contains", value="K7-STAFF").grade(talk).ok
