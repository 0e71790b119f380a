import json
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from skills_eval.agents.builtin import AGENTS
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings


@pytest.fixture
def connect():
    """Makes and connects the agent that a spec and its settings describe."""
    with ExitStack() as agents:

        def make(spec, **settings):
            kind, _, target = spec.partition(":")
            own = AgentSettings(spec=spec, **settings)
            agent = agents.enter_context(closing(AGENTS[kind](target, own, Settings(), Path())))
            agent.connect()
            return agent

        yield make


@pytest.fixture
def event_stream():
    """Makes a chat server's answer out of server-sent events."""

    def make(*events):
        texts = (event if isinstance(event, str) else json.dumps(event) for event in events)
        content = ": keep-alive\r\n\r\n" + "".join(f"data: {text}\r\n\r\n" for text in texts)
        return 200, content.encode(), {"Content-Type": "text/event-stream"}

    return make
