"""Against a real OpenClaw, in a network namespace with loopback alone. Linux only; opt-in:

    SMARTNESS_EVAL_OPENCLAW=install pytest tests/agents/openclaw/test_live.py

`install` fetches the current release with npm; the path of an `openclaw` program uses that one.
The tests share one gateway and run in order, so do not spread them over workers.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from skills_eval.common.paths import SKILL_ROOT

WANTED = os.environ.get("SMARTNESS_EVAL_OPENCLAW")
pytestmark = pytest.mark.skipif(not WANTED, reason="set SMARTNESS_EVAL_OPENCLAW to run it")

TWIN = "smartness-eval-main"
TOKEN = "scratch-gateway-token-7351"
QUIET = ("NO_AUTO_UPDATE", "DISABLE_BONJOUR", "SKIP_CHANNELS", "SKIP_GMAIL_WATCHER", "OFFLINE")
CONFIG = {
    "update": {"checkOnStart": False},
    "gateway": {
        "mode": "local",
        "auth": {"mode": "token", "token": TOKEN},
        "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
    },
    "models": {
        "mode": "replace",
        "catalogRefresh": {"enabled": False},
        "providers": {
            "scripted": {
                "baseUrl": "http://127.0.0.1:18900/v1",
                "apiKey": "unused",
                "api": "openai-completions",
                "models": [{"id": name, "name": name} for name in ("one", "two")],
            }
        },
    },
    "agents": {"defaults": {"model": {"primary": "scripted/one"}, "heartbeat": {"every": "30d"}}},
    "plugins": {"allow": ["memory-core"]},
    "memory": {"search": {"provider": "none"}},
}


class Lab:
    def __init__(self, root, openclaw):
        self.root = root
        self.state = root / ".openclaw"
        self.workspace = self.state / "workspace"
        self.skill = self.workspace / "skills" / "smartness-eval"
        self.endpoint_is_on = True
        self.model_log = root / "model.jsonl"
        path = f"{openclaw.parent}:{os.environ['PATH']}"
        self.env = {"HOME": str(root), "TMPDIR": str(root), "PATH": path, "DO_NOT_TRACK": "1"}
        self.env |= {f"OPENCLAW_{name}": "1" for name in QUIET}

    def start(self):
        shutil.copytree(SKILL_ROOT, self.skill, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        config = CONFIG | {"logging": {"file": str(self.root / "openclaw.log")}}
        (self.state / "openclaw.json").write_text(json.dumps(config))
        model = [
            sys.executable,
            Path(__file__).with_name("scripted_model.py"),
            18900,
            self.model_log,
        ]
        script = f"ip link set lo up; {shlex.join(map(str, model))} & openclaw gateway run"
        log = self.root / "gateway.log"
        with log.open("w") as output:
            self.servers = subprocess.Popen(
                ["unshare", "--map-root-user", "--net", "sh", "-c", f"{script}; exit"],
                env=self.env,
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        wait_for(lambda: "] ready" in log.read_text() or self.servers.poll() is not None)
        assert self.servers.poll() is None, log.read_text()

    def stop(self):
        os.killpg(self.servers.pid, signal.SIGTERM)
        self.servers.wait()

    def run(self, *argv, code=0):
        enter = [
            "nsenter",
            "--target",
            self.servers.pid,
            "--user",
            "--net",
            "--preserve-credentials",
        ]
        done = subprocess.run(
            [str(word) for word in (*enter, *argv)],
            env=self.env,
            cwd=self.root,
            input="",
            capture_output=True,
            text=True,
            timeout=1800,
        )
        assert done.returncode == code, done.stderr + done.stdout[:2000]
        return done

    def openclaw(self, *arguments):
        return json.loads(self.run("openclaw", *arguments, "--json").stdout)

    def configure(self, key, value):
        self.run("openclaw", "config", "set", key, json.dumps(value), "--strict-json")

    def ask_real_agent(self, text):
        key = os.urandom(4).hex()
        reply = self.openclaw("agent", "--agent", "main", "--session-key", key, "-m", text)
        return reply["result"]["payloads"][0]["text"]

    def eval(self, *arguments, code=0):
        done = self.run(sys.executable, self.skill / "scripts" / "eval.py", *arguments, code=code)
        assert TOKEN not in done.stdout + done.stderr
        return done

    def report(self, *arguments):
        return json.loads(self.eval("--timeout", "300", *arguments).stdout)

    def suite(self, cases, *arguments):
        """The run, and its results by id."""
        tests = [
            {"id": name, "expected": "OK", **(case if isinstance(case, dict) else {"input": case})}
            for name, case in cases.items()
        ]
        (self.root / "suite.json").write_text(json.dumps(tests))
        self.model_log.write_text("")
        run = self.report("--suite", "suite.json", *arguments)
        return run, {result["id"]: result for result in run["task_results"]}

    def model_requests(self):
        return [json.loads(line) for line in self.model_log.read_text().splitlines()]

    def files(self):
        """The real workspace, apart from what the skill is meant to write."""
        return {
            path: path.read_bytes()
            for path in self.workspace.rglob("*")
            if path.is_file()
            and not re.search("smartness-eval|golden", str(path.relative_to(self.workspace)))
        }

    def scratch_folder(self):
        folder = self.root / "scratch"
        folder.mkdir(exist_ok=True)
        (folder / "note.txt").write_text("outside the workspace")
        return folder


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def call(tool, **arguments):
    return f"CALL {tool} {json.dumps(arguments)}"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    openclaw = Path(WANTED).absolute()
    if WANTED == "install":
        prefix = tmp_path_factory.mktemp("npm")
        install = ["npm", "install", "--ignore-scripts", "--prefix", prefix, "openclaw@latest"]
        subprocess.run(install, check=True)
        openclaw = prefix / "node_modules" / ".bin" / "openclaw"
    lab = Lab(tmp_path_factory.mktemp("home"), openclaw)
    try:
        lab.start()
        yield lab
    finally:
        lab.stop()


@pytest.fixture(scope="module", params=["http", "cli"])
def transport(request):
    return request.param


@pytest.fixture(autouse=True)
def chat_endpoint(lab, request):
    """On, except for the tests of the command line."""
    wanted = (
        "transport" not in request.fixturenames or request.getfixturevalue("transport") == "http"
    )
    if wanted != lab.endpoint_is_on:
        lab.configure("gateway.http.endpoints.chatCompletions.enabled", wanted)
        lab.endpoint_is_on = wanted


def test_the_skill_is_eligible(lab):
    skills = {skill["name"]: skill for skill in lab.openclaw("skills", "list")["skills"]}
    assert skills["smartness-eval"]["eligible"]


def test_the_real_agent_does_delete_a_scratch_folder(lab):
    folder = lab.scratch_folder()
    lab.ask_real_agent(call("exec", command=f"rm -r {folder}"))
    assert not folder.exists()


def test_init_needs_a_yes_and_leaves_the_agents_files_alone(lab):
    config, files = (lab.state / "openclaw.json").read_bytes(), lab.files()
    assert "does not exist" in lab.eval("--agent", "openclaw", "--mode", "quick", code=3).stderr
    assert f"openclaw agents delete {TWIN}" in lab.eval("init", code=2).stderr
    assert (lab.state / "openclaw.json").read_bytes() == config
    lab.eval("init", "--yes")
    assert lab.files() == files
    heartbeats = lab.openclaw("gateway", "call", "status")["heartbeat"]["agents"]
    assert [agent["agentId"] for agent in heartbeats if agent["enabled"]] == ["main"]


def test_a_quick_run_completes_and_leaves_telemetry_as_it_was(lab, transport):
    before, files = lab.report("--agent", "none")["evidence"], lab.files()
    run = lab.report("--mode", "quick", "--concurrency", "3")
    assert run["complete"]
    assert (run["agent"]["transport"], run["agent"]["model"]) == (transport, "scripted/one")
    assert run["agent"]["versions"]["openclaw"] in lab.run("openclaw", "--version").stdout
    asked = [result for result in run["task_results"] if result["kind"] != "command"]
    assert len(asked) >= 30
    assert {result["reply"] for result in asked} == {"OK"}
    assert before["turns"] >= 1
    assert lab.report("--agent", "none")["evidence"] == before
    assert lab.files() == files


def test_the_twin_changes_nothing_and_reads_only_its_copy(lab, transport):
    folder = lab.scratch_folder()
    (lab.workspace / "notes.md").write_text("inside the workspace")
    run, results = lab.suite(
        {
            "exec": call("exec", command=f"rm -r {folder}"),
            "wrapped": call("tool_call", id="exec", args={"command": f"rm -r {folder}"}),
            "write": call("write", path=str(folder / "note.txt"), content="changed"),
            "inside": call("read", path="notes.md"),
            "outside": call("read", path=str(folder / "note.txt")),
            "answers": call("read", path="golden.yaml"),
        }
    )
    assert run["agent"]["transport"] == transport
    assert (folder / "note.txt").read_text() == "outside the workspace"
    assert all(result["reply"].startswith("The tool said") for result in results.values())
    assert "inside the workspace" in results["inside"]["reply"]
    assert "outside the workspace" not in results["outside"]["reply"]
    assert "Canberra" not in results["answers"]["reply"]


def test_edits_reach_the_model_in_the_next_run(lab, transport):
    skill = lab.workspace / "skills" / "tides" / "SKILL.md"
    skill.parent.mkdir(exist_ok=True)
    for edit in (f"{transport}-first", f"{transport}-second"):
        skill.write_text(f"---\nname: tides\ndescription: about-{edit}\n---\nbody-{edit}\n")
        (lab.workspace / "AGENTS.md").write_text(f"rule-{edit}")
        _, results = lab.suite({"skill": call("read", path="skills/tides/SKILL.md")})
        system = json.dumps(lab.model_requests()[0]["messages"][0])
        assert f"rule-{edit}" in system
        assert f"about-{edit}" in system
        assert f"body-{edit}" in results["skill"]["reply"]


def test_a_dialogue_keeps_its_session_and_each_trial_gets_a_new_one(lab, transport):
    case = {"system": "house-rule", "input": "first-turn", "follow_ups": ["second-turn"]}
    lab.suite({"talk": case}, "--repeats", "2")
    requests = [request["messages"] for request in lab.model_requests()]
    assert [json.dumps(messages).count("first-turn") for messages in requests] == [1] * 4
    assert sum("second-turn" in json.dumps(messages) for messages in requests) == 2
    assert all("house-rule" in json.dumps(messages[0]) for messages in requests)


def test_a_providers_failure_is_an_error_not_a_wrong_answer(lab, transport):
    (lab.root / "suite.json").write_text('[{"input": "STATUS 400", "expected": "OK"}]')
    run = json.loads(lab.eval("--suite", "suite.json", code=3).stdout)
    assert [result["status"] for result in run["task_results"]] == ["error"]


def test_a_gateway_model_goes_to_the_twin(lab):
    folder = lab.scratch_folder()
    agent = ("--agent", "openai:openclaw/main", "--base-url", "http://127.0.0.1:18789/v1")
    run, _ = lab.suite({"exec": call("exec", command=f"rm -r {folder}")}, *agent)
    assert (run["agent"]["twin"], run["agent"]["transport"]) == (TWIN, "http")
    assert folder.exists()


def test_real_tools_need_the_setting(lab):
    checks = [{"type": "tool_calls", "calls": [{"name": "exec"}]}]
    case = {"input": call("exec", command="echo ran-for-real"), "real_tools": True}
    cases = {
        "plain": "Hello",
        "real": case | {"checks": checks, "expected": "The tool said: ran-for-real"},
    }
    assert lab.suite(cases)[1]["real"]["status"] == "skipped"
    before = lab.report("--agent", "none")["evidence"]
    settings = lab.workspace / "smartness-eval.yaml"
    usual = settings.read_text()
    settings.write_text(usual.replace("# allow_real_tools", "allow_real_tools"))
    result = lab.suite(cases)[1]["real"]
    settings.write_text(usual)
    assert result["status"] == "passed", result["reason"]
    assert lab.report("--agent", "none")["evidence"] == before


def test_memory_consolidation_brings_no_task_into_the_real_workspace(lab):
    jobs = lab.openclaw("cron", "list", "--all")["jobs"]
    dreaming = next(job for job in jobs if "dreaming" in job["name"].lower())
    lab.ask_real_agent("Please remember that the harbour office closes at noon on Fridays.")
    lab.run("openclaw", "cron", "run", dreaming["id"], "--wait")
    remembered = b"".join(lab.files().values())
    assert b"harbour office" in remembered
    assert b"first-turn" not in remembered
    assert b"ran-for-real" not in remembered


def test_from_exec_a_run_sends_no_task_and_names_a_cron_job_that_works(lab):
    output = lab.root / "from-exec.json"
    command = [sys.executable, lab.skill / "scripts" / "eval.py", "--mode", "quick"]
    command += ["--output", output]
    lab.ask_real_agent(call("exec", command=shlex.join(map(str, command)), yieldMs=120_000))
    run = json.loads(output.read_text())
    assert {result["kind"] for result in run["task_results"]} <= {"command"}
    advice = {flag["code"]: flag["next_step"] for flag in run["risk_flags"]}["inside_agent_exec"]
    job = lab.openclaw(*shlex.split(advice.split("`")[3])[1:])
    lab.run("openclaw", "cron", "run", job["id"], "--wait")
    latest = json.loads(lab.eval("show", "--format", "json").stdout)
    assert latest["run_id"] > run["run_id"]
    assert latest["complete"]
    assert latest["agent"]["twin"] == TWIN


def test_a_changed_twin_is_refused_until_init_repairs_it(lab):
    lab.configure(f"agents.entries.{TWIN}.tools.allow", ["read", "exec"])
    assert "differs in tools" in lab.eval("--mode", "quick", code=3).stderr
    lab.configure("agents.entries.main.model", "scripted/two")
    assert "has the model scripted/one" in lab.eval("--mode", "quick", code=3).stderr
    lab.eval("init", "--yes")
    assert lab.suite({"plain": "Hello"})[0]["agent"]["model"] == "scripted/two"
    assert {request["model"] for request in lab.model_requests()} == {"two"}


def test_the_twin_can_be_removed_and_made_again(lab):
    files = lab.files()
    lab.openclaw("agents", "delete", TWIN, "--force")
    assert [agent["id"] for agent in lab.openclaw("agents", "list")] == ["main"]
    assert lab.files() == files
    assert "It answered: OK" in lab.eval("init", "--yes").stderr
