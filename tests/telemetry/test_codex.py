import json

import pytest

USAGE = {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 20}


def event(kind, **more):
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def item(kind, **more):
    return {"type": "response_item", "payload": {"type": kind, **more}}


def said(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def tokens(number, recorded=True):
    total = {key: value * number for key, value in USAGE.items()}
    count = event("token_count", info={"last_token_usage": USAGE, "total_token_usage": total})
    return [{"type": "token_usage_record", "payload": {"usage": USAGE}}] * recorded + [count] * 2


def command(line, output):
    call = item("function_call", name="exec", call_id="c", arguments=json.dumps({"cmd": line}))
    return [call, item("function_call_output", call_id="c", output=output)]


def turn(name, *steps, **end):
    prompt = {"type": "UserMessage", "content": [{"type": "text", "text": "Fix it"}]}
    start = [event("task_started", turn_id=name), said("user", "# AGENTS.md")]
    return [*start, event("item_completed", item=prompt), *steps, event("task_complete", **end)]


def write(folder, rows, name="a", **about):
    rows = [{"type": "session_meta", "payload": {"cwd": "/app", **about}}, *rows]
    stamped = [row | {"timestamp": folder.at(1, second)} for second, row in enumerate(rows)]
    folder.write(f"sessions/2026/12/30/rollout-{name}.jsonl", stamped)


FAILS = command("make", "Process exited with code 2\nOutput:\nno rule")
WORKS = command("cat skills/fix/SKILL.md", "Process exited with code 0\nOutput:\nExit code: 3")


@pytest.mark.parametrize("recorded", [True, False])
def test_what_is_written_twice_counts_once(folder, recorded):
    steps = [*FAILS, *tokens(1, recorded), *WORKS, *tokens(2, recorded), said("assistant", "Done")]
    rows = [*turn("1", *steps, duration_ms=1500), *turn("2", error={"message": "429"})]
    write(folder, rows)
    write(folder, [*rows, {"type": "of-a-later-release"}, *turn("3", duration_ms=1500)], "fork")
    folder.expect("codex", turns=3, model_requests=3, provider_errors=1, total_tokens=240)
    folder.expect("codex", tool_calls=2, tool_failures=1, tool_recoveries=1, p50_latency_ms=1500)


def test_the_transcript(folder):
    skill = said("user", "<skill>\n<name>tidy</name>")
    write(folder, turn("1", skill, *FAILS, *WORKS, said("assistant", "Done")))
    [found] = folder.turns("codex")
    messages = found.transcript.messages
    assert [messages[0].content, found.transcript.reply] == ["Fix it", "Done"]
    assert found.transcript.calls[0].arguments == {"cmd": "make"}
    assert (found.failed_results, found.skills) == ([2], ["tidy", "fix"])


def test_an_older_release(folder):
    output = json.dumps({"output": "boom", "metadata": {"exit_code": 1}})
    write(folder, [event("user_message", message="Go"), *command("make", output)])
    folder.expect("codex", turns=1, tool_failures=1)


def test_subagents_add_no_turn_and_evaluations_nothing(folder):
    write(folder, turn("1", *WORKS), source={"subagent": "review"})
    write(folder, turn("2", *WORKS), "ours", cwd="/tmp/smartness-eval-1")
    write(folder, [*turn("3"), {"type": "of-a-later-release"}], "main")
    folder.expect("codex", turns=1, tool_calls=1, unknown_records=1)
