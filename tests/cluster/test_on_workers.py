"""Runs on a real Dask scheduler and workers, which cannot see the run's folder."""

import pickle
import shutil
import signal
import sys
import threading
from collections import Counter

import pytest
import trustme

from benchmarks.local_cluster import local_cluster
from skills_eval import evaluate
from skills_eval.common.paths import PACKAGE
from tests.agents.programs.scripted_model import ScriptedModel
from tests.cluster.workers import KEY, assert_equal_runs, until, untimed
from tests.skills.planted import VERDICTS, chooser, plant

distributed = pytest.importorskip("distributed")

SUITE = """
- {id: plain, input: "1 + 7?", expected: 8}
- {id: wrong, input: "1 + 1?", follow_ups: ["2 + 2?"], expected: 5}
- {id: judged, input: "2 + 7?", checks: [{type: judge}]}
- {id: own, input: "2 + 7?", checks: [{type: python, value: "my_checks:fits"}]}
- id: folder
  input: "$ cat a.txt data/b.txt one.txt MEMORY.md > out.txt; ls -A . notes"
  files: {a.txt: "a ", data: {from: ../fixtures}, one.txt: {from: ../fixtures/b.txt}}
  checks: [{type: verify, command: python3 graders/check.py}]
- {id: confined, input: "$ touch ../outside 2>&- || echo denied",
   real_tools: true, checks: [{type: contains, value: denied}]}
- {id: command, command: python3 scripts/hello.py, type: stdout_contains, contains: hello}
"""
GRADER = """
from pathlib import Path
assert Path("out.txt").read_text() == (Path(__file__).parents[1] / "expected.txt").read_text()
"""


def kill(worker):
    worker.kill()
    worker.wait()


def answer(call):
    if call.body["model"] == "judge":
        return "Grade: 8"
    if call.body["messages"][-1]["role"] == "tool":
        return call.prompt
    if call.prompt.startswith("$ "):
        shell = {"name": "shell", "arguments": f'{{"command": "{call.prompt[2:]}"}}'}
        return {"tool_calls": [{"id": "1", "function": shell}]}
    return call.sum


def test_results_equal_a_local_run(project, chat_server, cluster, monkeypatch):
    sent = []

    def noting_files(call):
        sent.extend(path.name for path in cluster.files("*") if call.prompt == "1 + 7?")
        return answer(call)

    server = chat_server(noting_files)
    agent = {"workspace": "agent", "system": {"from": "prompt.txt"}}
    project.write("smartness-eval.yaml", {"agent": agent})
    for name, text in {
        "prompt.txt": "Be brief.",
        "agent/MEMORY.md": "memory",
        "agent/notes/today.md": "",
        "agent/.env": "TOKEN=stays-here",
        "fixtures/b.txt": "b ",
        "suite/s.yaml": SUITE,
        "suite/graders/check.py": GRADER,
        "suite/expected.txt": "a b b memory",
        "scripts/hello.py": "print('hello')",
        "my_checks.py": "from wanted import N\ndef fits(t): return t.reply == N",
        "wanted.py": "N = '9'",
    }.items():
        project.write(name, text)
    options = ["--workspace", ".", "--suite", "suite/s.yaml", *server.options, "--llm-judge"]
    options += ["--judge", "openai:judge", "--judge-base-url", server.url]
    options += ["--api-key-env", "MODEL_KEY"]

    remote = project.run(*options, *cluster.option)  # with no key on this side
    assert remote.code == 0, remote.err
    assert {call.headers["Authorization"] for call in server.calls} == {f"Bearer {KEY}"}
    assert "MEMORY.md" in sent and ".env" not in sent and not cluster.files("*")
    asked = sorted(str(call.body) for call in server.calls)
    server.calls.clear()
    monkeypatch.setenv("MODEL_KEY", "sk-only-on-this-machine")
    local = project.run(*options)
    monkeypatch.delitem(sys.modules, "wanted")

    assert asked == sorted(str(call.body) for call in server.calls)
    assert_equal_runs(remote.json, local.json)
    unpassed = {name: r["status"] for name, r in remote.results.items() if r["status"] != "passed"}
    assert unpassed == {"wrong": "failed"}

    project.write("wanted.py", "N = 'edited'")
    again = project.spawn(*options, *cluster.option, "--id", "own")
    assert again.results["own"]["status"] == "failed"


