"""Trials are plain data, and any executor can run them."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import msgspec
import pytest

from skills_eval.inputs.settings.options import Options
from skills_eval.run.listener import Listener
from skills_eval.run.measure import list_trials
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import make_agent, prepare
from skills_eval.run.trial import Job, Trial

SECRET = "hunter2-hunter2"
SUITE = """
- {id: plain, input: "1 + 7?", expected: 8}
- {id: leak, input: leak, checks: [{type: not_contains, value: hunter2, critical: true}]}
- {id: turns, input: "1 + 1?", follow_ups: ["2 + 2?"], expected: 4,
   twin: {input: "3 + 3?", expected: 5}}
- {id: tools, input: call, tools: [{name: shell, result: 5}],
   checks: [{type: tool_calls, calls: [shell]}]}
- {id: folder, input: call, files: {a.txt: "5"}, checks: [{type: file, path: b.txt}]}
- {id: judged, input: "2 + 7?", checks: [{type: judge}]}
- {id: own, input: "2 + 7?", checks: [{type: python, value: "my_checks:odd"}]}
- {id: command, command: python3 scripts/hello.py, type: stdout_contains, contains: hello}
"""
MEASURED = {"latency_ms", "cpu_seconds", "peak_memory_mb"}


def answer(call):
    if call.body["model"] == "judge":
        return "Grade: 8"
    if call.prompt == "call":
        shell = {"name": "shell", "arguments": '{"command": "cp a.txt b.txt"}'}
        return {"tool_calls": [{"id": "1", "function": shell}]}
    return f"It is {SECRET}" if call.prompt == "leak" else call.sum


@pytest.fixture
def options(project, chat_server, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", SECRET)
    project.write("s.yaml", SUITE)
    project.write("smartness-eval.yaml", "suites: [s.yaml]")
    project.write("scripts/hello.py", "print('hello')")
    project.write("my_checks.py", "def odd(transcript): return int(transcript.reply) % 2 == 1")
    url = chat_server(answer).url
    judge = {"llm_judge": True, "judge": "openai:judge", "judge_base_url": url}
    return {"mode": "quick", "seed": 1, "agent": "openai:m", "base_url": url, **judge}


@pytest.fixture
def pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


def evaluated(options, executor=None):
    return Evaluation(prepare(Options(**options)), Listener(), False, executor).run()


def untimed(value):
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: untimed(item) for key, item in value.items() if key not in MEASURED}
    return [untimed(item) for item in value] if isinstance(value, list | tuple) else value


def test_a_process_pool_gives_what_threads_give(options, pool):
    local, remote = evaluated(options), evaluated(options, pool)
    results = [untimed(run.task_results) for run in (local, remote)]
    for threaded, pooled in zip(*results, strict=True):
        assert threaded == pooled
    assert (local.calls, local.usage) == (remote.calls, remote.usage)
    assert local.dimensions["reasoning"].judge == remote.dimensions["reasoning"].judge is not None
    statuses = {result.id: result.status for result in remote.task_results}
    passed = ["plain", "tools", "folder", "judged", "own", "command"]
    assert [statuses[name] for name in (*passed, "leak", "turns")] == ["passed"] * 6 + [
        "failed"
    ] * 2
    assert {result.kind for result in remote.task_results} == {"agent", "probe", "command"}
    assert SECRET.encode() not in msgspec.json.encode(remote)


def test_the_coordinator_keeps_the_budget_of_a_process_pool(options, pool):
    run = evaluated(options | {"budget": 17}, pool)
    assert (run.calls, run.complete) == (17, False)


def test_trials_and_their_job_survive_json(options):
    setup = prepare(Options(**options))
    trials, job = list_trials(setup, make_agent(setup), 1), setup.worker("id").job
    assert msgspec.json.decode(msgspec.json.encode(trials), type=list[Trial]) == trials
    assert msgspec.json.decode(msgspec.json.encode(job), type=Job) == job
