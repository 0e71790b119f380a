"""The real OpenClaw, Claude Code and Codex on two workers, against a scripted model. Opt-in:

    SMARTNESS_EVAL_CODING_AGENTS=/tmp/clis/node_modules/.bin \
    SMARTNESS_EVAL_OPENCLAW=/tmp/claw/node_modules/.bin unshare -rn sh -c \
        'ip link set lo up && python -m pytest tests/cluster/test_live.py'

Each variable is put before PATH. The programs' own live tests say how to install them.
"""

import os
import pickle
import re
import threading
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from skills_eval.run.cluster import join
from tests.agents.openclaw import test_live as openclaw
from tests.agents.programs import test_live as programs
from tests.agents.programs.scripted_model import ScriptedModel
from tests.cluster.workers import KEY
from tests.skills.planted import VERDICTS, plant
from tests.skills.test_live import PROGRAMS, use_programs

SECRETS = (
    openclaw.KEY,
    openclaw.BOT_TOKEN,
    openclaw.SKILL_KEY,
    programs.MCP_SECRET,
    programs.LOGIN,
)


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def shipments(monkeypatch):
    sent, pack = [], join.pack
    monkeypatch.setattr(join, "pack", lambda *arguments: sent.append(pack(*arguments)) or sent[-1])
    return sent


@contextmanager
def two_workers(cluster, **variables):
    workers = [cluster.add_worker(1, **variables) for _ in range(2)]
    try:
        cluster.settle()
        yield
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait(60)


def gateways_below(worker):
    children = psutil.Process(worker.pid).children(recursive=True)
    return [child for child in children if "openclaw" in child.name()]


def meeting(script):
    """Holds each case's first call until the other's has come, so that both workers take part."""
    both = threading.Barrier(2)
    return lambda call: (call.results or both.wait(300), script(call))[1]


def outcome(run):
    """Returns a run but for times, and the paths and ids that each start makes up."""
    kept = ("id", "status", "score", "changed_files", "usage")
    trials = [{name: result.get(name) for name in kept} for result in run.json["task_results"]]
    return trials, {name: run.json[name] for name in ("agent", "calls", "sandbox", "snapshot")}


def markers(calls):
    """Returns the instructions and skills that the model was shown."""
    pattern = r"\w+-RULE|ABOUT-\w+|(?<=- )(?:personal|totals)(?=:)"
    return {word for call in calls for word in re.findall(pattern, call.text)}


def assert_no_key_travelled(shipments, calls):
    sent = pickle.dumps(shipments[0])
    assert not [secret for secret in SECRETS if secret.encode() in sent]
    assert {call.headers["authorization"] for call in calls} == {f"Bearer {KEY}"}


def test_openclaw(project, running, model, shipments, monkeypatch):
    use_programs("SMARTNESS_EVAL_OPENCLAW", monkeypatch)
    lab = openclaw.Lab(model, project)
    needs_key = 'metadata: {"openclaw": {"requires": {"env": ["TIDES_KEY"]}}}\n'
    lab.add_skill(lab.workspace / "skills", "totals")
    lab.add_skill(lab.state / "skills", "managed", needs_key)
    lab.add_skill(lab.home / "elsewhere", "extra")
    lab.add_skill(lab.home / "shared", "linked")
    (lab.workspace / "skills/linked").symlink_to(lab.home / "shared/linked")
    lab.write(lab.state / ".env", f"TIDES_KEY={openclaw.SKILL_KEY}\n")
    load = {"extraDirs": [str(lab.home / "elsewhere")], "allowSymlinkTargets": ["~/shared"]}
    lab.config["skills"] = {"load": load, "entries": {"totals": {"apiKey": openclaw.SKILL_KEY}}}
    lab.defaults["model"] = {"primary": "mine/one", "fallbacks": ["mine/two"]}
    scripts = (
        "for s in workspace/skills/totals skills/managed; do python3 ~/.openclaw/$s/run.py; done"
    )

    def run(*options):
        cases = {
            "skills": {
                "steps": [openclaw.shell(scripts)],
                "checks": openclaw.contains("totals 42", "managed 42"),
            },
            "wrong": {
                "steps": [openclaw.shell("cp calc.py data.csv")],
                "files": openclaw.BUG,
                "checks": [{"type": "only_changed", "value": ["calc.py"]}],
            },
        }
        return lab.run(cases, *options)

    local, shown = run(), markers(model.calls)
    model.calls.clear()
    model.script = meeting(lab.play)
    with two_workers(running, MINE_API_KEY=KEY):
        remote = run("--concurrency", 2, *running.option)
        assert not [child for w in running.workers[-2:] for child in gateways_below(w)]
        lab.add_skill(lab.state / "skills", "needy", "requires: {bins: [only-here]}\n")
        lab.write("bin/only-here", "").chmod(0o755)
        monkeypatch.setenv("PATH", str(lab.home / "bin"), prepend=os.pathsep)
        assert "requires `only-here`. Install it there" in run(*running.option).err
    assert outcome(remote) == outcome(local)
    assert [result["status"] for result in remote.results.values()] == ["passed", "failed"]
    skills = {f"ABOUT-{name}" for name in ("totals", "managed", "extra", "linked")}
    assert markers(model.calls) == shown == {"HOUSE-RULE", *skills}
    assert_no_key_travelled(shipments, model.calls)


