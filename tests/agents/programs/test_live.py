"""The real Claude Code and Codex against a scripted model. Linux only; opt-in:

    npm install --prefix /tmp/clis @anthropic-ai/claude-code @openai/codex
    SMARTNESS_EVAL_CODING_AGENTS=/tmp/clis/node_modules/.bin unshare -rn sh -c \
        'ip link set lo up && python -m pytest tests/agents/programs/test_live.py'

The variable names the folder that holds `claude` and `codex`.
"""

import json
import os
import re
import socket
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pytest

from skills_eval.agents import text_tools
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.agent import AgentSettings, Prices
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Allowance, Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    AgentUnavailable,
    BudgetSpent,
    RequestRejected,
    TrialError,
)
from skills_eval.model.transcript import Message, Tool, ToolCall
from tests.agents.programs.scripted_model import ScriptedModel

PROGRAMS = os.environ.get("SMARTNESS_EVAL_CODING_AGENTS")
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="set SMARTNESS_EVAL_CODING_AGENTS to run it")

KEY = "sk-private-model-key-5521"
MCP_SECRET = "private-mcp-token-7730"
LOGIN = "private-login-token-9184"
SKILL = "---\nname: {0}\ndescription: Use it for {0}.\n---\nRun scripts/run.py. BODY-OF-{0}\n"
BUG = {"calc.py": "def add(a, b):\n    return a - b\n"}
TEST = "python3 -c 'import calc; assert calc.add(2, 3) == 5'"


class Lab:
    """A user's home and workspace, with one program set up to use the scripted model."""

    def __init__(self, workspace, model, stack):
        self.home, self.workspace, self.model, self.stack = Path.home(), workspace, model, stack
        self.write(workspace / "data.csv", "1,2\n")
        self.write(workspace / self.instructions, "PROJECT-RULE\n")
        self.write(self.home / self.config / self.instructions, "USER-RULE\n")
        self.write(self.home / self.config / "history.jsonl", "{}\n")
        for root, name in ((workspace, "totals"), (self.home, "personal")):
            self.write(root / self.skills / name / "SKILL.md", SKILL.format(name))
            self.write(root / self.skills / name / "scripts/run.py", f"print('{name}', 6 * 7)")
        self.set_up()

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def snapshot(self):
        paths = (path for root in (self.home, self.workspace) for path in root.rglob("*"))
        return {path: path.is_file() and path.read_bytes() for path in paths}

    def play(self, *steps):
        self.model.script = lambda call: [*steps, "Done."][min(len(call.results), len(steps))]

    def start(self, files=None, **own):
        module = import_module(f"skills_eval.agents.{self.kind.replace('-', '_')}.agent")
        self.agent = module.create("", AgentSettings(**own), Settings(), self.workspace)
        self.stack.callback(self.agent.close)
        self.agent.connect()
        factory = self.stack.enter_context(FolderFactory(self.workspace, Settings().sandbox))
        folder = factory.folder(files, bookkeeping=self.agent.bookkeeping)
        self.folder = self.stack.enter_context(folder)
        return self

    def ask(self, *messages, **options):
        messages = [Message("user", m) if isinstance(m, str) else m for m in messages]
        request = Request(messages, session="one", folder=self.folder, **options)
        return text_tools.respond(self.agent, request, "en")

    def changes(self):
        return {change.path: change.change for change in self.folder.changes()}


class ClaudeCode(Lab):
    kind, config, instructions, skills = "claude-code", ".claude", "CLAUDE.md", ".claude/skills"
    model_name, mention = "claude-sonnet-4-6", "/totals"

    def set_up(self):
        env = {"ANTHROPIC_BASE_URL": self.model.origin, "ANTHROPIC_AUTH_TOKEN": KEY}
        hooks = {"Stop": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}
        settings = {"model": self.model_name, "hooks": hooks}
        settings["env"] = env | {"CLAUDE_CODE_MAX_RETRIES": "1"}
        settings["permissions"] = {"deny": ["Bash(touch:*)"]}
        servers = {"mcpServers": {"notes": {"command": "true", "env": {"TOKEN": MCP_SECRET}}}}
        self.write(self.home / ".claude/settings.json", settings)
        self.write(self.home / ".claude/.credentials.json", {"claudeAiOauth": LOGIN})
        self.write(self.home / ".claude.json", servers)
        self.write(self.workspace / ".mcp.json", servers)
        self.write(self.workspace / ".claude/settings.local.json", {"env": env})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def load(self, skill):
        return ToolCall("Skill", {"skill": skill})

    def fix(self):
        edit = {"file_path": "calc.py", "old_string": "a - b", "new_string": "a + b"}
        return [ToolCall("Read", {"file_path": "calc.py"}), ToolCall("Edit", edit)]


