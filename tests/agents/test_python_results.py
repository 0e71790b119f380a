import itertools
from dataclasses import dataclass
from decimal import Decimal
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessageChunk
from pydantic import BaseModel

from skills_eval.agents.python import PythonAgent, results
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentFailed, TrialError
from skills_eval.model.transcript import Message

ASKED = [Message("system", "The code is K7."), Message("user", "q")]
GIVEN_BACK = [{"role": message.role, "content": message.content} for message in ASKED]
SAID = {"role": "assistant", "content": "ab"}


class City(BaseModel):
    name: str


@dataclass
class Result:
    output: object
    system: str = "The code is K7."


async def pieces():
    yield "a"
    yield "b"


def read(result):
    return PythonAgent(lambda prompt: result, AgentSettings()).respond(Request(ASKED))


@pytest.mark.parametrize(
    ("result", "text", "visible"),
    [
        ("ab", "ab", False),
        (None, "", False),
        (Decimal("1.50"), "1.50", False),
        (iter(["a", None, "b"]), "ab", False),
        (pieces(), "ab", False),
        (iter([AIMessageChunk("a"), AIMessageChunk("b")]), "ab", False),
        (({"role": "assistant", "content": text} for text in "ab"), "ab", False),
        (Result("ab"), "ab", False),
        (Result(City(name="Oslo")), '{"name":"Oslo"}', False),
        (SimpleNamespace(final_output="ab"), "ab", False),
        ({"city": "Oslo"}, '{"city":"Oslo"}', False),
        ({"role": "user", "name": "Li"}, '{"role":"user","name":"Li"}', False),
        ([], "[]", False),
        ([1, "a"], '[1,"a"]', False),
        (SAID, "ab", False),
        ([*GIVEN_BACK, SAID], "ab", True),
        ({"messages": GIVEN_BACK}, "", True),
        ({"messages": GIVEN_BACK, "answer": "ab"}, "ab", True),
        (iter([{"messages": GIVEN_BACK}, {"messages": [*GIVEN_BACK, SAID]}]), "ab", True),
    ],
)
def test_a_result_gives_its_text_and_says_whether_calls_show(result, text, visible):
    reply = read(result)
    assert reply.messages == [Message("assistant", text)]
    assert bool(reply.calls_visible) == visible


@pytest.mark.parametrize(
    ("result", "name"),
    [
        (object(), "object"),
        (City(name="K7"), "City"),
        ({"result": Result("K7")}, "Result"),
        (Result(SimpleNamespace(code="K7")), "SimpleNamespace"),
        (iter(["K7", 1]), "generator of int and str"),
    ],
)
def test_an_unknown_type_is_named_and_never_shown(result, name):
    with pytest.raises(TrialError, match=f"returned a {name},") as caught:
        read(result)
    assert "K7" not in str(caught.value)


def test_an_endless_generator_fails(monkeypatch):
    monkeypatch.setattr(results, "MAX_PIECES", 100)
    with pytest.raises(AgentFailed, match="did not end"):
        read(itertools.repeat("a"))


def test_retrieved_passages_are_kept():
    reply = read({"answer": "ab", "context": [Document("one"), {"text": "two"}, "three"]})
    assert reply.context == ["one", "two", "three"]


def test_a_generator_of_updates_keeps_the_calls_of_each():
    calling = {"role": "assistant", "tool_calls": [{"name": "mail"}]}
    reply = read(iter([{"messages": [calling]}, {"messages": [SAID]}]))
    assert [len(message.tool_calls) for message in reply.messages] == [1, 0]
