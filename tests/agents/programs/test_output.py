"""The events here have the shapes that Claude Code 2.1 and Codex 0.177 print."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.claude_code.stream import read_stream
from skills_eval.agents.codex.events import add_log, read_events
from skills_eval.model.transcript import ToolCall

INIT = {"type": "system", "subtype": "init", "session_id": "s", "skills": ["totals"]}
SUCCESS = {"type": "result", "subtype": "success", "is_error": False}
STARTED = {"type": "thread.started", "thread_id": "t"}
COMPLETED = {"type": "turn.completed"}


def lines(*events):
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events)


def outline(output):
    return [[call.name for call in m.tool_calls] or m.content for m in output.messages]


def said(message_id, block, parent=None):
    message = {"id": message_id, "role": "assistant", "content": [block]}
    return {"type": "assistant", "message": message, "parent_tool_use_id": parent}


def text(words):
    return {"type": "text", "text": words}


def use(call_id, name, **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def answered(call_id, content, is_error=False):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": content}
    message = {"role": "user", "content": [block | {"is_error": is_error}]}
    return {"type": "user", "message": message}


def test_claude_codes_calls_are_grouped_and_paired():
    body = {"type": "user", "message": {"role": "user", "content": [text("The skill's body")]}}
    stream = lines(
        INIT,
        said("m1", use("a", "Skill", skill="totals")),
        said("m1", use("b", "Skill", skill="missing")),
        answered("b", "Unknown skill", is_error=True),
        answered("a", [text("Launching")]),
        body,
        said("m2", use("c", "Bash", command="ls"), parent="x"),
        said("m3", text("A sub-agent's words"), parent="x"),
        said("m4", text("完成\u2028了")),
        SUCCESS,
    )
    output = read_stream(f"a warning\n{stream}")
    expected = [["Skill", "Skill"], "Launching", "Unknown skill", ["Bash"], "", "完成\u2028了"]
    assert outline(output) == expected
    assert (output.finished, output.session_id, output.skills_used) == (True, "s", ["totals"])


@pytest.mark.parametrize(("prompt", "used"), [("/totals now", ["totals"]), ("/totals.csv", [])])
def test_a_slash_command_uses_its_skill(prompt, used):
    assert read_stream(lines(INIT, SUCCESS), prompt).skills_used == used


@pytest.mark.parametrize(
    ("ending", "finished", "problem"),
    [
        ({"is_error": True, "result": "API Error: 400"}, False, "API Error: 400"),
        ({"is_error": True, "subtype": "error_max_turns"}, False, "error_max_turns"),
        ({"is_error": True, "stop_reason": "refusal"}, True, ""),
        ({"result": "API Error: 400"}, True, ""),
    ],
)
def test_claude_codes_ending_is_read_from_its_fields(ending, finished, problem):
    output = read_stream(lines(INIT, SUCCESS | ending))
    assert (output.finished, output.problem) == (finished, problem)


def test_claude_codes_cost_is_this_turns_and_never_a_guess():
    def ending(cost, basis="list"):
        step = {"m": {"costUSD": cost, "costBasis": basis}}
        return SUCCESS | {
            "model_usage_since_last_result": step,
            "modelUsage": {"m": {"costUSD": 9}},
        }

    assert read_stream(lines(ending(1), ending(2))).cost_usd == 3
    assert read_stream(lines(ending(1, "unknown"))).cost_usd is None


def item(item_id, kind, stage="completed", **fields):
    return {"type": f"item.{stage}", "item": {"id": item_id, "type": kind, **fields}}


def command(item_id, line, stage="completed", exit_code=0):
    fields = {"command": f"/bin/bash -lc '{line}'", "aggregated_output": "out"}
    return item(item_id, "command_execution", stage, exit_code=exit_code, **fields)


def log(*payloads):
    return lines(*({"type": "response_item", "payload": payload} for payload in payloads))


def script(call_id, source):
    return {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": source}


def returned(call_id, words):
    return {"type": "custom_tool_call_output", "call_id": call_id, "output": [text(words)]}


def test_codexs_items_become_calls_with_results():
    output = read_events(
        lines(
            STARTED,
            item("0", "error", message="Model metadata not found"),
            command("1", "python3 test.py", "started", None),
            command("1", "python3 test.py", exit_code=1),
            item("2", "file_change", changes=[{"path": "a.py"}], status="completed"),
            command("3", "sleep 100", "started", None),
            item("4", "agent_message", text="Done."),
            COMPLETED,
        )
    )
    shell, patch = ["exec_command"], ["apply_patch"]
    assert outline(output) == [shell, "Exit code 1\nout", patch, "completed", shell, "out", "Done."]
    assert output.messages[0].tool_calls == [
        ToolCall("exec_command", {"cmd": "python3 test.py"}, "1")
    ]
    assert (output.finished, output.session_id) == (True, "t")


def test_a_failed_codex_turn_is_not_finished():
    output = read_events(lines(STARTED, {"type": "turn.failed", "error": {"message": "No."}}))
    assert (output.finished, output.problem) == (False, "No.")


def test_codexs_log_adds_the_last_turns_skills_and_refused_calls():
    def skill(name):
        return {"type": "message", "content": [text(f"<skill>\n<name>{name}</name>")]}

    ran = {"type": "item_completed", "item": {"type": "CommandExecution", "id": "exec-1"}}
    start = {"type": "task_started"}
    output = read_events(lines(STARTED, command("1", "ls"), COMPLETED))
    earlier = [start, skill("earlier"), script("z", "tools.a()"), returned("z", "old")]
    refused = [script("a", "tools.exec_command(rm)"), returned("a", "Rejected")]
    listed = [script("b", "tools.exec_command(ls)"), ran, returned("b", "out")]
    add_log(output, log(*earlier, start, skill("totals"), *refused, *listed))
    assert outline(output) == [["exec"], "Rejected", ["exec_command"], "out", ""]
    assert (output.skills_used, output.calls_visible) == (["totals"], True)


@pytest.mark.parametrize("delegates", [False, True])
def test_codexs_calls_are_not_all_visible_with_no_log_or_a_sub_agent(delegates):
    items = [item("1", "collab_tool_call", tool="spawn_agent")] if delegates else []
    output = read_events(lines(STARTED, *items, COMPLETED))
    add_log(output, log({"type": "task_started"}) if delegates else "")
    assert not output.calls_visible


_CLAUDE_EVENTS = [said("m", use("a", "Bash")), said("n", text("Hi")), answered("a", "ok"), INIT]
_CODEX_EVENTS = [command("1", "ls"), item("2", "agent_message", text="Hi"), item("3", "new_kind")]


@given(st.lists(st.sampled_from(_CLAUDE_EVENTS)), st.lists(st.sampled_from(_CODEX_EVENTS)))
def test_no_real_call_is_left_for_the_simulated_tools_to_run(claude, codex):
    for output in (read_stream(lines(*claude, SUCCESS)), read_events(lines(*codex, COMPLETED))):
        calls = [call.id for message in output.messages for call in message.tool_calls]
        assert calls == [m.tool_call_id for m in output.messages if m.role == "tool"]
        assert (output.messages[-1].role, output.messages[-1].tool_calls) == ("assistant", [])
