"""`anthropic:MODEL`: the Messages API."""

from pathlib import Path
from typing import Any, Literal

from skills_eval.agents.bodies import unfinished
from skills_eval.agents.chat_api import ChatApiAgent, Provider
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.message_formats import read_arguments, read_messages
from skills_eval.model.transcript import Message, Usage

DEFAULT_MAX_TOKENS = 8192  # the API requires a limit; `parameters.max_tokens` replaces it
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_STREAMED_FIELDS = {"text", "thinking", "signature", "partial_json"}
_CUT_SHORT: dict[str, Literal["truncated", "filtered"]] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "filtered",
}


def _blocks(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        result = {"tool_use_id": message.tool_call_id, "content": message.content}
        return [{"type": "tool_result", **result}]
    text = [{"type": "text", "text": message.content}] if message.content.strip() else []
    return text + [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.object_arguments}
        for call in message.tool_calls
    ]


class AnthropicAgent(ChatApiAgent):
    provider = Provider("anthropic", "https://api.anthropic.com/v1", "/messages")

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, request: Request) -> dict[str, Any]:
        body = {
            "model": self.model,
            "max_tokens": DEFAULT_MAX_TOKENS,
            "messages": self._turns(request),
        }
        if system := [m.content for m in request.messages if m.role == "system"]:
            body["system"] = "\n\n".join(system)
        if request.tools:
            body["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in request.tools
            ]
        return body

    def _turns(self, request: Request) -> list[dict[str, Any]]:
        """Returns turns whose roles alternate, with the results of parallel calls in one."""
        turns: list[dict[str, Any]] = []
        for index, message in enumerate(request.messages):
            sent = self.as_sent(request, index)
            blocks = sent["content"] if sent else _blocks(message)
            role = "assistant" if message.role == "assistant" else "user"
            if message.role == "system" or not blocks:
                continue
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += blocks
        return turns

    def read(self, response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        raw = {"role": "assistant", "content": response["content"]}
        usage = None
        if counts := response.get("usage"):
            sent = sum(int(counts.get(name) or 0) for name in _INPUT_COUNTS)
            usage = Usage(sent, int(counts.get("output_tokens") or 0))
        cut_short = _CUT_SHORT.get(response.get("stop_reason", ""))
        return raw, Reply(read_messages([raw]), usage, cut_short or "")

    def merge(self, events: list[dict[str, Any]], done: bool) -> dict[str, Any]:
        response: dict[str, Any] = {}
        blocks: dict[int, dict[str, Any]] = {}
        pieces: dict[tuple[int, str], list[str]] = {}
        for event in events:
            if event["type"] == "message_start":
                response = event["message"]
            elif event["type"] == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event["type"] == "content_block_delta":
                for name in event["delta"].keys() & _STREAMED_FIELDS:
                    pieces.setdefault((event["index"], name), []).append(event["delta"][name])
            elif event["type"] == "message_delta":
                counts = {name: n for name, n in event.get("usage", {}).items() if n is not None}
                response |= event["delta"] | {"usage": response.get("usage", {}) | counts}
        if not response.get("stop_reason"):
            raise unfinished()
        for (index, name), texts in pieces.items():
            text = "".join(texts)
            blocks[index] |= (
                {"input": read_arguments(text)} if name == "partial_json" else {name: text}
            )
        return response | {"content": list(blocks.values())}


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return AnthropicAgent(model, own, settings.lang)
