import base64
import json
from datetime import datetime
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skills_eval.traces import otel

START = int(datetime.fromisoformat("2026-12-30T00:00:00Z").timestamp())


def span(name, parent, at, attributes, trace=1, error=None, took=1):
    def typed(value):
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"stringValue": value if isinstance(value, str) else json.dumps(value)}

    return {
        "traceId": f"{trace:032x}",
        "spanId": name,
        "parentSpanId": parent,
        "startTimeUnixNano": f"{START + 100 * trace + at}000000000",
        "endTimeUnixNano": f"{START + 100 * trace + at + took}000000000",
        "attributes": [{"key": key, "value": typed(value)} for key, value in attributes.items()],
        "status": {"code": 2, "message": error} if error else {},
    }


def text(role, content):
    return {"role": role, "parts": [{"type": "text", "content": content}]}


def chat(sent, answer):
    usage = {"gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 20}
    messages = {"gen_ai.input.messages": sent, "gen_ai.output.messages": [answer]}
    return {"gen_ai.operation.name": "chat", **usage, **messages}


AGENT = {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 200}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "read"}
ASKED, ANSWER = text("user", "Total?"), text("assistant", "It is 42.")
CALL = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "read"}]}
COUNTS = {"turns": 1, "model_requests": 2, "total_tokens": 240, "tool_calls": 1}
COUNTS |= {"tool_failures": 1, "p50_latency_ms": 9000, "damaged_files": None}


def run(trace=1):
    return [
        span("ask", "agent", 1, chat([ASKED], CALL), trace),
        span("tool", "agent", 3, TOOL, trace, error="no such file"),
        span("answer", "agent", 5, chat([ASKED, CALL], ANSWER), trace),
        span("agent", "http", 0, AGENT, trace, took=9),
        span("http", "", 0, {"http.route": "/chat"}, trace, took=10),
    ]


def export(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def as_tempo(spans):
    def changed(each):
        status = {"code": "STATUS_CODE_ERROR"} if each["status"] else {}
        trace = base64.b64encode(bytes.fromhex(each["traceId"])).decode()
        return each | {"traceId": trace, "status": status}

    return {"batches": [{"instrumentationLibrarySpans": [{"spans": list(map(changed, spans))}]}]}


@pytest.mark.parametrize(
    "form",
    [
        lambda spans: "\n".join(json.dumps(export([each])) for each in spans),
        lambda spans: json.dumps(export(spans), indent=2),
        lambda spans: json.dumps([export(spans[:2]), export(spans[2:])]),
        lambda spans: json.dumps({"result": export(spans)}),
        lambda spans: json.dumps(as_tempo(spans)),
        lambda spans: json.dumps(as_tempo(spans), indent=1).encode("utf-16"),
    ],
)
def test_each_form_of_export(folder, form):
    folder.write("traces.json", form(run()))
    folder.expect("otel", **COUNTS, unknown_records=1)
    [turn] = folder.turns("otel")
    assert turn.id == f"20261230-{1:032x}"
    contents = [message.content for message in turn.transcript.messages]
    assert (contents[0], contents[3], turn.failed_results) == ("Total?", "It is 42.", [2])


@settings(derandomize=True, max_examples=25, suppress_health_check=list(HealthCheck), deadline=None)
@given(spans=st.permutations(run() + run(2) + run()), cut=st.integers(0, 15))
def test_order_files_and_repeats_change_nothing(folder, spans, cut):
    folder.write("a.jsonl", [export(spans[:cut])])
    folder.write("more/b.jsonl", [export(spans[cut:])])
    folder.expect("otel", turns=2, model_requests=4, total_tokens=480, tool_failures=2)


def test_traces_are_let_go_as_more_come(folder):
    folder.write("a.jsonl", [export(run(trace)) for trace in [*range(1, 60), 1]])
    with patch.object(otel, "_MOST_HELD", 20_000):
        folder.expect("otel", turns=59, total_tokens=59 * 240)


def test_a_request_that_several_spans_report_counts_once(folder):
    bare = {"openinference.span.kind": "LLM"}
    inner = [span("sdk", "ask", 1, bare), span("client", "sdk", 1, bare)]
    same = chat([ASKED], ANSWER) | {"gen_ai.response.id": "r"}
    twins = [span(name, "agent", 5, same) for name in ("answer", "twin")]
    folder.write(
        "a.jsonl", [export([*twins, *run(), *inner, span("mcp", "tool", 3, TOOL, 1, "x")])]
    )
    folder.expect("otel", **COUNTS)
    assert folder.turns("otel")[0].transcript.reply == "It is 42."


def test_a_subagent_adds_work_but_no_turn_and_no_words(folder):
    inner = [span("sub", "tool", 3, AGENT), span("x", "sub", 7, chat([], text("assistant", "Hi")))]
    folder.write("a.jsonl", [export(run() + inner)])
    folder.expect("otel", turns=1, total_tokens=360)
    assert folder.turns("otel")[0].transcript.reply == "It is 42."


def test_openinference(folder):
    call = "llm.output_messages.0.message.tool_calls.0.tool_call"
    model = {"openinference.span.kind": "LLM", "llm.token_count.prompt": 7}
    ask = {"llm.input_messages.0.message.content": "Total?", f"{call}.id": "c"}
    ask |= {f"{call}.function.name": "read", f"{call}.function.arguments": {"path": "a"}}
    tool = {"openinference.span.kind": "TOOL", "tool.name": "read", "output.value": "42"}
    answer = {"llm.output_messages.0.message.contents.0.message_content.text": "It is 42."}
    steps = [model | ask, tool, model | answer]
    folder.write("a.jsonl", [export([span(str(at), "", at, it) for at, it in enumerate(steps)])])
    [turn] = folder.turns("otel")
    assert [m.content for m in turn.transcript.messages] == ["Total?", "", "42", "It is 42."]
    assert (turn.transcript.calls[0].arguments, turn.tokens) == ({"path": "a"}, 14)


def test_the_next_prompt_is_found_through_the_history(folder):
    later = chat([ASKED, ANSWER, text("user", "Wrong.")], text("assistant", "Sorry."))
    folder.write("a.jsonl", [export([span("b", "", 0, later, trace=2), *run()])])
    first, second = folder.turns("otel")
    assert (first.follow_up, second.transcript.given) == ("Wrong.", 2)


def test_a_failed_run_and_damage(folder):
    failed = [
        span("agent", "", 0, AGENT, error="503"),
        span("c", "agent", 1, chat([], {}), 1, "503"),
    ]
    bad = span("bad", "", 0, chat([], {}) | {"gen_ai.usage.input_tokens": "many"}, trace=2)
    lines = [json.dumps(export([*failed, bad])), '{"resourceMetrics": []}', '{"resourceSp']
    folder.write("a.jsonl", "\n".join(lines))
    folder.expect("otel", turns=1, provider_errors=1, damaged_records=2, unknown_records=1)
    assert [turn.error for turn in folder.turns("otel")] == ["outage"]


def test_a_failed_request_without_messages_takes_the_prompt_from_its_agent(folder):
    agent = span("agent", "", 0, AGENT | {"pydantic_ai.all_messages": [ASKED]}, error="404")
    request = span("c", "agent", 1, {"gen_ai.operation.name": "chat"}, error="404")
    folder.write("a.jsonl", [export([agent, request]), {"result": "not a trace"}])
    folder.expect("otel", unknown_records=1, damaged_files=None)
    assert [(turn.prompt, turn.error_text) for turn in folder.turns("otel")] == [("Total?", "404")]