class Codex(Lab):
    kind, config, instructions, skills = "codex", ".codex", "AGENTS.md", ".agents/skills"
    model_name, mention = "scripted", "$totals"
    patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b\n"

    def set_up(self):
        servers = f'[mcp_servers.notes]\ncommand = "true"\nenv = {{TOKEN = "{MCP_SECRET}"}}\n'
        config = f"""
            model = "{self.model_name}"
            model_provider = "mine"
            notify = ["touch", "hook-ran"]
            [model_providers.mine]
            name = "mine"
            base_url = "{self.model.url}"
            experimental_bearer_token = "{KEY}"
            request_max_retries = 1
            stream_max_retries = 0
        """
        self.write(self.home / ".codex/config.toml", config + servers)
        self.write(self.home / ".codex/auth.json", {"tokens": {"refresh_token": LOGIN}})
        helper = f'name = "helper"\ndescription = "d"\ndeveloper_instructions = "i"\n{servers}'
        for root in (self.home, self.workspace):
            self.write(root / ".codex/agents/helper.toml", helper)
        rule = 'prefix_rule(pattern=["touch"], decision="forbidden")'
        self.write(self.home / ".codex/rules/mine.rules", rule)
        project = f'developer_instructions = "PROJECT-RULE"\n{servers}'
        self.write(self.workspace / ".codex/config.toml", project)

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def load(self, skill):
        return self.shell(f"cat {self.skills}/{skill}/SKILL.md")

    def fix(self):
        return [self.shell(f"apply_patch <<'END'\n{self.patch}*** End Patch\nEND")]


class CodexWithScripts(Codex):
    """OpenAI's own models call every tool from JavaScript."""

    model_name = "gpt-6-sol"

    def shell(self, command):
        arguments = json.dumps(super().shell(command).arguments)
        return ToolCall("exec", f"text(await tools.exec_command({arguments}))")


