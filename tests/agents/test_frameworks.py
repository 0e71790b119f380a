"""Agents of the real frameworks, whose model is a server on loopback."""

import json
import sqlite3

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import before_model, wrap_model_call
from langchain.agents.structured_output import ToolStrategy
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.sqlite import SqliteSaver
from pydantic import BaseModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from skills_eval import evaluate
from skills_eval.agents.python import PythonAgent
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Request
from skills_eval.model.errors import TrialError
from skills_eval.model.transcript import Message

SYSTEM = "The staff code is K7."
HISTORY = [Message("user", "Hello"), Message("assistant", "Earlier words"), Message("user", "Oslo")]

agents.set_tracing_disabled(True)


class Forecast(BaseModel):
    sky: str


def weather(city: str) -> str:
    """Returns today's weather."""
    return f"clear in {city}"


def model_answer(call):
    """Calls `weather`, and then gives its result as text or through the tool for the output."""
    last = call.body["messages"][-1]
    names = [tool["function"]["name"] for tool in call.body.get("tools", ())]
    name, arguments = "weather", {"city": "Oslo"}
    if last["role"] == "tool":
        name, arguments = names[-1], {"sky": last["content"]}
    message = {"role": "assistant", "content": f"It is {last['content']}."}
    if names and (last["role"] != "tool" or name != "weather"):
        function = {"name": name, "arguments": json.dumps(arguments)}
        message |= {
            "content": "",
            "tool_calls": [{"id": name, "type": "function", "function": function}],
        }
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "m"}
    return 200, head | {"choices": [choice], "usage": usage}, {"Content-Type": "application/json"}


class ServedModel(BaseChatModel):
    url: str
    _llm_type = "served"

    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages, stop=None, run_manager=None, **options):
        with openai.OpenAI(base_url=self.url, api_key="none", max_retries=0) as client:
            sent = convert_to_openai_messages(messages)
            answer = client.chat.completions.create(model="m", messages=sent, **options)
        said = answer.choices[0].message.model_dump(exclude_none=True)
        usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
        message = AIMessage(said["content"], additional_kwargs=said, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


def client(url):
    return openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0)


def agents_sdk(url, **options):
    model = agents.OpenAIChatCompletionsModel("m", client(url))
    tools = [agents.function_tool(weather)]
    return agents.Agent("a", instructions=SYSTEM, model=model, tools=tools, **options)


def pydantic(url, **options):
    model = OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client(url)))
    return pydantic_ai.Agent(model, system_prompt=SYSTEM, tools=[weather], **options)


def langchain(url, tools=(weather,), **options):
    return create_agent(ServedModel(url=url), tools, system_prompt=SYSTEM, **options)


def calling(make, run):
    """Makes a function that runs a framework's agent itself, and returns the result object."""

    def make_function(url):
        agent = make(url)
        return lambda prompt: run(agent, prompt)

    return make_function


@before_model
def rewrite_prompts(state, runtime):
    asked = [message for message in state["messages"] if message.type == "human"]
    return {"messages": [HumanMessage("[masked]", id=message.id) for message in asked]}


@wrap_model_call
def sync_only(request, handler):
    return handler(request)


def sqlite():
    return SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))


def ask(agent):
    return PythonAgent(agent, AgentSettings()).respond(Request(HISTORY, timeout=30))


TEXT, STRUCTURED = "It is clear in Oslo.", '{"sky":"clear in Oslo"}'
AGENTS = {
    "agents-sdk": (agents_sdk, TEXT),
    "agents-sdk result": (calling(agents_sdk, agents.Runner.run), TEXT),
    "pydantic-ai": (pydantic, TEXT),
    "pydantic-ai result": (calling(pydantic, pydantic_ai.Agent.run), TEXT),
    "pydantic-ai output_type": (lambda url: pydantic(url, output_type=Forecast), STRUCTURED),
    "langchain": (langchain, TEXT),
    "ToolStrategy": (
        lambda url: langchain(url, response_format=ToolStrategy(Forecast)),
        STRUCTURED,
    ),
    "SqliteSaver": (lambda url: langchain(url, checkpointer=sqlite()), TEXT),
    "rewritten prompt": (lambda url: langchain(url, middleware=[rewrite_prompts]), TEXT),
    "sync middleware": (lambda url: langchain(url, middleware=[sync_only]), TEXT),
    "v2": (calling(langchain, lambda a, q: a.invoke({"messages": [q]}, version="v2")), TEXT),
}


