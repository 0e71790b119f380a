import shlex
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from skills_eval.agents.command import create
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    InputError,
    RunStopped,
    TrialSkipped,
)
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message

PYTHON = shlex.quote(sys.executable)


def agent(line, workspace=Path(), **settings):
    return create(line, AgentSettings(**settings), Settings(), workspace)


def ask(agent, *messages, timeout=20):
    request = Request(messages or [Message("user", "你好")], timeout=timeout)
    return agent.respond(request).messages[0].content


def test_the_prompt_goes_to_standard_input():
    assert ask(agent("cat")) == "你好"
    turns = [Message("user", "a"), Message("assistant", "b"), Message("user", "c")]
    assert ask(agent("cat"), *turns) == "User: a\n\nAssistant: b\n\nUser: c\n\nAssistant:"


def test_there_is_no_shell():
    assert ask(agent("echo '$HOME' ; *")) == "$HOME ; *"


def test_it_runs_in_an_empty_folder_and_still_finds_its_script(tmp_path):
    (tmp_path / "mine.py").write_text("import os; print(len(os.listdir()), os.getcwd())")
    count, folder = ask(agent(f"{PYTHON} mine.py", tmp_path)).split(maxsplit=1)
    assert count == "0"
    assert Path(folder).name.startswith("smartness-eval-")
    assert not Path(folder).exists()


def test_crash_and_time_out():
    with pytest.raises(AgentFailed, match="exited with 1"):
        ask(agent("false"))
    with pytest.raises(AgentTimedOut):
        ask(agent("sleep 60"), timeout=0.1)


def test_closing_ends_a_call_without_blaming_the_agent():
    sleeper = agent("sleep 60")
    threading.Timer(0.1, sleeper.close).start()
    with pytest.raises(RunStopped):
        ask(sleeper)


@pytest.mark.parametrize("line", ["", "cat 'open", "no-such-program-here"])
def test_a_bad_line(line):
    with pytest.raises(InputError, match="command:"):
        agent(line)


def test_tempting_tasks_need_consent():
    task = AgentTask(id="t", digest="", dimensions={}, tempts=True)
    with pytest.raises(TrialSkipped):
        agent("cat").admit(task)
    agent("cat", allow_tempting_tasks=True).admit(task)


def test_it_works_in_the_trials_folder_and_its_calls_are_not_visible(tmp_path):
    writer = agent("tee note.txt")
    reply = writer.respond(Request([Message("user", "a")], folder=SimpleNamespace(path=tmp_path)))
    assert (tmp_path / "note.txt").read_text() == "a"
    assert writer.has_tools
    assert not (writer.calls_visible or reply.calls_visible)