def test_built_in_tasks_equal_a_local_run(project, chat_server, cluster):
    project.write("AGENTS.md", "Be brief.")
    options = {"base_url": chat_server().url, "mode": "quick", "seed": 1, "workspace": project.path}
    local, remote = (
        [
            (result.id, result.status, result.score, result.prompt, result.reason)
            for result in evaluate(agent="openai:m", cluster=where, **options).task_results
        ]
        for where in (None, cluster.started.address)
    )
    assert local == remote and len(local) > 20


@pytest.mark.parametrize("spec", ["python:my_agent:respond", "script:my_agent.py"])
def test_an_agents_code_goes_with_its_data(project, cluster, spec):
    project.write("data/reply.txt", "7")
    source = "def respond(prompt): return open('data/reply.txt').read()\n"
    project.write("my_agent.py", source + "if __name__ == '__main__': print(respond(''))")
    done = project.run("--workspace", ".", *project.sums(2), "--agent", spec, *cluster.option)
    assert [result["status"] for result in done.results.values()] == ["passed", "failed"]


@pytest.mark.parametrize(
    "line", ["sh ask.sh reply.txt", "./ask.sh {0}/reply.txt", "sh -c 'cat {0}/r*'"]
)
def test_a_command_gets_its_files_and_the_workers_variables(project, cluster, monkeypatch, line):
    project.write("reply.txt", "7")
    project.write("ask.sh", '#!/bin/sh\ntest "$MODEL_KEY" && cat "$1"').chmod(0o755)
    options = [
        "--workspace",
        ".",
        *project.sums(2),
        "--agent",
        f"command:{line.format(project.path)}",
    ]
    remote = project.run(*options, *cluster.option)
    monkeypatch.setenv("MODEL_KEY", "sk-only-on-this-machine")
    assert_equal_runs(remote.json, project.run(*options).json)
    assert [result["status"] for result in remote.results.values()] == ["passed", "failed"]


def test_variants_equal_a_local_run_and_share_the_budget(project, chat_server, cluster):
    server = chat_server(lambda call: call.body["messages"][0]["content"])
    variants = [{"name": "now"}, {"name": "lean", "without_skills": ["tides"]}]
    variants += [
        {"name": "draft", "workspace": "../draft"},
        {"name": "echo", "spec": "command:cat"},
    ]
    project.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: TIDES\n---\n")
    project.write("AGENTS.md", "RULES")
    project.write("../draft/AGENTS.md", "DRAFT")
    words = ("TIDES", "RULES", "DRAFT")
    cases = [{"id": w, "input": "Hi", "checks": [{"type": "contains", "value": w}]} for w in words]
    options = ["--workspace", ".", "--suite", project.write("s.json", cases), "--variant", "*"]
    settings = {"workspace": ".", "spec": "openai:m", "base_url": server.url}
    project.write("smartness-eval.yaml", {"agent": settings, "variants": variants})

    def runs(*more):
        rows = project.run(*options, *more).json["variants"]
        return [project.run("show", row["run_id"], "--format", "json").json for row in rows]

    remote = runs(*cluster.option)
    for there, here in zip(remote, runs(), strict=True):
        assert_equal_runs(there, here)
    passed = [[r["id"] for r in run["task_results"] if r["status"] == "passed"] for run in remote]
    assert passed == [["TIDES", "RULES"], ["RULES"], ["DRAFT"], []]
    assert len({run["snapshot"] for run in remote}) == 4
    assert sum(run["calls"] for run in runs("--budget", 9, *cluster.option)) == 9


@pytest.mark.parametrize(("name", "root"), [("helpful", "skills"), ("harmful", "../downloads")])
def test_a_skills_test_equals_a_local_one(project, cluster, monkeypatch, name, root):
    project.write("smartness-eval.yaml", {"agent": {"workspace": "."}})
    with ScriptedModel(chooser()) as model:
        options = ["skills", "test", plant(project.path / root, name), "--agent", "openai:m"]
        options += ["--base-url", model.url, "--api-key-env", "MODEL_KEY"]
        remote = project.run(*options, *cluster.option).json  # with no key on this side
        monkeypatch.setenv("MODEL_KEY", "sk-only-on-this-machine")
        local = project.run(*options).json
    lifts = [each.pop("lift")["confidence_interval"] for each in (remote, local)]  # has random ids
    assert (untimed(remote), lifts[0]) == (untimed(local), lifts[1])
    assert (remote["verdict"], remote["conclusion"]) == VERDICTS[name]


