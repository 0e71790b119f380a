"""Sends one turn to a gateway, over HTTP or through the `openclaw` command."""

import math
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from skills_eval.agents.chat_api import understanding
from skills_eval.agents.completion import CUT_SHORT, read_completion
from skills_eval.agents.http import Endpoint
from skills_eval.agents.openclaw.installation import Json, dig
from skills_eval.agents.openclaw.program import Program, call_arguments, complaint, printed_object
from skills_eval.common.text import Text, clip
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.model.agent import Reply, Request
from skills_eval.model.errors import AgentUnavailable, EndpointTimedOut, TrialError
from skills_eval.model.transcript import Message, ToolCall, Usage

_GRACE_SECONDS = 20  # for the command to start, and to report the gateway's own time-out
_LONGEST_ARGUMENT = 100_000  # bytes; Linux allows 128 KiB
_TIMED_OUT = re.compile(r"gateway timeout|timed out", re.IGNORECASE)
_LASTING = re.compile(
    r"not reachable|ECONNREFUSED|unauthorized|authentication|api key|billing|unknown agent"
    r"|unknown model|re-authenticate",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Turn:
    agent_id: str
    session_key: str
    text: str
    system: str = ""


class OverHttp:
    def __init__(self, port: int, token: str, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._endpoint = Endpoint(
            f"http://127.0.0.1:{port}/v1/chat/completions",
            {"Authorization": f"Bearer {token}"} if token else {},
            "Check the gateway's token, and the model's key with: openclaw models status",
        )

    def send(self, turn: Turn, request: Request) -> Reply:
        messages = [{"role": "system", "content": turn.system}] if turn.system else []
        messages.append({"role": "user", "content": turn.text})
        fixed = {"model": f"openclaw/{turn.agent_id}", "messages": messages, "stream": False}
        headers = {"x-openclaw-session-key": turn.session_key}
        response, latency_ms = self._endpoint.post(self._parameters | fixed, request, headers)
        with understanding(response):
            reply = read_completion(response)[1]
        if reply.messages[-1].content == "No response from OpenClaw.":  # its words for no words
            reply.messages[-1].content = ""
        return replace(reply, latency_ms=latency_ms)

    def close(self) -> None:
        self._endpoint.close()


class OverCli:
    """Never repeats a turn, so it also suits an agent whose tools are real."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def send(self, turn: Turn, request: Request) -> Reply:
        with tempfile.TemporaryDirectory(prefix="smartness-eval-") as scratch:
            outcome = self._program.start(
                *_arguments(turn, math.ceil(request.timeout), Path(scratch, "message.txt")),
                timeout=request.timeout + _GRACE_SECONDS,
                stop=request.allowance.stopped,
            )
        request.allowance.wait(0)
        result = _result(outcome, request.timeout)
        text = "\n\n".join(
            part["text"] for part in result.get("payloads") or () if part.get("text")
        )
        meta = result.get("meta") or {}
        usage = None
        if counts := dig(meta, "agentMeta", "usage"):
            taken_in = sum(counts.get(name, 0) for name in ("input", "cacheRead", "cacheWrite"))
            usage = Usage(taken_in, counts.get("output", 0), dig(meta, "agentMeta", "costUsd"))
        cut_short = CUT_SHORT.get(meta.get("stopReason", ""))
        # The gateway's own figure, since the command's start-up is not the agent's slowness.
        return Reply([Message("assistant", text)], usage, cut_short or "", meta.get("durationMs"))

    def tool_steps(self, turn: Turn) -> list[Message]:
        """The real calls of the latest turn and their results, which no reply carries."""
        steps: list[Message] = []
        history = self._program.call("chat.history", sessionKey=turn.session_key, limit=1000)
        for raw in history.get("messages", ()):
            blocks = raw["content"] if isinstance(raw.get("content"), list) else []
            calls = [_call(block) for block in blocks if block.get("type") == "toolCall"]
            if raw.get("role") == "user":
                steps.clear()
            elif raw.get("role") == "toolResult":
                text = "\n".join(block["text"] for block in blocks if "text" in block)
                steps.append(Message("tool", text, tool_call_id=raw.get("toolCallId", "")))
            elif calls and raw.get("role") == "assistant":
                steps.append(Message("assistant", tool_calls=calls))
        return steps


def _arguments(turn: Turn, seconds: int, message_file: Path) -> list[str]:
    """`openclaw agent` has no option for a system message; the call that it makes has."""
    parameters = {
        "agentId": turn.agent_id,
        "sessionKey": turn.session_key,
        "message": turn.text,
        "extraSystemPrompt": turn.system,
        "timeout": seconds,
        "idempotencyKey": str(uuid4()),
    }
    call = [*call_arguments("agent", parameters, seconds + _GRACE_SECONDS), "--expect-final"]
    if turn.system and len("".join(call).encode()) < _LONGEST_ARGUMENT:
        return call
    message_file.write_text(f"{turn.system}\n\n{turn.text}".strip(), encoding="utf-8")
    return [
        *("agent", "--agent", turn.agent_id, "--session-key", turn.session_key, "--json"),
        *("--message-file", str(message_file), "--timeout", str(seconds)),
    ]


def _result(outcome: Outcome, timeout: float) -> Json:
    answer = printed_object(outcome) or {}
    result = answer.get("result") or {}
    payloads = result.get("payloads") or []
    only_errors = payloads and all(part.get("isError") for part in payloads)
    if not outcome.exit_code and answer.get("status") == "ok" and not only_errors:
        return result
    problem = clip(payloads[-1].get("text") or "", 400) if payloads else complaint(outcome)
    if outcome.limit == "time" or answer.get("status") == "timeout" or _TIMED_OUT.search(problem):
        raise EndpointTimedOut(Text("agents.timed_out", seconds=timeout))
    if _LASTING.search(problem):
        raise AgentUnavailable(
            f"OpenClaw cannot answer: {problem}\n"
            "See `openclaw gateway status` and `openclaw models status`."
        )
    raise TrialError(Text("agents.openclaw.turn_failed", problem=problem))


def _call(block: Json) -> ToolCall:
    name, arguments = block["name"], block.get("arguments") or {}
    if name == "tool_call" and "id" in arguments:  # how all but the core tools are called
        name, arguments = arguments["id"], arguments.get("args") or {}
    return ToolCall(name, arguments, block.get("id", ""))
