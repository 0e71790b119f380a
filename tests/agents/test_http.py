import json
import random
import socket
import ssl
import time

import pytest
import trustme

from skills_eval.agents import http
from skills_eval.agents.anthropic import AnthropicAgent
from skills_eval.agents.openai import OpenAIAgent
from skills_eval.inputs.settings.agent import AgentSettings

KEY = "sk-Test-0123456789abcdefghij"


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


def test_faults_on_three_calls_in_ten_leave_the_score_as_it_is(project, chat_server, quick_retries):
    def honest(call):
        return call.sum if int(call.sum) % 4 else "wrong"

    faults, luck = [error(429, "slow down"), error(500, "oops"), None], random.Random(1)
    flaky = chat_server(lambda call: luck.choice(faults) if luck.random() < 0.3 else honest(call))
    clean = project.run(*project.sums(100), *chat_server(honest).options).json
    faulty = project.run(*project.sums(100), *flaky.options).json
    assert faulty["overall_score"] == clean["overall_score"] == 75
    assert faulty["calls"] == len(flaky.calls) > 120


def test_an_unreachable_agent_stores_nothing(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        done = project.run(*project.sums(30), "--agent", "openai:m", "--base-url", url)
    assert (done.code, done.out) == (3, "")
    assert "Cannot reach" in done.err
    assert not list(project.results.rglob("*.json*"))


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (error(401, "bad key"), "refused the key"),
        (error(404, "no such model"), "Check the model's name"),
        (error(400, "Model Not Exist"), "There is no model"),
        ((429, {"error": {"code": "insufficient_quota"}}), "quota"),
        (error(429, "later", **{"Retry-After": 3600}), "a wait of 3600 s"),
        ((307, b"", {"Location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_a_hopeless_refusal_stops_at_once(project, chat_server, answer, said):
    server = chat_server(lambda call: answer)
    done = project.run(*project.sums(50), *server.options, "--concurrency", 2)
    assert (done.code, done.out) == (3, "")
    assert said in done.err
    assert len(server.calls) <= 2


@pytest.mark.parametrize("answer", [(200, b"<html>"), (200, {"choices": []}), error(503, "down")])
def test_a_garbled_endpoint_earns_no_score(project, chat_server, quick_retries, answer):
    done = project.run(*project.sums(20), *chat_server(lambda call: answer).options)
    assert done.code == 3
    assert not done.out or done.json["overall_score"] is None


def trickle(call):
    call.connection.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    for _ in range(100):
        call.connection.wfile.write(b" ")
        time.sleep(0.05)


@pytest.mark.parametrize("answer", [lambda call: time.sleep(5), trickle], ids=["hang", "trickle"])
def test_a_hanging_endpoint_is_an_outage(project, chat_server, answer):
    server = chat_server(answer)
    done = project.run(*project.sums(50), *server.options, "--timeout", 0.2)
    assert (done.code, done.out) == (3, "")
    assert "trivial prompt" in done.err
    assert len(server.calls) <= 10


def test_retry_after_is_honoured(project, chat_server, monkeypatch):
    waits = []
    monkeypatch.setattr("skills_eval.model.agent.Allowance.wait", lambda _, s: waits.append(s))
    answers = iter([error(429, "wait", **{"Retry-After": 7}), "7"])
    done = project.run(*project.sums(1), *chat_server(lambda call: next(answers)).options)
    assert (done.json["overall_score"], max(waits)) == (100, 7)


def test_an_oversized_reply_is_an_error(project, chat_server, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_MB", 1)
    done = project.run(*project.sums(1), *chat_server(lambda call: "x" * 2**21).options)
    assert done.results["c0"]["status"] == "error"


def test_only_asked_parameters_are_sent_and_a_rejected_one_is_dropped(project, chat_server):
    refusal = error(400, "Unsupported value: 'temperature' does not support 0.2")
    server = chat_server(lambda call: refusal if "temperature" in call.body else call.sum)
    project.write("smartness-eval.yaml", "agent: {parameters: {temperature: 0.2, top_p: 0.9}}")
    done = project.run(*project.sums(5), *server.options)
    assert done.json["overall_score"] == 100
    assert done.json["agent"]["dropped_parameters"] == ["temperature"]
    assert set(server.calls[-1].body) == {"model", "messages", "top_p"}


@pytest.mark.parametrize(
    ("finish", "said"), [("length", "truncated"), ("content_filter", "filtered"), ("stop", "empty")]
)
def test_a_missing_reply_is_reported_as_such(project, chat_server, finish, said):
    project.write("s.yaml", "- {id: a, input: q, checks: [{type: not_contains, value: x}]}")
    server = chat_server(lambda call: {"content": None, "finish_reason": finish})
    result = project.run("--suite", "s.yaml", *server.options).results["a"]
    assert result["status"] == "failed"
    assert said in result["reason"]


def test_an_echoed_key_reaches_no_file_and_no_output(project, chat_server, monkeypatch):
    def echo(call):
        sent = call.headers["Authorization"]
        return [f"{'x' * 95} {sent}", error(400, sent), error(401, sent)][int(call.sum) - 7]

    monkeypatch.setenv("MINE", KEY)
    options = [*chat_server(echo).options, "--api-key-env", "MINE", "--concurrency", 1, "-v"]
    done = project.run(*project.sums(3), *options)
    stored = "".join(path.read_text() for path in project.results.rglob("*") if path.is_file())
    assert "[redacted]" in stored
    assert KEY[:10].lower() not in (stored + done.out + done.err).lower()


def test_a_providers_key_goes_to_no_other_host(project, chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = chat_server()
    project.run(*project.sums(1), *server.options)
    assert "Authorization" not in server.calls[0].headers
    assert OpenAIAgent.provider.locate(AgentSettings())[1] == "OPENAI_API_KEY"
    assert AnthropicAgent.provider.locate(AgentSettings(base_url=server.url))[1] is None


def test_tokens_and_cost_are_summed(project, chat_server):
    project.write("smartness-eval.yaml", "agent: {prices: {input: 1, output: 5}}")
    usage = project.run(*project.sums(4), *chat_server().options).json["usage"]
    assert usage == {"input_tokens": 40, "output_tokens": 8, "cost_usd": pytest.approx(80e-6)}


WEATHER = """
- id: a
  input: Weather in Oslo?
  system: Be brief.
  tools: [{name: weather, result: {sky: clear}}]
  checks:
    - {type: tool_calls, calls: [{name: weather, args: {city: Oslo}}]}
    - {type: contains, value: clear}
"""


def test_openai_tool_calls_go_back_as_they_came(project, chat_server):
    function = {"name": "weather", "arguments": '{"city":"Oslo"}'}
    asking = {"reasoning_content": "hm", "tool_calls": [{"id": "7", "function": function}]}
    server = chat_server(
        lambda call: call.prompt if len(call.body["messages"]) > 2 else dict(asking)
    )
    done = project.run("--suite", project.write("s.yaml", WEATHER), *server.options)
    assert done.results["a"]["status"] == "passed"
    assert server.calls[1].body["messages"][2] == asking | {"role": "assistant"}


def test_broken_arguments_are_the_agents_failure_and_not_an_outage(project, chat_server):
    def answer(call):
        for message in call.body["messages"]:
            if message.get("tool_calls"):
                return f"I sent {json.loads(message['tool_calls'][0]['function']['arguments'])}"
        return {"tool_calls": [{"id": "7", "function": {"name": "weather", "arguments": '{"ci'}}]}

    done = project.run("--suite", project.write("s.yaml", WEATHER), *chat_server(answer).options)
    assert (done.results["a"]["status"], done.results["a"]["reply"]) == ("failed", "I sent {}")


def test_a_model_without_tool_calling_gets_the_text_protocol(project, chat_server):
    def answer(call):
        if "tools" in call.body:
            return error(400, "this model does not support tools")
        if call.prompt.startswith("TOOL_RESULT"):
            return call.prompt
        return '```\nTOOL_CALL {"name": "weather",\n "arguments": {"city": "Oslo"}}\n```\nRainy.'

    done = project.run("--suite", project.write("s.yaml", WEATHER), *chat_server(answer).options)
    assert (done.results["a"]["status"], done.json["agent"]["tools"]) == ("passed", "text")


def test_anthropic_tool_use(project, chat_server):
    def answer(call):
        use = {"type": "tool_use", "id": "t", "name": "weather", "input": {"city": "Oslo"}}
        said = {"type": "text", "text": json.dumps(call.prompt)}
        return 200, {"content": [said if len(call.body["messages"]) > 1 else use]}

    server = chat_server(answer)
    options = ["--agent", "anthropic:m", "--base-url", server.url]
    done = project.run("--suite", project.write("s.yaml", WEATHER), *options)
    last = server.calls[-1]
    assert done.results["a"]["status"] == "passed"
    assert (last.path, last.body["system"]) == ("/v1/messages", "Be brief.")
    assert last.prompt == [
        {"type": "tool_result", "tool_use_id": "t", "content": '{"sky":"clear"}'}
    ]


def test_half_an_emoji_is_still_a_reply(project, chat_server):
    result = project.run(*project.sums(1), *chat_server(lambda call: "a\ud83d b").options).results
    assert (result["c0"]["status"], result["c0"]["reply"]) == ("failed", "a? b")


def test_a_proxy_carries_remote_calls_but_not_local_ones(project, chat_server, monkeypatch):
    proxy, local = chat_server(), chat_server()
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    remote = ["--agent", "openai:m", "--base-url", "http://model.invalid/v1"]
    for options in (remote, local.options):
        assert project.run(*project.sums(1), *options).json["overall_score"] == 100
    assert [call.path for call in proxy.calls] == ["http://model.invalid/v1/chat/completions"]


def test_a_certificate_must_be_trusted(project, chat_server, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = chat_server(context=context)
    refused = project.run(*project.sums(1), *server.options)
    assert (refused.code, server.calls) == (3, [])
    assert "unable to get local issuer" in refused.err and "SSL_CERT_FILE" in refused.err
    monkeypatch.setenv(
        "REQUESTS_CA_BUNDLE", str(project.write("ca.pem", authority.cert_pem.bytes()))
    )
    assert project.run(*project.sums(1), *server.options).json["overall_score"] == 100


def test_https_goes_through_a_proxys_tunnel(project, chat_server, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("model.invalid").configure_cert(context)
    proxy, asked = chat_server(), []

    class Tunnel(proxy.RequestHandlerClass):
        def do_CONNECT(self):  # it then plays the far end itself
            asked.append((self.path, self.headers["Proxy-Authorization"]))
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with context.wrap_socket(self.connection, server_side=True) as inner:
                Tunnel(inner, self.client_address, self.server)

    proxy.RequestHandlerClass = Tunnel
    monkeypatch.setenv("https_proxy", f"me:pw@127.0.0.1:{proxy.server_port}")
    monkeypatch.setenv("SSL_CERT_FILE", str(project.write("ca.pem", authority.cert_pem.bytes())))
    remote = ["--agent", "openai:m", "--base-url", "https://model.invalid/v1"]
    assert project.run(*project.sums(1), *remote).json["overall_score"] == 100
    assert asked == [("model.invalid:443", "Basic bWU6cHc=")]
