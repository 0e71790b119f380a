"""Reading a session's history, whose items have the shapes that release 2026.9.6 sends."""

import pytest

from skills_eval.agents.openclaw.history import awaits_sub_agent, read_turn
from skills_eval.agents.openclaw.slot import leaves_state


def call(name, call_id="c1", **arguments):
    block = {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}
    return {"role": "assistant", "content": [block], "stopReason": "toolUse"}


def result(name, text="", call_id="c1", **fields):
    content = [{"type": "text", "text": text}]
    return {
        "role": "toolResult",
        "toolCallId": call_id,
        "toolName": name,
        "content": content,
    } | fields


def nested(name, text):
    inner = call(name, "c2")["content"][0] | {"parentToolCallId": "c1"}
    return {"role": "custom", "content": [inner, result(name, text, "c2", type="toolResult")]}


def said(text, **fields):
    return {"role": "assistant", "content": [{"type": "text", "text": text}]} | fields


@pytest.mark.parametrize(
    ("items", "name", "text"),
    [
        ([call("read"), result("read", "a")], "read", "a"),
        (
            [call("tool_call", id="cron"), nested("cron", "a"), result("tool_call", "{}")],
            "cron",
            "a",
        ),
        ([call("tool_call", id="openclaw:core:cron"), result("tool_call", "no")], "cron", "no"),
        ([call("exec", code="read()"), nested("read", "a"), result("exec", "{}")], "read", "a"),
        ([call("exec", code="1 + 1"), result("exec", "2")], "code_mode", "2"),
        ([result("exec", "Tool exec not found", isError=True)], "exec", "Tool exec not found"),
    ],
)
def test_each_call_shows_once_under_its_own_name(items, name, text):
    asked, answered = read_turn([{"role": "user", "content": "Go"}, *items, said("Done")]).messages
    [made] = asked.tool_calls
    assert (made.name, answered.content, answered.tool_call_id) == (name, text, made.id)


def test_words_before_a_call_failures_and_a_cut():
    failed = result("exec", "no\n\n(Command exited with code 3)", isError=False)
    output = read_turn(
        [said("Let me look."), call("exec"), failed, said("It", stopReason="length")]
    )
    assert output.messages[0].content == "Let me look."
    assert (output.failed_calls, output.cut_short) == ({"c1"}, "truncated")


def test_a_sub_agents_work_is_awaited_but_not_visible():
    items = [call("sessions_spawn"), result("sessions_spawn")]
    items += [call("sessions_yield", "c2"), result("sessions_yield", call_id="c2")]
    assert awaits_sub_agent(items) and awaits_sub_agent([*items, call("read", "c3")])
    assert not awaits_sub_agent([*items, said("Done", stopReason="stop")])
    assert not read_turn(items).calls_visible


@pytest.mark.parametrize(
    ("items", "left"),
    [
        ([call("exec", command="ls ~/.openclaw/workspace"), result("exec")], False),
        ([call("exec", command="cd . && openclaw cron add"), result("exec")], True),
        ([call("exec", command="sleep 99"), result("exec", "Command still running (…)")], True),
        ([call("memory_search"), result("memory_search", "memory_search timed out after")], True),
        ([call("tool_call", id="automations"), result("tool_call")], True),
    ],
)
def test_which_calls_may_leave_state_in_the_gateway(items, left):
    assert leaves_state(read_turn(items).messages) == left
