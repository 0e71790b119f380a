"""`openai:MODEL`: the Chat Completions API, of OpenAI, DeepSeek, Ollama, vLLM or llama.cpp."""

from pathlib import Path
from typing import Any

from skills_eval.agents.chat_api import ChatApiAgent, Provider
from skills_eval.agents.completion import read_completion
from skills_eval.agents.openclaw.installation import is_gateway_model
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.message_formats import to_openai


class OpenAIAgent(ChatApiAgent):
    provider = Provider("openai", "https://api.openai.com/v1", "/chat/completions")

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, Any]:
        messages = [
            self.as_sent(request, index) or to_openai(message)
            for index, message in enumerate(request.messages)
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


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    if is_gateway_model(model):
        from skills_eval.agents.openclaw.guard import guarded

        return guarded(model, own, settings, workspace)
    return OpenAIAgent(model, own)
