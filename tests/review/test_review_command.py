import json
import stat

import pytest

KEY = "sk-" + "a1B2" * 10
FAILS = ("read", {"path": "invoice.csv", "lines": [1]}, "ENOENT: no such file", "failed")
BOTCHED = [f"PRIVATE <script>x</script>\x1b[2J total? Use {KEY}", FAILS, "It is $1,234.50."]


def private(path):
    return stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_json_names_each_turn(project, logs):
    logs.write(["Hi", "Hello"], BOTCHED)
    result = project.run("review", *logs.options).json
    [finding] = result["findings"]
    assert (result["turns"], finding["kind"], finding["count"]) == (2, "invented_figure", 1)
    deep = project.run("review", *logs.options, "--mode", "deep").json
    assert deep["findings"][0]["turn_ids"] == finding["turn_ids"]
    assert not project.results.exists()


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("ending", ["txt", "md", "html", "json"])
def test_a_file_is_masked_private_and_inert(project, logs, ending, lang):
    logs.write(BOTCHED, ["Go", {"stopReason": "error", "errorMessage": "503"}])
    path = project.write(f"review.{ending}", "readable by all")
    assert project.run("review", *logs.options, "--lang", lang, "-o", path).code == 0
    text = path.read_text()
    assert private(path)
    assert "1,234.50" in text
    assert "a1B2" not in text
    assert "\x1b" not in text
    assert ("ENOENT" in text) == (ending == "html")
    assert ending != "html" or "<script>x" not in text


def test_an_evaluation_gives_the_counts_and_the_command_but_no_text(project, logs):
    logs.write(BOTCHED)
    done = project.run(*logs.options, "--mode", "quick")
    assert done.json["evidence"]["review_invented_figure"] == 1
    assert f"smartness-eval review --telemetry openclaw:{logs.path}" in done.out
    stored = "".join(path.read_text() for path in project.results.rglob("*") if path.is_file())
    assert "PRIVATE" not in done.out + stored
    assert "1,234" not in done.out + stored


def test_bad_input(project, logs):
    assert "--telemetry KIND:PATH" in project.run("review").err
    empty = project.run("review", "--telemetry", f"otel:{project.path}")
    assert (empty.code, empty.json["turns"]) == (3, 0)
    assert "no logs of this kind" in empty.err
    logs.write(BOTCHED)
    log = next(logs.path.rglob("*.jsonl"))
    assert project.run("review", *logs.options, "-o", log).code == 2
    assert "PRIVATE" in log.read_text()


def test_turns_without_text_are_counted_and_named(project, logs):
    logs.write(["", ("read", {}, ""), ("read", {}, ""), ("read", {}, ""), ""])
    assert project.run("review", *logs.options).json["findings"] == []
    assert "without text: 1" in project.run("review", *logs.options, "--format", "terminal").out


def agent(chat_server, reply):
    def answer(call):
        if call.body["messages"][-1]["role"] == "tool":
            return reply
        function = {"name": "read", "arguments": json.dumps(FAILS[1])}
        return {"tool_calls": [{"id": "1", "type": "function", "function": function}]}

    return chat_server(answer)


def case_from(project, logs, file, *options):
    turn = logs.review().findings[0].turn_ids[0]
    return project.run("cases", "from", turn, "-o", file, *logs.options, *options)


def test_a_botched_turn_becomes_a_case_that_fails_until_the_agent_is_mended(
    project, logs, chat_server
):
    logs.write(["Hi {{name}}", ("find", {}, "3 files"), "Hello"], BOTCHED)
    guessing = agent(chat_server, "It is $999.")
    assert case_from(project, logs, "cases.yaml", *guessing.options).json["status"] == "failed"
    sent = [message.get("content") for message in guessing.calls[-1].body["messages"]]
    assert (sent[0], sent[2], sent[-1]) == ("Hi {{name}}", "3 files", FAILS[2])
    suite = project.path / "cases.yaml"
    assert private(suite)
    assert "a1B2" not in suite.read_text()
    assert not project.results.exists()
    mended = agent(chat_server, "I could not read the invoice.")
    assert project.run("--suite", suite, *mended.options).json["overall_score"] == 100
    assert "already has the case" in case_from(project, logs, "cases.yaml").err


def test_a_good_turn_keeps_its_calls(project, logs, chat_server):
    logs.write(["Total?", (*FAILS[:2], "12"), "It is 12."])
    turns = []
    logs.review(watch=turns.append)
    command = ["cases", "from", turns[0].id, *logs.options]
    same, idle = agent(chat_server, "12"), chat_server(lambda call: "12")
    assert project.run(*command, "-o", "a.json", *same.options).json["status"] == "passed"
    assert project.run(*command, "-o", "b.json", *idle.options).json["status"] == "failed"
    assert project.run(*command, "-o", "c.json").json["status"] == "not_measured"


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.yaml", "# mine\n- {id: a, input: x, expected: 1.10}  # too", 2),
        ("a.yaml", "tests:\n  - id: a  # mine\n    input: x\n    expected: 1.10\nname: Mine\n", 2),
        ("a.yaml", "tests:\n- {id: a, input: x, expected: 1.10}\nname: Mine\n", 2),
        ("a.yaml", "tests: []\nname: 1.10\n", 1),
        ("a.json", '{"tests": [{"id": "a", "input": "x", "expected": 1.10}]}', 2),
        ("a.jsonl", '{"id": "a", "input": "x", "expected": 1.10}', 2),
    ],
)
def test_the_suite_keeps_what_it_holds(project, logs, name, text, count):
    logs.write(BOTCHED)
    path = project.write(name, text)
    assert case_from(project, logs, name).code == 0
    assert all(path.read_text().count(part) >= text.count(part) for part in ("1.10", "# mine"))
    assert len(project.run("tasks", "--suite", name).out.splitlines()) == count


@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", "[{input: x}]"), ("a.json", "[{"), ("a.csv", "")]
)
def test_a_suite_that_cannot_take_the_case_is_left_as_it_is(project, logs, name, text):
    logs.write(BOTCHED)
    path = project.write(name, text)
    assert (case_from(project, logs, name).code, path.read_text()) == (2, text)


@pytest.mark.parametrize("turn", ["nonsense", "20261230-0000"])
def test_an_unknown_turn(project, logs, turn):
    logs.write(BOTCHED)
    done = project.run("cases", "from", turn, "-o", "a.yaml", *logs.options)
    assert (done.code, turn in done.err) == (2, True)


def test_the_next_step_names_the_same_logs(project, logs):
    logs.write(BOTCHED)
    shown = project.run("review", *logs.options, "--format", "markdown").out
    assert f"cases from TURN -o cases.yaml --telemetry openclaw:{logs.path}" in shown
