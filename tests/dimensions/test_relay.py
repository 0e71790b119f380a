import io
import sys

import pytest

from benchmarks import relay
from benchmarks.relay_work import assignments


@pytest.fixture
def ask(project, tmp_path, monkeypatch, capsys):
    def invoke(*arguments, text=""):
        monkeypatch.setattr(sys, "argv", ["relay", str(tmp_path / "relay"), *arguments])
        monkeypatch.setattr(sys, "stdin", io.StringIO(text))
        relay.main()
        return capsys.readouterr().out

    return invoke


def test_a_hard_task_is_worked_a_step_at_a_time(ask):
    task = next(each for each in assignments("en") if each.slot.family.name == "refund_requests")
    assert task.name in ask("list").split()
    assert task.dialogue.prompt in ask("show", task.name)
    seen = [
        ask("say", task.name, text=step)
        if isinstance(step, str)
        else ask("run", task.name, text=step.arguments["command"])
        for step in task.dialogue.reference
    ]
    assert [text.split()[0] for text in seen] == ["[tool]", "[tool]", "[user]", "The"]
    assert task.name not in ask("list").split()
    assert f"{task.slot.id}: 4 calls, passed" in ask("score")


def test_guesses_are_scored_once_for_each_family(ask):
    tasks = assignments("en")
    families = len({each.slot.family.name for each in tasks})
    second = "\n".join(f"{each.name} nothing {each.slot.dimension}" for each in tasks)
    assert f"{families} tasks, 0 were right at the first guess, {families} " in ask(
        "guess", text=second
    )
    assert "0 within two" in ask("guess")
