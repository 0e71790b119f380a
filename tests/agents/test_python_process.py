import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from skills_eval.agents.python.module import create
from skills_eval.common.paths import SKILL_ROOT
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentFailed, AgentTimedOut, InputError, RunStopped
from skills_eval.model.transcript import Message

AGENT = """
import os, re, time
calls = []
def reply(prompt):
    calls.append(prompt)
    if prompt == "exit":
        time.sleep(0.1)
        os._exit(0)
    if prompt == "regex":
        re.match("(a+)+$", "a" * 80 + "b")
    if prompt == "slow":
        time.sleep(0.5)
    return {"pid": os.getpid(), "calls": len(calls)}
"""


def load(project, source):
    project.write("mine.py", source)
    settings = Settings()
    return closing(create("mine:reply", settings.agent, settings, project.path))


@pytest.fixture
def agent(project):
    with load(project, AGENT) as agent:
        agent.connect()
        yield agent


def ask(agent, prompt, timeout=20):
    reply = agent.respond(Request([Message("user", prompt)], timeout=timeout))
    return json.loads(reply.messages[0].content)


def test_calls_share_the_module_until_one_is_stuck_in_a_regex(agent):
    stuck = psutil.Process(ask(agent, "a")["pid"])
    assert ask(agent, "b")["calls"] == 2
    with pytest.raises(AgentTimedOut):
        ask(agent, "regex", timeout=0.2)
    assert ask(agent, "c")["calls"] == 1
    assert not stuck.is_running()


def test_only_the_call_that_ends_the_process_fails(agent):
    with ThreadPoolExecutor() as pool:
        innocent, guilty = (pool.submit(ask, agent, prompt) for prompt in ("slow", "exit"))
    assert innocent.result()["calls"] == 1
    with pytest.raises(AgentFailed, match="status 0"):
        guilty.result()


def test_closing_ends_a_stuck_call_without_blaming_the_agent(agent):
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(ask, agent, "regex")
        time.sleep(0.1)
        agent.close()
    assert isinstance(stuck.exception(), RunStopped)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import os; os._exit(0)", "ended its process"),
        ("import absent", "ModuleNotFoundError"),
        ("reply = 7", "Give a function"),
    ],
)
def test_a_module_that_does_not_load_is_bad_input(project, source, said):
    with load(project, source) as agent, pytest.raises(InputError, match=said):
        agent.connect()


def test_an_exit_in_the_callers_own_process_fails_the_trial(project):
    script = f"""
import os, skills_eval
run = skills_eval.evaluate({project.sums(1)[1]!r}, lambda prompt: os._exit(0))
print(run.task_results[0].status, os._exit.__module__)
"""
    done = project.spawn(script, script="-c", env=os.environ | {"PYTHONPATH": SKILL_ROOT})
    assert done.out == "failed posix\n"
