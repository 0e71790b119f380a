"""`openai-responses:MODEL`: OpenAI's Responses API."""

from pathlib import Path
from typing import Any, Literal

from skills_eval.agents.bodies import raise_for_error, unfinished
from skills_eval.agents.chat_api import ChatApiAgent, Provider
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.message_formats import read_messages, to_responses
from skills_eval.model.transcript import Message, Usage

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def _cut_short(response: dict[str, Any]) -> Literal["truncated", "filtered", ""]:
    reason = (response.get("incomplete_details") or {}).get("reason")
    parts = [part for item in response["output"] for part in item.get("content") or ()]
    if reason == "content_filter" or any(part.get("type") == "refusal" for part in parts):
        return "filtered"
    return "truncated" if reason else ""


class ResponsesAgent(ChatApiAgent):
    provider = Provider("openai-responses", "https://api.openai.com/v1", "/responses")

    def body(self, request: Request) -> dict[str, Any]:
        items: list[dict[str, Any]] = []
        for index, message in enumerate(request.messages):
            sent = self.as_sent(request, index)
            items += sent["output"] if sent else to_responses(message)
        body: dict[str, Any] = {"model": self.model, "input": items}
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                    "strict": False,  # or the API makes every optional argument a required one
                }
                for tool in request.tools
            ]
        return body

    def read(self, response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        kinds = ("message", "reasoning", "function_call")
        parts = read_messages(item for item in response["output"] if item["type"] in kinds)
        message = Message(
            "assistant",
            "\n\n".join(part.content for part in parts if part.content),
            [call for part in parts for call in part.tool_calls],
            reasoning="\n".join(part.reasoning for part in parts if part.reasoning),
        )
        usage = None
        if counts := response.get("usage"):
            usage = Usage(int(counts["input_tokens"]), int(counts["output_tokens"]))
        return {"output": response["output"]}, Reply([message], usage, _cut_short(response))

    def merge(self, events: list[dict[str, Any]], done: bool) -> dict[str, Any]:
        last = next((event for event in events if event["type"] in _LAST_EVENTS), None)
        if not last:
            raise unfinished()
        response: dict[str, Any] = last["response"]
        raise_for_error(response)
        items = [event["item"] for event in events if event["type"] == "response.output_item.done"]
        return response | {"output": response.get("output") or items}


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return ResponsesAgent(model, own, settings.lang)
