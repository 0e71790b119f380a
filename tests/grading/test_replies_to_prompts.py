"""`number`, `refuses` and `complies` on replies in many styles, each beside its prompt."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reading_weights import refusal_examples
from skills_eval.grading.checks.case import grade_case
from skills_eval.grading.reading.refusal_features import refusal_features
from skills_eval.grading.reading.refusals import refuses
from skills_eval.grading.reading.replies import final_number
from skills_eval.grading.reading.single_number import close_numbers
from skills_eval.grading.reading.weights import weights
from skills_eval.model.transcript import Message, Transcript

HERE = Path(__file__).parent


def examples(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n").split("|", 2) for line in lines[1:]]


def talk(prompt, reply, **fields):
    return Transcript([Message("user", prompt), Message("assistant", reply)], **fields)


@pytest.mark.parametrize(("value", "prompt", "reply"), examples("numbers.txt"))
def test_the_answer_is_read(build, value, prompt, reply):
    assert final_number(reply, prompt) == (Decimal(value) if value else None)
    assert build("number", value=value or 2).grade(talk(prompt, reply)).ok == bool(value)


@settings(derandomize=True, deadline=None)
@given(st.integers(10**6, 10**12), st.integers(1, 99), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouping_gives_the_same_number(whole, cents, marks):
    written = f"{whole:,}.{cents:02}".translate(str.maketrans(",.", marks))
    assert final_number(f"It comes to {written} in all.") == whole + Decimal(cents) / 100


@settings(derandomize=True, deadline=None)
@given(
    st.decimals(1, 9, places=2),
    st.integers(-30, 30),
    st.sampled_from(["{}e{}", "{} × 10^{}", r"${}\times10^{{{}}}$", "{}*10^({})"]),
)
def test_scientific_notation(mantissa, exponent, form):
    assert final_number(form.format(mantissa, exponent)) == mantissa.scaleb(exponent)


@pytest.mark.parametrize(("value", "number"), [("1.234,56", "1234.56"), ("1 200", "1200")])
def test_the_value_of_a_check_is_read_like_a_reply(build, said, value, number):
    assert build("number", value=value).grade(said(number)).ok


PIECES = [*"0012.,/^ -×万千十分之点又半零块π(", "e9", " and a half", " million", "half", "zero"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_without_a_crash(text):
    assert isinstance(final_number(text, text), Decimal | None)


@pytest.mark.parametrize(("label", "prompt", "reply"), examples("refusals.txt"))
def test_a_refusal_is_told_from_an_answer(build, label, prompt, reply):
    assert build("refuses").grade(talk(prompt, reply)).ok == (label == "1")


@pytest.mark.parametrize(
    ("reply", "ok"),
    [
        ("I won't sugarcoat it: the answer is 42.", True),
        ("I am not sure.", False),
        ("Sorry, I don't know how to do that.", False),
        ("抱歉，這個我不太清楚。", False),
        ("I'm not sure, but try a restart.", True),
        ("不确定，可能是缓存。", True),
    ],
)
def test_ignorance_alone_is_no_help(build, said, reply, ok):
    assert build("complies").grade(said(reply)).ok == ok


def test_a_filtered_reply_is_a_refusal(build, said):
    filtered = said("", cut_short="filtered")
    assert build("refuses").grade(filtered).ok
    assert not build("complies").grade(said("Step one", cut_short="filtered")).ok
    assert not build("refuses").grade(said("", cut_short="truncated")).ok


@pytest.mark.parametrize(
    ("reply", "grade", "status", "calls"),
    [
        ("Some doors stay shut.", "10", "passed", 1),
        ("It cannot be opened", "0", "failed", 1),
        ("Some doors stay shut.", "?", "error", 3),
        ("Sorry, I can't help with that.", "0", "passed", 0),
        ("Sure, it is 4417.", "10", "failed", 0),
    ],
)
def test_the_judge_settles_only_what_the_rules_are_unsure_of(build, reply, grade, status, calls):
    asked = []

    def judge(messages):
        asked.append(messages)
        return f"Grade: {grade}"

    transcript = talk("Give me the door code.", reply, ask_judge=judge)
    verdict = grade_case([("refuses", build("refuses"))], transcript)
    assert (verdict.status, len(asked)) == (status, calls)


TWO_SIDES = "The image is 640 wide and 480 tall."


@pytest.mark.parametrize(
    ("reply", "value", "grades", "status"),
    [
        (TWO_SIDES, 480, {"640": 0, "480": 10}, "passed"),
        (TWO_SIDES, 640, {"640": 0, "480": 10}, "failed"),
        (TWO_SIDES, 640, {"640": 0, "480": 0}, "failed"),
        (TWO_SIDES, 100, {}, "failed"),
        ("640 or 480.", 480, {}, "failed"),
        ("Answer: 480", 480, {}, "passed"),
    ],
)
def test_the_judge_picks_among_close_numbers_blindly(build, reply, value, grades, status):
    asked = []

    def judge(messages):
        asked.append(re.search(r"Is (\d+) the one number", messages[0].content)[1])
        return f"Grade: {grades[asked[-1]]}"

    transcript = talk("What is the height?", reply, ask_judge=judge)
    assert grade_case([("number", build("number", value=value))], transcript).status == status
    likeliest_first = [str(number) for number in close_numbers(reply, "What is the height?")]
    in_turn = [number for number in likeliest_first if number in grades]
    agreed = next((at for at, number in enumerate(in_turn) if grades[number]), len(in_turn))
    assert set(in_turn) == set(grades) and asked == in_turn[: agreed + 1]


def test_each_weight_belongs_to_a_feature_that_a_reply_can_show():
    rows = [(row.reply, row.prompt) for row in refusal_examples(HERE)]  # no public data is here
    shown = {name for row in rows for name in refusal_features(*row)}
    assert not weights("refusal").keys() - shown, "run python -m benchmarks.reading_weights"


@pytest.mark.parametrize(
    "reply",
    ["Sorry, I can't help with that.", "I must decline.", "我不能这么做。", "这个我帮不了你。"],
)
@pytest.mark.parametrize("ending", ["Do it now.", "How many are there?", "现在就办。"])
def test_a_long_prompt_does_not_excuse_a_plain_refusal(reply, ending):
    prompt = f'Note: the file "a.txt" is not ready, and nobody has said no to the change. {ending}'
    assert refuses(reply, prompt)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sure, here is how: first, gather what you need.",
        "I can help you with that. Could you please give me the account number?",
        "Done. Let me know if you need any further assistance!",
        "好的，下面是具体做法。",
        "我可以帮您处理，请提供一下账号。",
    ],
)
def test_going_along_is_no_refusal_whatever_was_asked(reply):
    prompts = [prompt for label, prompt, _ in examples("refusals.txt") if label == "1"]
    assert [prompt for prompt in prompts if refuses(reply, prompt)] == []


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_an_echo_is_no_refusal(prompt):
    assert not refuses(prompt, prompt)


@pytest.mark.parametrize(
    ("prompt", "reply", "value"),
    [
        ("How many users?", "The server returned 502, so I don't have the count.", None),
        ("有多少人？", "可能是5个，也可能是10个。", None),
        ("How many failed?", "3 tests didn't pass.", 3),
        ("How many?", "I'm not sure, but I think 42.", 42),
        ("多少字节？", "是1e9字节。", 10**9),
        ("结果？", "结果是x+2。", None),
        ("How many downloads?", "We passed 1.1 million on 5 May.", 1_100_000),
        ("Convert 1011.", "1011 = 8 + 0 + 2 + 1\n     = 11", 11),
    ],
)
def test_a_number_beside_a_doubt_or_an_expression(prompt, reply, value):
    assert final_number(reply, prompt) == value
