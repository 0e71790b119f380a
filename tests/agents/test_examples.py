"""Each kind of agent runs from the settings that the manual shows for it."""

import re

import pytest
import yaml

from skills_eval.common.paths import SKILL_ROOT

PAGE = (SKILL_ROOT / "docs/agents.md").read_text("utf-8")
FILES = re.findall(r'```\w+ title="(.+?)"\n(.*?)```', PAGE, re.S)
SETTINGS = [text for name, text in FILES if text.startswith("agent:")]


def answer(call):
    """Answers 7 in the form of whichever API was called."""
    said = {"type": "output_text", "text": "7", "annotations": []}
    item = {"type": "message", "id": "1", "role": "assistant", "content": [said]}
    forms = {
        "completions": {"choices": [{"message": {"content": "7"}}]},
        "responses": {"id": "1", "status": "completed", "output": [item]},
        "messages": {"content": [{"type": "text", "text": "7"}]},
        "chat": {"data": {"answer": 7}},
    }
    return 200, forms[call.path.rpartition("/")[2]], {"Content-Type": "application/json"}


def test_every_kind_has_an_example():
    kinds = {yaml.safe_load(text)["agent"]["spec"].partition(":")[0] for text in SETTINGS}
    assert kinds >= {"openai", "openai-responses", "anthropic", "https", "python"}


@pytest.mark.parametrize("text", SETTINGS, ids=lambda text: text.split()[2])
def test_five_lines_of_settings_are_enough(project, chat_server, monkeypatch, text):
    server = chat_server(answer)
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    for name in ("OPENAI_API_KEY", "AZURE_KEY", "BOT_TOKEN"):
        monkeypatch.setenv(name, "dummy-0123456789")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    project.write("support.py", dict(FILES)["support.py"])
    project.write("smartness-eval.yaml", re.sub(r"https://[^/]+", server.url[:-3], text))
    assert project.run(*project.sums(1)).json["overall_score"] == 100
    assert len(text.splitlines()) <= 5
    assert len(server.calls) == 1
