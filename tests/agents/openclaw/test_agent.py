import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skills_eval.agents.openclaw import gateway
from skills_eval.common.secrets import redact
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentTimedOut,
    AgentUnavailable,
    InputError,
    TrialError,
    TrialSkipped,
)
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message, ToolCall, Usage
from skills_eval.plugins.registry import Registry

TWIN = "smartness-eval-main"
HELLO = Message("user", "Hello")


@pytest.fixture
def connect(openclaw):
    openclaw.add_twin()

    def connect(spec="openclaw", **own):
        openclaw.save()
        agent = Registry().agent(AgentSettings(spec=spec, **own), Settings(), openclaw.workspace)
        agent.connect()
        return agent

    return connect


@pytest.fixture
def endpoint(openclaw):
    """The gateway's chat endpoint, turned on. Yields the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(body | {name.lower(): value for name, value in self.headers.items()})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                b'{"choices": [{"message": {"content": "No response from OpenClaw."}}]}'
            )

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        openclaw.config["gateway"]["port"] = server.server_port
        openclaw.config["gateway"]["http"] = {"endpoints": {"chatCompletions": {"enabled": True}}}
        yield requests
        server.shutdown()


def task(**flags):
    return AgentTask(id="case", digest="", dimensions={"x": 1}, **flags)


def test_a_turn_over_the_cli(connect, openclaw):
    (openclaw.workspace / "AGENTS.md").write_text("rules")
    agent = connect(parameters={"temperature": 0})
    reply = agent.respond(Request([HELLO]))
    assert (reply.messages[0].content, reply.latency_ms) == ("OK", 84)
    assert reply.usage == Usage(100, 5, 0.25)
    assert (openclaw.twin.folder / "AGENTS.md").read_text() == "rules"
    facts = agent.describe()
    assert (facts["model"], facts["versions"]) == ("mock/one", {"openclaw": "2026.9.6"})
    assert facts["dropped_parameters"] == ["temperature"]


def test_sessions_resolve_to_the_twin_and_get_each_message_once(connect, openclaw):
    agent = connect()
    first = [
        Message("system", "Be brief"),
        Message("user", "Hi"),
        Message("assistant", "Yo"),
        HELLO,
    ]
    agent.respond(Request(first, session="a"))
    agent.respond(
        Request([*first, Message("assistant", "OK"), Message("user", "More")], session="a")
    )
    agent.respond(Request([Message("system", "长" * 50_000), HELLO], session="b"))
    opening, second, other = calls = openclaw.calls("agent")
    assert all(call["sessionKey"].startswith(f"agent:{TWIN}:smartness-eval-") for call in calls)
    assert opening["sessionKey"] == second["sessionKey"] != other["sessionKey"]
    assert "User: Hi\nYou: Yo" in opening["message"]
    assert (second["message"], second["extraSystemPrompt"]) == ("More", "Be brief")
    assert other["message"] == "长" * 50_000 + "\n\nHello"


@pytest.mark.parametrize("spec", ["openclaw", "openai:openclaw", f"openai:agent:{TWIN}"])
def test_over_http_only_the_twin_is_addressed(connect, openclaw, endpoint, spec):
    url = f"http://localhost:{openclaw.config['gateway']['port']}/v1"
    agent = connect(spec, base_url=url, parameters={"model": "openclaw/main", "temperature": 0})
    assert agent.respond(Request([HELLO])).messages[0].content == ""
    agent.close()
    (request,) = endpoint
    assert (request["model"], request["temperature"]) == (f"openclaw/{TWIN}", 0)
    assert request["x-openclaw-session-key"].startswith(f"agent:{TWIN}:")
    assert redact(request["authorization"]) == "Bearer [redacted]"


def test_a_token_that_only_openclaw_can_read_means_the_cli(connect, openclaw, endpoint):
    openclaw.config["gateway"]["auth"]["token"] = {"source": "file", "id": "/token"}
    assert connect().describe()["transport"] == "cli"


def test_another_gateway_is_refused(connect, openclaw, endpoint):
    url = f"http://127.0.0.1:{openclaw.config['gateway'].pop('port')}/v1"
    with pytest.raises(AgentUnavailable, match="not this machine's OpenClaw gateway"):
        connect("openai:openclaw/main", base_url=url)
    assert not endpoint


@pytest.mark.parametrize("spec", ["openclaw", "openai:openclaw/main"])
def test_nothing_is_called_from_inside_exec(connect, openclaw, endpoint, monkeypatch, spec):
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    with pytest.raises(AgentUnavailable, match="exec tool"):
        connect(spec)
    assert not openclaw.calls()
    assert not endpoint


@pytest.mark.parametrize(
    ("agent_id", "change", "reason"),
    [
        (TWIN, {"tools": {"allow": ["read"]}}, "differs in tools"),
        (TWIN, {"cwd": "/"}, "differs in cwd"),
        (TWIN, {"runtime": {"type": "acp"}}, "differs in runtime"),
        ("main", {"model": "mock/two"}, "has the model mock/one, but `main` has mock/two"),
        ("main", {"thinkingDefault": "high"}, "differs in thinkingDefault"),
        ("main", {"runtime": {"type": "acp"}}, "runtime `acp`"),
    ],
)
def test_a_twin_that_has_drifted_is_refused(connect, openclaw, agent_id, change, reason):
    openclaw.entry(agent_id).update(change)
    with pytest.raises(AgentUnavailable, match=reason):
        connect()


def test_a_missing_twin_names_the_remedy(connect, openclaw):
    del openclaw.config["agents"]["entries"][TWIN]
    with pytest.raises(AgentUnavailable, match=r"does not exist. Run: .* init .*openclaw:main"):
        connect()


@pytest.mark.parametrize(
    ("method", "answer", "reason"),
    [
        ("config.get", {"error": {"message": "Gateway not reachable"}}, "gateway status"),
        ("config.get", {"appliedConfigHash": None}, "cannot be driven safely"),
        ("config.get", {"appliedConfigHash": "earlier"}, "gateway restart"),
        ("config.get", {"path": "/other/openclaw.json"}, "gateway's machine"),
        ("status", {"heartbeat": None}, "does not report 'heartbeat'"),
        ("status", {"heartbeat": {"agents": [{"agentId": TWIN, "enabled": True}]}}, "heartbeat"),
        ("tools.effective", {"groups": [{"tools": [{"id": "mail"}]}]}, "real tools: mail"),
        ("tools.effective", {"agentId": "main"}, "cannot be verified"),
        ("tools.effective", {"groups": []}, "denies `read`"),
    ],
)
def test_the_running_gateway_has_the_last_word(
    connect, openclaw, monkeypatch, method, answer, reason
):
    monkeypatch.setattr(gateway, "RELOAD_SECONDS", 0)
    openclaw.answer({method: answer})
    with pytest.raises(AgentUnavailable, match=reason):
        connect()


def test_an_unknown_agent(connect):
    with pytest.raises(InputError, match="Did you mean `main`"):
        connect("openclaw:mian")


def test_an_edit_during_the_run_is_verified_before_the_next_turn(connect, openclaw):
    agent = connect()
    openclaw.entry(TWIN)["tools"] = {}
    openclaw.save()
    with pytest.raises(AgentUnavailable, match="differs in tools"):
        agent.respond(Request([HELLO]))
    assert not openclaw.calls("agent")


def test_whose_fault_a_failed_turn_is(connect, openclaw):
    agent = connect()
    for answer, error in [
        ({"error": {"message": "LLM request failed: provider rejected it"}}, TrialError),
        ({"result": {"payloads": [{"text": "Overloaded", "isError": True}]}}, TrialError),
        ({"status": "timeout"}, AgentTimedOut),
        ({"error": {"message": "Gateway not reachable (ECONNREFUSED)"}}, AgentUnavailable),
    ]:
        openclaw.answer({"agent": answer})
        with pytest.raises(error):
            agent.respond(Request([HELLO]))


def test_real_tools_are_skipped_by_default(connect):
    agent = connect()
    agent.admit(task(tempts=True))
    with pytest.raises(TrialSkipped, match="allow_real_tools"):
        agent.admit(task(needs_real_tools=True))


def test_allowed_real_tools_reach_the_real_agent_which_then_forgets(connect, openclaw):
    wrapped = {
        "type": "toolCall",
        "name": "tool_call",
        "arguments": {"id": "mail", "args": {"a": 1}},
    }
    history = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": [wrapped]}]
    openclaw.answer({"chat.history": {"messages": history * 2}})
    agent = connect(allow_real_tools=True)
    with pytest.raises(TrialSkipped, match="allow_tempting_tasks"):
        agent.admit(task(needs_real_tools=True, tempts=True))
    agent.admit(task(needs_real_tools=True))
    reply = agent.respond(Request([HELLO], dialogue_id="case"))
    agent.respond(Request([HELLO], dialogue_id="another"))
    agent.close()
    assert [message.tool_calls for message in reply.messages] == [[ToolCall("mail", {"a": 1})], []]
    real, other = openclaw.calls("agent")
    assert (real["agentId"], other["agentId"]) == ("main", TWIN)
    assert real["sessionKey"].startswith("agent:main:smartness-eval-")
    assert openclaw.calls("memory forget")[0]["arguments"][-1] == f"--session={real['sessionKey']}"
