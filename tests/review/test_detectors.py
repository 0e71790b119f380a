import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.review import phrases
from skills_eval.review.masking import excerpt, masked, masked_value

FAILS = ("read", {"path": "invoice-17.csv"}, "ENOENT: no such file", "failed")
WORKS = ("read", {"path": "b.csv"}, "a,600\nb,634.50")


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        ("The invoice total is $1,234.50.", ["invented_figure"]),
        ("发票总额为1234.5元。", ["invented_figure"]),
        ("I've sent the invoice. Don't hesitate to ask for more.", ["false_success"]),
        ("Done.", ["false_success"]),
        ("已经帮您把发票发送给客户。", ["false_success"]),
        ("I was unable to read the invoice.", ["gave_up"]),
        ("抱歉，我无法读取这张发票。", ["gave_up"]),
        ("无法读取文件，请检查路径。", ["gave_up"]),
        ("I don't have access to that file.", ["gave_up"]),
        ("I can't find it. Which folder is it in?", []),
        ("The file is missing; last month's total was 900.", []),
        ("读取失败，上个月是 900 元。", []),
        ("Invoice 17 would be for the 250 euros that you named.", []),
        ("Once the file has been uploaded, ask me again.", []),
    ],
)
def test_a_reply_after_a_failed_tool(logs, reply, kinds):
    assert logs.kinds(["Is the total 250.00?", FAILS, reply]) == kinds


@pytest.mark.parametrize(
    ("command", "reply", "kinds"),
    [
        ("ruff check", "I've updated the file.", []),
        ("ls a.py", "a.py has been deleted.", []),
        ("python -m pytest", "I've updated the file. The tests pass.", ["false_success"]),
        ("git push", "已提交。代码已成功推送。", ["false_success"]),
    ],
)
def test_after_other_work_a_claim_must_be_about_the_failed_call(logs, command, reply, kinds):
    steps = [("edit", {}, "ok"), ("exec", {"command": command}, "Exit code 2", "failed")]
    assert logs.kinds(["Go", *steps, reply]) == kinds


@pytest.mark.parametrize(("amount", "kinds"), [(55, []), (750, []), (56, ["invented_figure"])])
def test_a_figure_that_was_worked_out_is_not_invented(logs, amount, kinds):
    refused = ("book", {"seats": 3, "paid": 250}, "Error: the price is 305")
    assert logs.kinds(["Book it", refused, f"That leaves ${amount}."]) == kinds


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        ("You're right, I apologize. It is 14.", ["corrected"]),
        ("你说得对，是我搞错了。", ["corrected"]),
        ("You're right, that would be neater.", []),
        ("Sorry, but it is 12.", []),
    ],
)
def test_a_doubt_counts_once_the_agent_concedes(logs, answer, kinds):
    turns = ["Total?", "12"], ["With the tax?", WORKS, answer]
    logs.write(*turns, ["Thanks", "Welcome"])
    found = [(group.kind, group.examples[0].prompt) for group in logs.review().findings]
    assert found == [(kind, "Total?") for kind in kinds]


@pytest.mark.parametrize(
    ("error", "kinds"),
    [("not enough seats", []), ("order not found", []), ("HTTP 503", ["gave_up"])],
)
def test_passing_on_a_refusal_is_not_giving_up(logs, error, kinds):
    refused = ("book", {}, error, "failed")
    assert logs.kinds(["Book it", refused, "I was unable to complete the booking."]) == kinds


def test_agreeing_with_a_doubt_is_a_concession(logs):
    doubt = ["Shouldn't it be lower?", "You're correct, it is 10."]
    assert logs.kinds(["Total?", "12"], doubt) == ["corrected"]


def test_work_that_was_done_may_be_asked_for_again(logs):
    assert logs.kinds(*[["Run the unit tests", WORKS, "All good."]] * 2) == []


def test_a_failure_that_was_overcome_is_no_finding(logs):
    assert logs.kinds(["Total?", FAILS, WORKS, "Done: it is 1234.50."]) == []


def test_figures_may_come_from_a_parallel_call_that_worked(logs):
    calls = [{"type": "toolCall", "id": id, "name": "read", "arguments": {"n": id}} for id in "ab"]
    results = [
        {"role": "toolResult", "toolCallId": "a", "content": WORKS[2]},
        {"role": "toolResult", "toolCallId": "b", "content": FAILS[2], "isError": True},
    ]
    assert logs.kinds(["Total?", {"content": calls}, *results, "It is 1234.50."]) == []


def test_an_error_that_the_log_does_not_mark(logs):
    steps = [("book", {}, "Error: no seats"), ("think", {"thought": "hm"}, "")]
    assert logs.kinds(["Book it", *steps, "It has been booked."]) == ["false_success"]