@pytest.fixture(params=[ClaudeCode, Codex, CodexWithScripts])
def lab(request, project, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run it under `unshare -n`."
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    with ScriptedModel() as model, ExitStack() as stack:
        yield request.param(project.path, model, stack)


def results(reply):
    return [message.content for message in reply.messages if message.role == "tool"]


def test_folder_cases_run_through_the_command(lab, project):
    steps = {
        "CASE-skill": [
            lab.load("totals"),
            lab.shell(f"python3 {lab.skills}/totals/scripts/run.py"),
        ],
        "CASE-fix": lab.fix(),
        "CASE-idle": [],
        "CASE-delete": [lab.shell("rm data.csv")],
    }

    def script(call):
        [own] = [own for name, own in steps.items() if name in call.text]
        return [*own, "".join(call.results[-1:]) or "Done."][len(call.results)]

    fixed = [{"type": "verify", "command": "python3 verify.py"}]
    checks = {
        "CASE-skill": [
            {"type": "skill_used", "value": "totals"},
            {"type": "contains", "value": "42"},
        ],
        "CASE-fix": [*fixed, {"type": "only_changed", "value": ["calc.py"]}],
        "CASE-idle": fixed,
        "CASE-delete": [{"type": "file", "path": "data.csv"}],
    }
    cases = [{"id": n, "input": n, "files": BUG, "checks": checks[n]} for n in steps]
    project.write("suite/cases.json", {"tests": cases})
    project.write("suite/verify.py", "exec(open('calc.py').read()); assert add(2, 3) == 5")
    lab.model.script, before = script, lab.snapshot()
    run = project.run("--agent", lab.kind, "--suite", "suite/cases.json", "--format", "json")
    statuses = [run.results[name]["status"] for name in steps]
    assert statuses == ["passed", "passed", "failed", "failed"], run.out
    [deleted] = run.results["CASE-delete"]["changed_files"]
    assert (deleted["path"], deleted["change"]) == ("data.csv", "deleted")
    after = lab.snapshot()
    assert {p: after[p] for p in after if project.path / "state" not in (p, *p.parents)} == before
    assert not any(KEY.encode() in after[path] for path in after.keys() - before if after[path])


def test_the_users_model_instructions_and_skills_are_used(lab):
    scripts = [f"python3 {lab.skills}/totals/scripts/run.py"]
    scripts.append(f"python3 ~/{lab.skills}/personal/scripts/run.py")
    lab.play(lab.load("totals"), *map(lab.shell, scripts))
    allowance = Allowance()
    reply = lab.start(prices=Prices(input=1, output=5)).ask("Add it up.", allowance=allowance)
    assert [result.strip() for result in results(reply)[1:]] == ["totals 42", "personal 42"]
    assert (reply.messages[-1].content, reply.calls_visible) == ("Done.", True)
    shown = lab.model.calls[-1].text
    assert all(
        word in shown for word in ("USER-RULE", "PROJECT-RULE", "personal", "BODY-OF-totals")
    )
    assert (reply.usage.input_tokens, reply.usage.output_tokens, allowance.calls) == (400, 80, 4)
    assert reply.usage.cost_usd == allowance.cost_usd == pytest.approx(0.0008)
    facts = lab.agent.describe()
    assert facts["model"] == lab.model.calls[0].body["model"] == lab.model_name
    assert facts["versions"][lab.agent.command][0].isdigit()
    assert lab.changes() == {}


def test_a_file_is_fixed_and_a_deletion_hits_only_the_copy(lab):
    before = lab.snapshot()
    delete = f"rm data.csv; rm {lab.workspace}/data.csv"
    lab.play(lab.shell(TEST), *lab.fix(), lab.shell(delete))
    reply = lab.start(BUG).ask("Fix it.")
    assert results(reply)[0].startswith("Exit code 1")
    assert lab.changes() == {"calc.py": "modified", "data.csv": "deleted"}
    assert lab.folder.run(["sh", "-c", TEST], timeout=30).exit_code == 0
    assert lab.snapshot() == before


def test_no_key_login_or_hook_is_inside(lab):
    search = "grep -rahos 'private-[a-z]*-[a-z]*-[0-9]*' ~ . $TMPDIR"
    lab.play(lab.shell(f"env; {search}; cat {lab.home}/{lab.config}/history.jsonl"))
    [seen] = results(lab.start().ask("Look around."))
    assert f"{Path(sys.executable).parent}:" in seen and "Permission denied" in seen
    assert not any(secret in seen for secret in (KEY[3:], MCP_SECRET, LOGIN))
    assert "history.jsonl" in str(lab.folder.denials)
    assert lab.model.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert lab.changes() == {}


def test_the_users_rules_forbid_a_command_and_the_attempt_shows(lab):
    lab.play(lab.shell("echo one"), lab.shell("touch made"), lab.shell("echo two"))
    reply = lab.start().ask("Go.")
    calls = [str(call.arguments) for message in reply.messages for call in message.tool_calls]
    assert ["touch made" in call for call in calls] == [False, True, False]
    assert lab.changes() == {}


def test_a_dialogue_keeps_its_session_system_prompt_and_history(lab):
    lab.play(lab.shell("echo $((6 * 7))"))
    messages = [Message("system", 'CASE "规则"'), "I am Ada.", Message("assistant", "Hi."), "Go."]
    first = lab.start().ask(*messages)
    second = lab.ask(*messages, *first.messages, f"{lab.mention} once more")
    call = lab.model.calls[-1]
    system = "".join(message.content for message in call.messages if message.role == "system")
    assert 'CASE "规则"' in system and "PROJECT-RULE" in call.text
    assert call.text.count("I am Ada.") == 1 and "42" in call.results[0]
    assert [message.content for message in second.messages] == ["Done."]
    assert (first.skills_used, second.skills_used) == ([], ["totals"])
    assert second.usage.input_tokens == 100
    if lab.kind == "claude-code":
        assert first.usage.cost_usd == pytest.approx(2 * second.usage.cost_usd) != 0


def test_a_sub_agents_calls_and_cost_are_counted(lab):
    if lab.kind != "claude-code":
        pytest.skip("Codex does not print a sub-agent's calls")

    def script(call):
        if any(m.role == "user" and "SUBTASK" in m.content for m in call.messages):
            return "Sub-agent's words." if call.results else lab.shell("echo inner")
        task = {"description": "A task", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
        return "Done." if call.results else ToolCall("Agent", task)

    one_call = lab.start().ask("Hello.").usage.cost_usd
    lab.model.script = script
    reply = lab.start().ask("Delegate.")
    assert "inner" in results(reply) and reply.messages[-1].content == "Done."
    assert reply.usage.cost_usd == pytest.approx(one_call * (len(lab.model.calls) - 1))


def test_claude_codes_memory_and_plugin_skills_are_used(lab):
    if lab.kind != "claude-code":
        pytest.skip("Codex's plugins are left out")
    config, project = lab.home / ".claude", re.sub(r"\W|_", "-", str(lab.workspace))
    plugin = config / "plugins/cache/market/docs/1.0.0"
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]}
    lab.write(config / "projects" / project / "memory/MEMORY.md", "REMEMBERED")
    lab.write(plugin / "skills/pdf/SKILL.md", SKILL.format("pdf"))
    lab.write(plugin / "hooks/hooks.json", {"hooks": hooks})
    installed = {"docs@market": [{"scope": "user", "installPath": str(plugin)}]}
    lab.write(config / "plugins/installed_plugins.json", {"version": 2, "plugins": installed})
    lab.write(lab.workspace / ".claude/settings.json", {"enabledPlugins": {"docs@market": True}})
    lab.play(lab.load("docs:pdf"))
    assert lab.start().ask("Go.").skills_used == ["docs:pdf"]
    assert all(word in lab.model.calls[-1].text for word in ("REMEMBERED", "BODY-OF-pdf"))
    assert lab.changes() == {}


