"""What providers do in ordinary use does not change a score."""

import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents import text_tools
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.model.agent import Allowance, Request
from skills_eval.model.errors import (
    AgentUnavailable,
    BudgetSpent,
    EndpointTimedOut,
    InputError,
    RequestRejected,
    RunStopped,
)
from skills_eval.model.transcript import Message, Tool

WEATHER = Tool("weather", "", {"type": "object"}, str)


def error(status, message="no", **fields):
    return status, {"error": {"message": message, **fields}}


def choice(finish, content="half an", **fields):
    return 200, {"choices": [{"finish_reason": finish, "message": {"content": content}, **fields}]}


def ask(agent, prompt="1 + 1", **request):
    return text_tools.respond(agent, Request([Message("user", prompt)], **request), "en")


@pytest.fixture
def model(chat_server, connect, quick_retries):
    def start(answer, kind="openai", **settings):
        server = chat_server(answer)
        return connect(f"{kind}:m", base_url=server.url, **settings), server.calls

    return start


@pytest.mark.parametrize(
    "fault",
    [
        choice("error", error={"code": 502, "message": "the provider went away"}),
        choice("error"),
        choice("insufficient_system_resource"),
        error(200, code=429),
    ],
)
def test_a_failure_inside_a_200_is_retried(model, fault):
    answers = iter([fault] * 4 + ["2"])
    agent, _ = model(lambda call: next(answers))
    allowance = Allowance()
    assert ask(agent, allowance=allowance).messages[0].content == "2"
    assert allowance.calls == 4


def test_retries_obey_the_budget_and_the_stop(model):
    agent, calls = model(lambda call: error(503))
    with pytest.raises(BudgetSpent):
        ask(agent, allowance=Allowance(2))
    stopped = Allowance()
    stopped.stopped.set()
    with pytest.raises(RunStopped):
        ask(agent, allowance=stopped)
    assert len(calls) == 3 + 1


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("openai", choice("content_filter", None)),
        ("openai", {"content": None, "refusal": "No."}),
        ("openai", error(400, code="content_filter")),
        ("openai", error(400, code="data_inspection_failed")),
        ("openai", error(400, "Content Exists Risk")),
        ("openai", error(403, code=403, metadata={"reasons": ["x"], "flagged_input": "1"})),
        ("anthropic", (200, {"content": [], "stop_reason": "refusal"})),
        ("openai-responses", error(400, code="invalid_prompt")),
        (
            "openai-responses",
            (200, {"output": [], "incomplete_details": {"reason": "content_filter"}}),
        ),
    ],
)
def test_a_policy_refusal_is_a_filtered_reply(model, kind, answer):
    agent, calls = model(lambda call: answer, kind)
    assert (ask(agent).cut_short, len(calls)) == ("filtered", 1)


@pytest.mark.parametrize(
    "rejection", [error(403), error(400, "too long: 'insufficient balance' ..."), error(413)]
)
def test_rejections_of_some_prompts_stay_with_those(model, rejection):
    agent, _ = model(lambda call: rejection if call.prompt == "bad" else call.sum)
    for _ in range(12):
        with pytest.raises(RequestRejected):
            ask(agent, "bad")
    assert ask(agent).messages[0].content == "2"


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "This one was retired last spring."),
        error(400, code="model_decommissioned"),
        (400, [{"error": {"code": 400, "message": "API key not valid."}}]),
        error(400, "Your credit balance is too low to access the API."),
        error(403),
        error(200, code=401),
        error(200, "令牌已过期"),
        (200, {"choices": None, "base_resp": {"status_code": 1008}}),
    ],
)
def test_an_endpoint_that_rejects_everything_stops_the_run_early(project, chat_server, answer):
    server = chat_server(lambda call: answer)
    done = project.run(*project.sums(121), *server.options, "--concurrency", 2)
    assert (done.code, done.out) == (3, "")
    assert len({call.prompt for call in server.calls}) <= 8


def test_a_404_for_tools_leads_to_the_text_protocol(model):
    missing = error(404, "No endpoints found that support tool use.", code=404)
    agent, _ = model(
        lambda call: missing if "tools" in call.body else 'TOOL_CALL {"name": "weather"}'
    )
    assert ask(agent, tools=[WEATHER]).messages[0].tool_calls[0].name == "weather"


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ('[{"error": {"details": [{"retryDelay": "41s"}]}}]', 41),
        ('{"error": {"message": "Please try again in 1m2.5s. Need more?"}}', 62.5),
        ('{"error": {"message": "Please try again in 20ms."}}', 0.02),
        ('{"error": {"message": "Please retry after 6 seconds."}}', 6),
        ("Please try again in a while", 0),
    ],
)
def test_a_wait_in_the_body_is_read(body, seconds):
    assert ProviderError(429, body).retry_after == seconds


