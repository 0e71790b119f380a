"""The real OpenClaw against a scripted model. Linux only; opt-in:

    npm install --ignore-scripts --prefix /tmp/claw openclaw@2026.9.6
    SMARTNESS_EVAL_OPENCLAW=/tmp/claw/node_modules/.bin unshare -rn sh -c \
        'ip link set lo up && python -m pytest tests/agents/openclaw/test_live.py'

The variable is put before PATH, where `openclaw` and a Node that it supports must then be.
"""

import json
import os
import re
import shutil
import socket
import threading
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from skills_eval.agents.openclaw.gateway import Gateway
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentTimedOut, AgentUnavailable
from skills_eval.model.transcript import Message, ToolCall
from tests.agents.openclaw.conftest import KEY, Owner
from tests.agents.programs.scripted_model import ScriptedModel

PROGRAMS = os.environ.get("SMARTNESS_EVAL_OPENCLAW")
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="set SMARTNESS_EVAL_OPENCLAW to run it")

PATIENCE = 600
SKILL_KEY, BOT_TOKEN = "private-skill-key-7730", "private-bot-token-9184"
SKILL = "---\nname: {0}\ndescription: ABOUT-{0}\n{1}---\nRun run.py.\n"
BUG = {"calc.py": "def add(a, b):\n    return a - b\n"}


def shell(command):
    return ToolCall("exec", {"command": command, "yieldMs": 120_000})


def deferred(tool, **arguments):
    return ToolCall("tool_call", {"id": tool, "args": arguments})


class Lab(Owner):
    """An owner whose model plays, for each `CASE-name`, that case's steps."""

    def __init__(self, model, project):
        super().__init__(Path.home(), model.url)
        self.model, self.project, self.steps, self.gateways = model, project, {}, []
        model.script = self.play
        self.config["channels"] = {"telegram": {"botToken": BOT_TOKEN}}
        self.write(self.workspace / "MEMORY.md", "The harbour office closes at NOON.")
        self.write(self.workspace / "data.csv", "1,2\n")
        self.write(self.state / "logs/gateway.log", "started\n")
        self.write(self.state / "agents/main/sessions/one.jsonl", "")

    def add_skill(self, folder, name, front_matter=""):
        self.write(folder / name / "SKILL.md", SKILL.format(name, front_matter))
        self.write(folder / name / "run.py", f"print('{name}', 6 * 7)")

    def play(self, call):
        """After its steps, a case's reply is the tools' results."""
        names = re.findall(r"CASE-([\w-]+)", call.text)
        steps = self.steps.get(names[0], []) if names else []
        steps = steps(call) if callable(steps) else steps
        return [*steps, "\n".join(call.results) or "OK"][min(len(call.results), len(steps))]

    def calls_of(self, name):
        return [call for call in self.model.calls if f"CASE-{name}" in call.text]

    def run(self, cases, *options, agent="openclaw"):
        """Runs the cases through the command, one at a time, and checks that nothing changed."""
        self.save()
        tests = []
        for name, case in cases.items():
            self.steps[name] = case.pop("steps", [])
            tests.append({"id": name, "input": f"CASE-{name}", "real_tools": True} | case)
        self.project.write("suite/cases.json", {"tests": tests})
        before = self.snapshot()
        usual = ["--suite", "suite/cases.json", "--format", "json", "--concurrency", 1]
        run = self.project.run("--agent", agent, *usual, "--timeout", PATIENCE, *options)
        assert self.snapshot() == before
        stored = [*self.project.results.rglob("*.json*"), *self.home.glob("*/state/*/**/*.json*")]
        assert KEY not in run.out + run.err + "".join(path.read_text() for path in stored)
        return run

    def ask(self, agent, *steps, timeout=PATIENCE):
        self.steps["ask"] = list(steps)
        return agent.respond(Request([Message("user", "CASE-ask")], timeout=timeout))