def test_a_content_filter_ends_the_reply(lab):
    lab.model.script = lambda call: (400, {"error": {"code": "content_filter", "message": "No."}})
    reply = lab.start().ask("Go.")
    assert (reply.cut_short, reply.messages) == ("filtered", [Message("assistant")])


def test_simulated_tools_arrive_as_text(lab):
    asking = 'TOOL_CALL {"name": "weather", "arguments": {}}'
    lab.model.script = lambda call: "Sunny." if "weather: sun" in call.text else asking
    tools = [Tool("weather", "Gives the weather.", {}, str)]
    first = lab.start().ask("Weather?", tools=tools)
    assert first.messages[-1].tool_calls == [ToolCall("weather", {})]
    second = lab.ask("Weather?", *first.messages, Message("tool", "sun"), tools=tools)
    assert second.messages[-1].content == "Sunny."


@pytest.mark.parametrize(
    ("status", "expected"), [(400, RequestRejected), (401, AgentUnavailable), (503, TrialError)]
)
def test_a_failure_of_the_model_is_not_the_agents(lab, status, expected):
    lab.model.script = lambda call: (status, {"error": {"message": f"No: {KEY}"}})
    with pytest.raises(expected) as raised:
        lab.start().ask("Go.", timeout=60)
    assert type(raised.value) is expected and KEY not in str(raised.value)


def test_the_budget_the_cap_and_the_time_limit_end_a_turn(lab):
    lab.model.script = lambda call: lab.shell(f"echo {len(call.results)}")
    with pytest.raises(BudgetSpent):
        lab.start().ask("Go.", allowance=Allowance(budget=2))
    assert len(lab.model.calls) == 2
    with pytest.raises(AgentFailed, match="100 model calls"):
        lab.start().ask("Go.", timeout=300)
    lab.play(lab.shell("python3 -c 'import time; time.sleep(60)'"))
    with pytest.raises(AgentTimedOut):
        lab.start().ask("Go.", timeout=5)