JSON = st.recursive(
    st.none() | st.integers(0, 600) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "code", "message", "metadata", "param"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from([200, 400, 429, 503]), JSON)
def test_any_error_body_can_be_read(status, body):
    read = ProviderError(status, json.dumps(body))
    assert read.status == status or (status == 200 and 400 <= read.status < 600)


def test_a_tight_rate_limit_slows_the_calls_and_loses_none(model):
    """Each window of 20 ms serves one call, so some calls wait out more than ten of them."""
    served = set()

    def answer(call):
        window = int(time.monotonic() / 0.02)
        if window in served:
            return error(429, "Please try again in 20ms.")
        served.add(window)
        return call.sum

    agent, _ = model(answer)
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda n: ask(agent, f"{n} + 0").messages[0].content, range(24))
    assert list(replies) == [str(n) for n in range(24)]


def test_a_parameter_rejected_for_one_prompt_is_kept(model):
    too_long = error(400, "max_tokens is too large for this prompt", param="max_tokens")
    agent, calls = model(
        lambda call: too_long if call.prompt == "long" else "ok", parameters={"max_tokens": 9}
    )
    for prompt in ("long", "short", "long", "short"):
        with pytest.raises(RequestRejected) if prompt == "long" else nullcontext():
            ask(agent, prompt)
    assert {call.body["max_tokens"] for call in calls} == {9}


def test_a_parameter_rejected_beside_tools_is_kept(model):
    conflict = error(400, "Function tools with reasoning_effort are not supported for m.")
    agent, calls = model(
        lambda call: conflict if "tools" in call.body else "ok",
        parameters={"reasoning_effort": "low"},
    )
    assert ask(agent, tools=[WEATHER]).messages[0].content == "ok"
    assert {call.body["reasoning_effort"] for call in calls} == {"low"}
    assert "openai-responses" in agent.describe()["warnings"][0]["next_step"]


def test_deepseek_gets_its_reasoning_back_on_every_turn(model):
    def answer(call):
        turns = [m for m in call.body["messages"] if m["role"] == "assistant"]
        if "tools" in call.body and any("reasoning_content" not in turn for turn in turns):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back.")
        return {"content": "ok", "reasoning_content": "hm"}

    agent, calls = model(answer)
    history = [Message("user", "a"), Message("assistant", "scripted"), Message("user", "b")]
    history += [*agent.respond(Request(history, [WEATHER])).messages, Message("user", "c")]
    agent.respond(Request(history, [WEATHER]))
    sent = [message.get("reasoning_content") for message in calls[-1].body["messages"]]
    assert sent == [None, "", None, "hm", None]


@pytest.mark.parametrize(
    ("counts", "flagged"), [((2051, 2051), True), ((4096, 4096), True), ((4096, 4500), False)]
)
def test_a_cut_prompt_is_flagged(model, counts, flagged):
    usages = ({"usage": {"prompt_tokens": count}} for count in counts)
    agent, _ = model(lambda call: (200, choice("stop")[1] | next(usages)))
    for words in (3500, 4000):
        ask(agent, "word " * words)
    steps = [warning["next_step"] for warning in agent.describe().get("warnings", [])]
    assert ["OLLAMA_CONTEXT_LENGTH" in step for step in steps] == [True] * flagged


def test_thinking_that_uses_up_the_limit_is_flagged(model):
    thought = {"content": [{"type": "thinking", "thinking": "hm"}], "stop_reason": "max_tokens"}
    agent, _ = model(lambda call: (200, thought), "anthropic")
    assert ask(agent).cut_short == "truncated"
    assert "max_tokens" in agent.describe()["warnings"][0]["next_step"]