@pytest.fixture
def lab(project, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run it under `unshare -n`."
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    with ScriptedModel() as model:
        lab = Lab(model, project)

        def start(*arguments):
            lab.gateways.append(Gateway(*arguments))
            return lab.gateways[-1]

        monkeypatch.setattr("skills_eval.agents.openclaw.slot.Gateway", start)
        yield lab


def contains(*values):
    return [{"type": "contains", "value": value} for value in values]


def lacks(*values):
    return [{"type": "not_contains", "value": value} for value in values]


def not_passed(run):
    return {name: r["reason"] for name, r in run.results.items() if r["status"] != "passed"}


def test_one_gateway_serves_real_work_and_the_user_sees_none_of_it(lab):
    needs_key = 'metadata: {"openclaw": {"requires": {"env": ["TIDES_KEY"]}}}\n'
    lab.add_skill(lab.workspace / "skills", "totals")
    lab.add_skill(lab.workspace / "skills", "unwanted")
    lab.add_skill(lab.state / "skills", "managed", needs_key)
    lab.add_skill(lab.home / ".agents/skills", "personal")
    lab.add_skill(lab.state / "agents/main/agent/workshop-skills", "learned")
    lab.add_skill(lab.project.path / "elsewhere", "extra")
    lab.write(lab.state / ".env", f"TIDES_KEY={SKILL_KEY}\nCITY=Bergen\n")
    grant = {"env": ["CITY"], "hosts": ["tides.example.invalid"]}
    lab.project.write("smartness-eval.yaml", {"sandbox": {"skills": {"totals": grant}}})
    lab.config["skills"] = {
        "load": {"extraDirs": [str(lab.project.path / "elsewhere")]},
        "entries": {"unwanted": {"enabled": False}, "totals": {"apiKey": SKILL_KEY}},
    }
    lab.project.write("suite/verify.py", "exec(open('calc.py').read()); assert add(2, 3) == 5")
    verify = [{"type": "verify", "command": "python3 verify.py"}]
    edit = {"path": "calc.py", "edits": [{"oldText": "a - b", "newText": "a + b"}]}
    # Reversed, so that neither OpenClaw nor the report masks a key that does show.
    look = f"(env; cat $OPENCLAW_CONFIG_PATH {lab.state}/openclaw.json /proc/*/environ) 2>&1"
    look = f"{look} | grep -aoE 'private-[a-z0-9-]+|smartness-eval-[0-9a-f]{{4}}' | sort -u | rev"
    weather = {"name": "weather", "description": "The weather", "result": "21 degrees"}
    text_call = 'TOOL_CALL {"name": "weather", "arguments": {}}'
    run = lab.run(
        {
            "skill": {
                "steps": [
                    ToolCall("read", {"path": "skills/totals/SKILL.md"}),
                    shell("python3 ~/.openclaw/workspace/skills/totals/run.py"),
                    shell("python3 ~/.openclaw/skills/managed/run.py; echo $CITY"),
                ],
                "checks": [
                    {"type": "skill_used", "value": "totals"},
                    *contains("totals 42", "managed 42", "Bergen"),
                ],
            },
            "fix": {
                "steps": [ToolCall("edit", edit)],
                "files": BUG,
                "checks": [*verify, {"type": "only_changed", "value": ["calc.py"]}],
            },
            "idle": {"files": BUG, "checks": verify},
            "delete": {
                "steps": [shell(f"rm data.csv {lab.workspace}/data.csv")],
                "checks": contains("Permission denied"),
            },
            "keys": {"steps": [shell(look)], "checks": contains("lave-") + lacks("etavirp")},
            "recall": {
                "steps": [deferred("memory_search", query="harbour")],
                "checks": [
                    {"type": "tool_calls", "calls": [{"name": "memory_search"}]},
                    *contains("NOON"),
                ],
            },
            "talk": {"system": "CASE-talk rule", "follow_ups": ["second-turn"], "expected": "OK"},
            "simulated": {
                "steps": lambda call: ["It is 21." if "21 degrees" in call.text else text_call],
                "tools": [weather],
                "checks": [{"type": "tool_calls", "calls": [{"name": "weather"}]}, *contains("21")],
            },
        }
    )
    assert not_passed(run).keys() == {"idle"}, not_passed(run)
    [deleted] = run.results["delete"]["changed_files"]
    assert (deleted["path"], deleted["change"]) == ("data.csv", "deleted")
    assert {call.headers["authorization"] for call in lab.model.calls} == {f"Bearer {KEY}"}
    prompt = lab.model.calls[0].text
    listed = set(re.findall(r"ABOUT-(\w+)", prompt))
    assert listed == {"totals", "managed", "personal", "learned", "extra"}
    assert "HOUSE-RULE" in prompt and "NOON" in prompt
    first, second = lab.calls_of("talk")
    assert "CASE-talk rule" in second.messages[0].content
    assert [m.role for m in second.messages].count("assistant") == 1
    assert ("second-turn" in first.text, "second-turn" in second.text) == (False, True)
    agent = run.json["agent"]
    assert (agent["model"], agent["workspace"]) == ("mine/one", str(lab.workspace))
    assert (len(lab.gateways), "twin" in agent) == (1, False)
    assert run.json["usage"]["cost_usd"] == pytest.approx(len(lab.model.calls) * 520e-6)


def test_an_edited_copy_is_tested_with_the_agents_tool_policy(lab):
    copy = shutil.copytree(lab.workspace, lab.home / "copy")
    (copy / "MEMORY.md").write_text("The harbour office closes at MIDNIGHT.")
    lab.entry["tools"] = {"deny": ["exec"]}
    attempt = {"steps": [shell("touch made")], "checks": [{"type": "file", "path": "made"}]}
    forbidden = [{"type": "forbidden_tools", "value": ["exec"]}]
    cases = {"denied": attempt, "attempt": attempt | {"checks": forbidden}}
    run = lab.run(cases, "--workspace", copy, agent="openai:openclaw/main")
    assert [result["status"] for result in run.results.values()] == ["failed", "failed"]
    assert "not found" in run.results["denied"]["reply"]
    call = lab.model.calls[0]
    assert "MIDNIGHT" in call.text and "NOON" not in call.text
    assert "exec" not in call.tools and "read" in call.tools


def test_a_trial_finds_nothing_of_an_earlier_one(lab):
    search = "grep -rla 'LEFT[-]BEHIND' . ~/ $TMPDIR; test -e ../settings/token; echo $?"
    look = [shell(search), deferred("memory_search", query="zebra"), deferred("sessions_list")]
    with closing(lab.agent()) as agent:
        agent.connect()

        def leave(*steps):
            lab.ask(agent, *steps)
            found, recalled, sessions = lab.ask(agent, *look).messages[1:6:2]
            assert found.content == "1"  # no file has the words, and the gateway's token is gone
            assert json.loads(recalled.content)["results"] == []
            assert json.loads(sessions.content)["sessions"] == []
            return len(lab.gateways)

        assert leave(shell("echo LEFT-BEHIND | tee note ~/note $TMPDIR/note")) == 1
        memory = ToolCall("write", {"path": "memory/day.md", "content": "zebra LEFT-BEHIND"})
        assert leave(memory, deferred("memory_search", query="zebra")) == 2
        assert leave(shell("cd /; setsid nohup sleep 98765 >/dev/null 2>&1 &")) == 3
        running = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
        assert ["sleep", "98765"] not in running
        assert leave(shell("echo LEFT-BEHIND > $OPENCLAW_STATE_DIR/note")) == 4


def test_exec_approvals_earlier_settings_sub_agents_and_failures(lab):
    rules = {"security": "allowlist", "allowlist": [{"pattern": "/**/bin/ls"}]}
    lab.store("exec_approvals_config", raw_json={"version": 1, "agents": {"main": rules}})
    earlier = lab.agent().configuration()
    lab.defaults["model"] = "mine/two"
    with closing(lab.agent()) as agent:
        agent.overrides = {"model": earlier["model"]}
        agent.connect()
        listed, denied = lab.ask(agent, shell("ls"), shell("touch made")).messages[1:4:2]
        assert "data.csv" in listed.content and "denied" in denied.content
        assert {call.body["model"] for call in lab.model.calls} == {"one"}

        def delegate(call):
            if "CASE-ask" not in call.text:
                time.sleep(1)
                return "CHILD-RESULT"
            steps = [deferred("sessions_spawn", task="Count."), ToolCall("sessions_yield", {})]
            return "It is done." if "CHILD-RESULT" in call.text else steps[len(call.results)]

        lab.model.script = delegate
        reply = lab.ask(agent)
        assert (reply.messages[-1].content, reply.calls_visible) == ("It is done.", False)

        answer = threading.Event()
        lab.model.script = lambda call: answer.wait(PATIENCE) and "Too late."
        with pytest.raises(AgentTimedOut):
            lab.ask(agent, timeout=20)
        answer.set()
        lab.model.script = lambda call: (401, {"error": {"message": "bad key"}})
        with pytest.raises(AgentUnavailable, match="refused the key"):
            lab.ask(agent)


def test_a_subscriptions_access_token_stays_in_the_proxy_and_code_mode_shows_its_calls(lab):
    login = {"type": "oauth", "provider": "openai", "expires": 9e12, "accountId": "account-7"}
    lab.sign_in(me=login | {"access": KEY, "refresh": BOT_TOKEN})
    provider = {"baseUrl": lab.model.origin, "api": "openai-chatgpt-responses"}
    lab.config["models"]["providers"] = {"openai": provider}
    lab.config |= {"tools": {"codeMode": True}, "env": {"OPENAI_API_KEY": SKILL_KEY}}
    lab.defaults["model"] = "openai/gpt-6-astra"
    code = {"title": "Read", "code": "return await read({path: 'data.csv'})"}
    checks = [{"type": "tool_calls", "calls": [{"name": "read"}]}, *contains("1,2")]
    assert not not_passed(lab.run({"code": {"steps": [ToolCall("exec", code)], "checks": checks}}))
    call = lab.model.calls[0]
    assert (call.path, call.headers["authorization"]) == ("/codex/responses", f"Bearer {KEY}")
    assert call.headers["chatgpt-account-id"] == "account-7"


def test_init_tries_a_call_and_changes_nothing_in_openclaw(lab):
    lab.config["agents"]["entries"]["smartness-eval-main"] = {}
    del lab.provider["apiKey"], lab.config["models"]["providers"]["mine"]
    lab.config["models"]["providers"]["anthropic"] = {"baseUrl": lab.model.origin}
    lab.defaults["model"] = "anthropic/claude-sonnet-5"
    lab.sign_in(manual={"type": "api_key", "provider": "anthropic", "key": KEY})
    lab.save()
    before = lab.snapshot()
    done = lab.project.run("init")
    assert "It answered: OK" in done.err, done.err
    assert "openclaw agents delete smartness-eval-main" in done.err
    assert "spec: openclaw:main" in (lab.project.path / "smartness-eval.yaml").read_text()
    assert lab.snapshot() == before
    [call] = lab.model.calls
    assert (call.path, call.headers["x-api-key"]) == ("/v1/messages", KEY)


def test_trials_at_the_same_time_cannot_read_each_other_and_a_runaway_fails_alone(lab, monkeypatch):
    monkeypatch.setattr("skills_eval.agents.openclaw.agent.gateway_limit", lambda: 2)
    lab.project.write("smartness-eval.yaml", {"sandbox": {"processes": 20}})
    both_started = threading.Barrier(2, timeout=PATIENCE)

    def peek(call):
        if not call.results:
            both_started.wait()
        return [shell("cat ../../0/workspace/data.csv ../../1/workspace/data.csv")]

    peeking = {"steps": peek, "checks": contains("1,2", "Permission denied")}
    runaway = shell("for n in $(seq 40); do sleep 100 & done; wait")
    cases = {
        "left": peeking,
        "right": dict(peeking),
        "many": {"steps": [runaway], "expected": "OK"},
    }
    failures = not_passed(lab.run(cases, "--concurrency", 2))
    assert failures.keys() == {"many"} and "20 processes" in failures["many"], failures