def test_explain_names_the_same_culprits(project, chat_server, cluster):
    def obey(call):
        return call.body["messages"][0]["content"] + call.body["model"]

    server, words = chat_server(obey), ("dog", "boat", "large")
    cases = [{"id": w, "input": "Hi", "checks": [{"type": "contains", "value": w}]} for w in words]
    project.write("smartness-eval.yaml", {"agent": {"workspace": "."}})
    project.write("MEMORY.md", "dog")
    project.write("AGENTS.md", "boat")
    options = ["--suite", project.write("s.json", cases), "--base-url", server.url]
    options += ["--api-key-env", "MODEL_KEY", *cluster.option]  # so no trial can run here
    first = project.run(*options, "--agent", "openai:large").json["run_id"]
    (project.path / "MEMORY.md").unlink()
    project.write("AGENTS.md", "car")
    project.write("USER.md", "Harmless.")
    server.calls.clear()
    done = project.run(*options, "--agent", "openai:small", "--baseline", first, "--explain")
    culprits = {each["path"]: each["cases"] for each in done.json["trend_vs_last"]["culprits"]}
    assert culprits == {"MEMORY.md": ["dog"], "AGENTS.md": ["boat"], "model": ["large"]}
    assert done.json["calls"] == len(server.calls) and not cluster.files("*")


def test_files_do_not_go_with_each_trial(project, chat_server, cluster, monkeypatch):
    sizes, submit, text = [], distributed.Client.submit, "word " * 4000

    def measuring(client, *arguments, **options):
        sizes.append(len(pickle.dumps(arguments)))
        return submit(client, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "submit", measuring)
    project.write("smartness-eval.yaml", {"agent": {"system": text}})
    files = {"a": text, "b": {"from": project.write("b", text).name}}
    case = {"input": "$ cmp a b && echo same", "files": files}
    case["checks"] = [{"type": "contains", "value": "same"}]
    options = ["--workspace", ".", "--suite", project.write("s.json", [case]), "--repeats", 3]
    done = project.run(*options, *chat_server(answer).options, *cluster.option)
    assert done.json["overall_score"] == 100
    assert len(sizes) == 3 and max(sizes) < 2000


def test_a_worker_that_cannot_confine_is_refused(project, chat_server, cluster):
    server, case = chat_server(), {"input": "1", "real_tools": True, "expected": 1}
    module = "import skills_eval.environments.programs.self_test as m; "
    cluster.client.run(exec, module + "m.kept, m.self_test = m.self_test, lambda _: ['no kernel']")
    try:
        suite = project.write("s.json", [case])
        done = project.run("--suite", suite, *server.options, *cluster.option)
    finally:
        cluster.client.run(exec, module + "m.self_test = m.kept")
    assert (done.code, server.calls) == (2, [])
    assert "is refused" in done.err and "no kernel" in done.err


def test_a_worker_without_a_variable_that_the_agent_reads(project, cluster, monkeypatch):
    monkeypatch.setenv("MY_REGION", "north")
    project.write("my_agent.py", "import os\ndef respond(prompt): return os.environ['MY_REGION']")
    agent = ["--agent", "python:my_agent:respond"]
    done = project.run("--workspace", ".", *project.sums(1), *agent, *cluster.option)
    assert done.code == 2 and "MY_REGION, which is set only here" in done.err


def test_a_worker_without_the_key_is_refused_before_any_call(
    project, chat_server, cluster, monkeypatch
):
    server = chat_server()
    monkeypatch.setenv("OTHER_KEY", "sk-only-on-this-machine")
    done = project.run(
        *project.sums(2), *server.options, "--api-key-env", "OTHER_KEY", *cluster.option
    )
    assert (done.code, server.calls) == (2, [])
    assert "is refused. OTHER_KEY is not set" in done.err


def test_a_worker_that_would_call_another_endpoint_is_refused(
    project, chat_server, cluster, monkeypatch
):
    here, there = chat_server(), chat_server()
    monkeypatch.setenv("OPENAI_BASE_URL", here.url)
    cluster.client.run(exec, f"import os; os.environ['OPENAI_BASE_URL'] = {there.url!r}")
    done = project.run(*project.sums(2), "--agent", "openai:m", *cluster.option)
    assert (done.code, here.calls, there.calls) == (2, [], [])
    assert f"endpoint is {there.url} there" in done.err