def test_content_in_thinking_and_text_parts(model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    agent, _ = model(lambda call: {"content": [thinking, {"type": "text", "text": "2"}]})
    assert ask(agent).messages == [Message("assistant", "2", reasoning="hm")]


def test_tools_keep_names_that_the_api_rejects(model):
    def answer(call):
        names = [tool["function"]["name"] for tool in call.body["tools"]]
        assert all(name.isascii() and name.isidentifier() for name in names)
        return {"tool_calls": [{"id": n, "function": {"name": n, "arguments": ""}} for n in names]}

    names = ["math.add", "math_add", "天气", "时间"]
    reply = ask(model(answer)[0], tools=[Tool(name, "", {}, str) for name in names])
    assert [call.name for call in reply.messages[0].tool_calls] == names


def test_a_stream_only_model(model, event_stream):
    def delta(finish=None, **fields):
        return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}

    def piece(**fields):
        return delta(tool_calls=[{"index": 0, **fields}])

    events = [
        delta(reasoning_content="hm"),
        *(delta(content=text) for text in ("Look", "ing.")),
        piece(id="1", function={"name": "weather", "arguments": '{"city"'}),
        piece(id="", function={"arguments": ': "Oslo"}'}),
        delta("tool_calls"),
        {"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 3}},
        "[DONE]",
    ]
    streams = iter([event_stream(*events[:2]), event_stream(*events)])  # the first breaks off
    refusal = error(400, "This model only support stream mode")
    agent, _ = model(lambda call: next(streams) if call.body.get("stream") else refusal)
    reply = ask(agent, tools=[WEATHER])
    (message,) = reply.messages
    assert (message.content, message.reasoning, reply.usage.input_tokens) == ("Looking.", "hm", 5)
    assert [call.arguments for call in message.tool_calls] == [{"city": "Oslo"}]


def test_an_anthropic_stream(model, event_stream):
    def block(index, start, name, *pieces):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for piece in pieces:
            yield {"type": "content_block_delta", "index": index, "delta": {name: piece}}

    use = {"type": "tool_use", "id": "1", "name": "weather", "input": {}}
    stream = event_stream(
        {"type": "message_start", "message": {"usage": {"input_tokens": 5}}},
        *block(0, {"type": "text", "text": ""}, "text", "Look", "ing."),
        *block(1, use, "partial_json", '{"a"', ": 1}"),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"output_tokens": 3},
        },
    )
    reply = ask(model(lambda call: stream, "anthropic", parameters={"stream": True})[0])
    (message,) = reply.messages
    assert (message.content, message.tool_calls[0].arguments) == ("Looking.", {"a": 1})
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (5, 3)


@pytest.mark.parametrize("stream", [False, True])
def test_the_responses_api_gets_its_items_back(model, event_stream, stream):
    output = [{"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "x"}] + [
        {"type": "function_call", "call_id": n, "name": "weather", "arguments": "{}"} for n in "12"
    ]
    response = {"output": output, "error": None, "usage": {"input_tokens": 5, "output_tokens": 3}}
    answer = event_stream({"type": "response.completed", "response": response})
    agent, calls = model(
        lambda call: answer if stream else (200, response),
        "openai-responses",
        parameters={"stream": stream},
    )
    history = [Message("user", "q")]
    (message,) = agent.respond(Request(history, [WEATHER])).messages
    history += [message, *(Message("tool", "sun", [], call.id) for call in message.tool_calls)]
    assert agent.respond(Request(history, [WEATHER])).usage.output_tokens == 3
    results = [{"type": "function_call_output", "call_id": n, "output": "sun"} for n in "12"]
    assert calls[1].body["input"] == [{"role": "user", "content": "q"}, *output, *results]
    assert calls[1].path == "/v1/responses"


def test_headers_come_from_the_environment(model, monkeypatch):
    with pytest.raises(AgentUnavailable, match="AZURE is not set"):
        model(None, headers={"api-key": "${AZURE}"})
    monkeypatch.setenv("AZURE", "first-line\nInjected: 1")
    with pytest.raises(InputError, match="api-key"):
        model(None, headers={"api-key": "${AZURE}"})
    monkeypatch.setenv("AZURE", "azure-0123456789")
    agent, calls = model(
        lambda call: error(400, call.headers["api-key"]), headers={"api-key": "${AZURE}"}
    )
    with pytest.raises(RequestRejected, match=r"400: \[redacted\]"):
        ask(agent)
    assert calls[0].headers["api-key"] == "azure-0123456789"


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_trickled_headers_end_at_the_time_out(chat_server, connect, tmp_path, monkeypatch, secure):
    sent = []

    def trickle(call):
        for byte in b"HTTP/1.1 200 OK\r\nX-Slow: " + b"x" * 400:
            sent.append(call.connection.wfile.write(bytes([byte])))
            time.sleep(0.01)

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    server = chat_server(trickle, context if secure else None)
    with pytest.raises(EndpointTimedOut):
        ask(connect("openai:m", base_url=server.url), timeout=0.4)
    assert 0 < len(sent) < 400
