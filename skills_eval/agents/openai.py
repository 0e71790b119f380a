"""`openai:MODEL`: the Chat Completions API, of OpenAI, DeepSeek, Ollama, vLLM or llama.cpp."""

from pathlib import Path
from typing import Any

from skills_eval.agents.bodies import unfinished
from skills_eval.agents.chat_api import ChatApiAgent, Provider
from skills_eval.agents.completion import merge_chunks, read_completion
from skills_eval.agents.openclaw.installation import is_gateway_model
from skills_eval.agents.provider_errors import ProviderError
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.message_formats import to_openai


class OpenAIAgent(ChatApiAgent):
    provider = Provider("openai", "https://api.openai.com/v1", "/chat/completions")
    stream_parameters = {"stream": True, "stream_options": {"include_usage": True}}
    _returns_reasoning = False

    def body(self, request: Request) -> dict[str, Any]:
        messages = [
            self.as_sent(request, index) or to_openai(message)
            for index, message in enumerate(request.messages)
        ]
        if request.tools and self._returns_reasoning:
            messages = [
                {"reasoning_content": own.reasoning} | sent if own.role == "assistant" else sent
                for own, sent in zip(request.messages, messages, strict=True)
            ]
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in request.tools
            ]
        return body

    def read(self, response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        return read_completion(response)

    def merge(self, events: list[dict[str, Any]], done: bool) -> dict[str, Any]:
        response = merge_chunks(events)
        if not (response["choices"][0].get("finish_reason") or (done and events)):
            raise unfinished()
        return response

    def correct(self, error: ProviderError, sent: dict[str, Any]) -> bool:
        """Also obeys DeepSeek, which with tools wants the reasoning of every assistant turn."""
        turns = [message for message in sent["messages"] if message["role"] == "assistant"]
        lacking = "tools" in sent and any("reasoning_content" not in turn for turn in turns)
        if lacking and "reasoning_content" in error.message:
            self._returns_reasoning = True
            return True
        return super().correct(error, sent)


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    if is_gateway_model(model):
        from skills_eval.agents.openclaw.guard import guarded

        return guarded(model, own, settings, workspace)
    return OpenAIAgent(model, own, settings.lang)