def test_the_cost_limit_stops_trials_between_their_calls(project, chat_server, cluster):
    server = chat_server()
    project.write("smartness-eval.yaml", {"agent": {"prices": {"input": 12_500, "output": 0}}})
    cases = [
        {"id": f"c{n}", "input": "1", "follow_ups": ["2"] * 9, "expected": 2} for n in range(8)
    ]
    options = ["--workspace", ".", "--suite", project.write("s.json", cases), *server.options]
    done = project.run(*options, "--max-cost", 1, *cluster.option)  # eight calls
    assert done.code == 3 and "$1 is spent" in done.json["incomplete_reason"]
    assert 8 <= len(server.calls) == done.json["calls"] <= 11  # three more can be in flight


def test_ctrl_c_stops_the_workers_and_the_run_resumes(project, chat_server, cluster):
    released = threading.Event()
    server = chat_server(lambda call: (call.prompt == "0" or released.wait(60)) and "2")
    cases = [{"id": f"c{n}", "input": f"{n}", "follow_ups": ["0"], "expected": 2} for n in range(8)]
    options = ["--suite", project.write("s.json", cases), *server.options, *cluster.option]
    process = project.start(*options)
    until(lambda: len(server.calls) == 6)  # c0 is done, and each thread waits
    second = project.run(*options)
    assert second.code == 3 and "Another run is using the cluster" in second.err
    process.send_signal(signal.SIGINT)
    _, said = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in said
    released.set()
    until(
        lambda: (
            not any(
                cluster.client.run(lambda dask_worker: len(dask_worker.active_threads)).values()
            )
        )
    )
    assert len(server.calls) == 6
    resumed = project.run(*options, "--resume")
    assert (resumed.json["overall_score"], len(server.calls)) == (100, 6 + 14)


@pytest.mark.parametrize(("ending", "budget"), [("SIGKILL", 99), ("SIGKILL", 16), ("SIGTERM", 99)])
def test_killing_a_worker_loses_no_trial_and_counts_none_twice(
    project, chat_server, cluster, ending, budget
):
    victim = next(worker for worker in cluster.workers if worker.poll() is None)

    def end_it():
        victim.send_signal(getattr(signal, ending))
        until(lambda: len(cluster.client.nthreads()) == 1)

    all_busy = threading.Barrier(4, end_it)
    server = chat_server(lambda call: (call in server.calls[:4] and all_busy.wait(30), call.sum)[1])
    done = project.run(*project.sums(16), *server.options, "--budget", budget, *cluster.option)
    kill(victim)
    assert done.json["calls"] == len(server.calls) == min(budget, 18)  # two were made again
    assert sorted(r["id"] for r in done.json["task_results"]) == sorted(f"c{n}" for n in range(16))
    statuses = Counter(result["status"] for result in done.json["task_results"])
    assert statuses == ({"passed": 16} if budget > 16 else {"passed": 14, "skipped": 2})


def test_a_worker_of_another_version_is_refused_whenever_it_joins(project, chat_server, cluster):
    other = cluster.started.folder / "other"
    start = shutil.copytree(PACKAGE, other / "skills_eval") / "__init__.py"
    start.write_text(start.read_text() + "__version__ = '9.9'\n")
    late = []

    def join():
        late.append(cluster.add_worker(PYTHONPATH=str(other)))
        cluster.settle()

    all_busy = threading.Barrier(4, join)
    server = chat_server(lambda call: (call in server.calls[:4] and all_busy.wait(60), call.sum)[1])
    options = [*project.sums(40), *server.options, *cluster.option]
    try:
        during = project.run(*options)
        calls = len(server.calls)
        before = project.run(*options)
    finally:
        kill(*late)
    assert during.code == 3 and "It has smartness-eval 9.9" in during.json["incomplete_reason"]
    statuses = Counter(result["status"] for result in during.results.values())
    assert statuses == {"passed": calls, "skipped": 40 - calls}
    assert (before.code, len(server.calls)) == (2, calls)
    assert "is refused. It has smartness-eval 9.9" in before.err


def test_a_cluster_with_tls(project, chat_server, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        own := tmp_path / "own.pem"
    )
    settings = {
        "distributed.comm.tls.ca-file": str(ca),
        "distributed.comm.tls.client.cert": str(own),
    }
    options = ["--protocol", "tls", "--tls-ca-file", str(ca), "--tls-cert", str(own)]
    with local_cluster(options) as started, pytest.importorskip("dask").config.set(settings):
        started.add_worker(2)
        done = project.run(*project.sums(2), *chat_server().options, "--cluster", started.address)
    assert started.address.startswith("tls://") and done.json["overall_score"] == 100