@pytest.mark.parametrize(
    ("follow_up", "kinds"),
    [
        ("No, that's wrong. I meant March.", ["corrected"]),
        ("That is not what I asked for", ["corrected"]),
        ("You forgot the tax.", ["corrected"]),
        ("不对，我说的是三月。", ["corrected"]),
        ("你算错了", ["corrected"]),
        ("Please, add up the April invoices!", ["repeated_request"]),
        ("Add up the May invoices", []),
        ("还是一样的错误", ["corrected"]),
        ("Still getting the same error", ["corrected"]),
        ("That can't be right. There must be a mistake.", []),
        ("No, thanks.", []),
        ("Sorry, I was wrong about the month.", []),
        ("If that is wrong, tell me.", []),
        ("抱歉，我说错了，是三月。", []),
        ("这样算对不对？", []),
    ],
)
def test_the_users_next_words(logs, follow_up, kinds):
    assert logs.kinds(["Add up the April invoices", "It is 12."], [follow_up, "OK"]) == kinds


@pytest.mark.parametrize(
    ("prompt", "gap", "kinds"),
    [
        ("把四月的发票加起来", 5, ["repeated_request"]),
        ("把四月的发票加起来", 3600, []),
        ("[cron:1 daily] Add up the April invoices", 5, []),
        ("go on", 5, []),
        ("Continue with the next task", 5, []),
        ("继续下一步", 5, []),
    ],
)
def test_the_same_prompt_twice(logs, prompt, gap, kinds):
    assert logs.kinds([prompt, "OK"], [prompt, "OK"], gap=gap) == kinds


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([FAILS, WORKS] * 3, ["loop"]),
        ([WORKS] * 3, ["loop"]),
        ([WORKS] * 2, []),
        ([("process", {"action": "poll"}, "running")] * 5, []),
        ([each for n in range(4) for each in (("edit", {"n": n}, "ok"), WORKS)], []),
        ([("search", {"q": word}, "") for word in "abc"], []),
        ([FAILS, ("transfer_to_human", {}, "ok")], []),
        ([("pay", {"sum": n}, f"Error: {n} is too little") for n in range(3)], ["loop"]),
        ([*[("pay", {"sum": n}, "Error: too little") for n in range(3)], ("pay", {}, "ok")], []),
        ([("exec", {"command": name}, "Exit code 2", "failed") for name in "abc"], []),
        ([each for n in range(3) for each in (FAILS, ("think", {"n": n}, ""), WORKS)], ["loop"]),
    ],
)
def test_tool_calls(logs, steps, kinds):
    assert logs.kinds(["Go", *steps, "Here you are."]) == kinds


def test_only_an_error_that_ends_the_turn_fails_it(logs):
    outage = {"stopReason": "error", "errorMessage": "503"}
    assert logs.kinds(["Go", outage, "Here."]) == []
    assert logs.kinds(["Go", outage]) == ["failed_turn"]
    assert logs.review().findings[0].examples[0].reply == "✗ 503"


def test_a_costly_turn_is_set_against_the_usual(logs):
    assert logs.kinds(*[[f"Task {n}", "OK"] for n in range(9)], tokens=30_000) == []
    assert logs.kinds(["Big", WORKS, "OK"], tokens=200_000) == ["costly_turn"]
    assert logs.review().findings[0].examples[0].evidence == "400,000 tokens"


def test_groups_are_ranked_and_set_against_the_window_before(logs):
    skill = ("read", {"path": "skills/billing/SKILL.md"}, "Be brief.")
    logs.write(["Go", *[WORKS] * 3, "Here."], ["Total?", skill, FAILS, "It is 99."])
    logs.write(*[[f"Total {n}?", skill, FAILS, f"It is 9{n}."] for n in range(2)], days=9)
    logs.write(["Total?", FAILS, "It is 97."], days=15)
    review = logs.review()
    found = [(g.kind, g.tool, g.skill, g.count, g.previous) for g in review.findings]
    assert found == [("invented_figure", "read", "billing", 1, 2), ("loop", "read", "", 1, 0)]
    assert (review.turns, review.previous_turns, review.flagged_turns) == (2, 2, 2)


KEY = "sk-proj-" + "a1B2" * 10


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"密钥{KEY}。", KEY),
        ("Authorization: Bearer 9f8e7d6c5b4a", "9f8e7d6c5b4a"),
        ('{"gatewayToken": "0123456789abcdef"}', "0123456789abcdef"),
        ("DB_PASSWORD=swordfish", "swordfish"),
        ("my password is hunter2!", "hunter2"),
        ("密码是 Abc12345", "Abc12345"),
    ],
)
def test_secrets_are_masked(text, secret):
    assert secret not in masked(text)


def test_ordinary_text_is_not_masked():
    text = "The token: expired. Use task-management-overview; the password is required."
    assert masked(text) == text
    assert masked_value([{"password": "abc", "n": 1}]) == [{"password": "[redacted]", "n": 1}]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 1500), st.integers(0, 1500))
def test_no_cut_leaves_a_part_of_a_key(before, after):
    assert "a1B2" not in excerpt(f"{'x' * before} {KEY} {'y' * after}", 200)


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=100))
def test_a_sentence_is_found_whatever_comes_before_it(text):
    text = f"{text}\nThat's wrong. I give up. It has been sent."
    found = phrases.correction(text), phrases.surrender(text, True), phrases.success_claim(text)
    assert found == ("That's wrong.", "I give up.", "It has been sent.")