@pytest.mark.parametrize("program", [programs.ClaudeCode, programs.Codex])
def test_coding_agents(project, running, model, shipments, monkeypatch, program):
    use_programs("SMARTNESS_EVAL_CODING_AGENTS", monkeypatch)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    lab = program(project.path, model, ExitStack())
    steps = {
        "CASE-skill": lab.shell(f"python3 ~/{lab.skills}/personal/scripts/run.py"),
        "CASE-denied": lab.shell("touch made"),  # by the user's own rules
    }

    def script(call):
        return "".join(call.results) or next(s for name, s in steps.items() if name in call.text)

    cases = [
        {"id": "skill", "input": "CASE-skill", "checks": openclaw.contains("personal 42")},
        {"id": "denied", "input": "CASE-denied", "checks": [{"type": "file", "path": "made"}]},
    ]
    suite = project.write("../cases.json", [case | {"real_tools": True} for case in cases])
    options = ["--workspace", ".", "--suite", suite, "--agent", lab.kind, "--timeout", 600]
    model.script = script
    local, shown = project.run(*options), markers(model.calls)
    model.calls.clear()
    model.script = meeting(script)
    options += ["--api-key-env", "MODEL_KEY"] if lab.kind == "codex" else []
    with two_workers(running, ANTHROPIC_BASE_URL=model.origin, ANTHROPIC_AUTH_TOKEN=KEY):
        remote = project.run(*options, *running.option)
    assert outcome(remote) == outcome(local)
    assert [result["status"] for result in remote.results.values()] == ["passed", "failed"]
    assert markers(model.calls) == shown == {"PROJECT-RULE", "USER-RULE", "personal", "totals"}
    assert_no_key_travelled(shipments, model.calls)


def test_explain_restores_a_file_and_a_setting_of_openclaw(project, running, model, monkeypatch):
    use_programs("SMARTNESS_EVAL_OPENCLAW", monkeypatch)
    lab = openclaw.Lab(model, project)
    model.script = lambda call: call.body["model"] + " ".join(re.findall("NOON", call.text))

    def run(*options):
        cases = {word.lower(): {"checks": openclaw.contains(word)} for word in ("NOON", "one")}
        return lab.run(cases, *options, *running.option)

    with two_workers(running, MINE_API_KEY=KEY):
        run()
        lab.write(lab.workspace / "MEMORY.md", "Nothing.")
        lab.defaults["model"] = "mine/two"
        culprits = run("--explain").json["trend_vs_last"]["culprits"]
    assert {each["path"]: each["cases"] for each in culprits} == {
        "MEMORY.md": ["noon"],
        "model": ["one"],
    }


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_skill_outside_the_workspace_is_tested(project, running, model, monkeypatch, agent):
    variable, set_up = PROGRAMS[agent]
    use_programs(variable, monkeypatch)
    program = set_up(model, project.path)
    plant(program.shared_skills, "helpful")
    options = ["--agent", agent, "--workspace", program.workspace, "--api-key-env", "MODEL_KEY"]
    with two_workers(running, ANTHROPIC_BASE_URL=model.origin, MINE_API_KEY=KEY):
        done = project.run("skills", "test", "helpful", *options, *running.option)
    assert (done.json["verdict"], done.json["conclusion"]) == VERDICTS["helpful"], done.out
