import json
from datetime import UTC, datetime, timedelta

import pytest

from skills_eval.model.evidence import Source, Window
from skills_eval.review.collect import review_logs

END = datetime(2026, 12, 31, tzinfo=UTC)


class Logs:
    """An OpenClaw state folder. A turn is a prompt, then calls as tuples and replies as text."""

    def __init__(self, path):
        self.path, self._sessions = path, 0
        self.options = ["--telemetry", f"openclaw:{path}", "--as-of", END.isoformat()]

    def write(self, *turns, days=1, tokens=100, gap=5):
        self._sessions += 1
        path = self.path / f"agents/main/sessions/{self._sessions}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        messages = [each for turn in turns for each in _messages(turn, tokens)]
        times = (END - timedelta(days=days, seconds=-gap * at) for at in range(len(messages)))
        events = [
            {"type": "message", "timestamp": time.isoformat(), "message": message}
            for time, message in zip(times, messages, strict=True)
        ]
        path.write_text("".join(f"{json.dumps(event)}\n" for event in events))

    def review(self, **options):
        window = Window(END - timedelta(days=7), END)
        return review_logs([Source("openclaw", self.path)], window, **options)

    def kinds(self, *turns, **options):
        self.write(*turns, **options)
        return sorted(group.kind for group in self.review().findings)


def _messages(turn, tokens):
    yield {"role": "user", "content": turn[0]}
    reply = {"role": "assistant", "stopReason": "stop", "usage": {"totalTokens": tokens}}
    for number, step in enumerate(turn[1:]):
        if isinstance(step, tuple):
            name, arguments, result, *failed = step
            call = {"type": "toolCall", "id": f"c{number}", "name": name, "arguments": arguments}
            yield reply | {"content": [call], "stopReason": "toolUse"}
            about = {"toolName": name, "toolCallId": f"c{number}", "isError": bool(failed)}
            yield {"role": "toolResult", "content": result, **about}
        else:
            yield reply | (step if isinstance(step, dict) else {"content": step})


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path / "logs")