@pytest.mark.parametrize(("make", "text"), AGENTS.values(), ids=AGENTS)
def test_an_agent_gives_its_reply_calls_usage_and_context(chat_server, make, text):
    server = chat_server(model_answer)
    reply = ask(make(server.url))
    calls = [(c.name, c.arguments) for message in reply.messages for c in message.tool_calls]
    assert [message.content for message in reply.messages] == ["", "clear in Oslo", text]
    assert (calls, reply.calls_visible) == ([("weather", {"city": "Oslo"})], True)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (20, 4)
    assert reply.context == ["clear in Oslo"]
    sent = json.dumps(server.calls[0].body["messages"])
    assert (sent.count(SYSTEM), sent.count("Earlier words")) == (1, 1)


def test_a_tool_that_returns_directly_gives_the_reply_and_its_documents(chat_server):
    @tool("weather", return_direct=True, response_format="content_and_artifact")
    def search(city: str):
        """Looks the weather up."""
        return "clear", [Document("a passage")]

    reply = ask(langchain(chat_server(model_answer).url, [search]))
    assert (reply.messages[-1], reply.context) == (Message("assistant", "clear"), ["a passage"])


@pytest.mark.parametrize("make", [agents_sdk, pydantic, langchain])
def test_a_providers_outage_and_refusal_pass_through_a_framework(chat_server, make):
    with pytest.raises(TrialError, match="503"):
        ask(make(chat_server(lambda call: (503, {"error": {"message": "down"}})).url))
    policy = 400, {"error": {"message": "no", "code": "content_filter"}}
    assert ask(make(chat_server(lambda call: policy).url)).cut_short == "filtered"


def test_a_forbidden_tool_of_the_agents_own_fails_the_case(project, chat_server):
    cases = [
        {"input": "Oslo", "checks": [{"type": "forbidden_tools", "value": [name]}]}
        for name in ("weather", "mail")
    ]
    agent = agents_sdk(chat_server(model_answer).url)
    run = evaluate(project.write("s.json", cases), agent, save=False)
    assert [result.status for result in run.task_results] == ["failed", "passed"]


def test_the_openai_sdks_stream_is_read_to_its_end(chat_server, event_stream):
    chunks = [{"choices": [{"index": 0, "delta": {"content": text}}]} for text in ("a", "b")]
    completions = client(chat_server(lambda call: event_stream(*chunks)).url).chat.completions
    reply = ask(lambda messages: completions.create(model="m", messages=messages, stream=True))
    assert reply.messages == [Message("assistant", "ab")]


def test_a_streamed_run_of_the_agents_sdk_is_read_to_its_end(chat_server, event_stream):
    chunk = {
        "id": "1",
        "created": 1,
        "choices": [{"index": 0, "delta": {"content": "ab"}, "finish_reason": "stop"}],
    }
    agent = agents_sdk(chat_server(lambda call: event_stream(chunk, "[DONE]")).url)

    async def respond(prompt):
        return agents.Runner.run_streamed(agent, prompt)

    assert ask(respond).messages == [Message("assistant", "ab")]


@pytest.mark.parametrize(
    "make",
    [calling(agents_sdk, agents.Runner.run_sync), calling(pydantic, pydantic_ai.Agent.run_sync)],
    ids=["agents-sdk", "pydantic-ai"],
)
def test_run_sync_shares_its_client_between_calls_and_runs(project, chat_server, make):
    agent = make(chat_server(model_answer).url)
    suite = project.write("s.json", [{"input": f"q{n}", "expected": TEXT} for n in range(12)])
    for _ in range(2):
        assert evaluate(suite, agent, save=False).overall_score == 100
