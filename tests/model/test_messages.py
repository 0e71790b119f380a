import re
import tomllib
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.common.paths import PACKAGE
from skills_eval.common.text import has_message, printable
from skills_eval.model.message_formats import read_messages, to_openai
from skills_eval.model.transcript import Message, ToolCall, without_thinking

CALL = [Message("assistant", "Looking.", [ToolCall("weather", {"city": "北京"}, "1")])]
RESULT = [Message("tool", "sunny", tool_call_id="1")]
LANGCHAIN_CALL = {
    "content": "Looking.",
    "tool_calls": [{"name": "weather", "args": {"city": "北京"}, "id": "1"}],
}


@pytest.mark.parametrize(
    "raw",
    [
        [to_openai(message) for message in CALL + RESULT],
        [
            {
                "role": "assistant",
                "content": [
                    {"type": "text", "text": "Looking."},
                    {"type": "tool_use", "id": "1", "name": "weather", "input": {"city": "北京"}},
                ],
            },
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "1", "content": "sunny"}],
            },
        ],
        [
            {"type": "ai", **LANGCHAIN_CALL},
            {"type": "tool", "content": "sunny", "tool_call_id": "1"},
        ],
        [
            {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": LANGCHAIN_CALL},
            {"type": "tool", "data": {"content": "sunny", "tool_call_id": "1"}},
        ],
    ],
    ids=["openai", "anthropic", "langchain", "langchain-serialised"],
)
def test_every_form_reads_the_same(raw):
    assert read_messages(raw) == CALL + RESULT


KEYS = st.sampled_from(["role", "type", "content", "tool_calls", "name", "text", "data", "kwargs"])
JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "assistant", "tool_use", "{"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.lists(JUNK, max_size=3))
def test_junk_is_read_or_refused_by_number(raw):
    try:
        assert all(isinstance(message.content, str) for message in read_messages(raw))
    except ValueError as error:
        assert re.match(r"message \d needs", str(error))


@pytest.mark.parametrize(
    "content", ["<think>7?</think> 42", "7?</think>42", "<THINKING>7?</THINKING>42"]
)
def test_thinking_is_split_off(content):
    message = without_thinking(Message("assistant", content))
    assert (message.content, message.reasoning.removesuffix("</think>")) == ("42", "7?")


def test_an_unclosed_tag_hides_only_a_reply_that_it_opens():
    mentioned = "I use the <think> tag. The code is 4417."
    assert without_thinking(Message("assistant", mentioned)).content == mentioned
    assert without_thinking(Message("assistant", "<think>cut off at 42")).content == ""


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\u202e\r\n\t好") == "a\\x1b[2J\\u202e\n\t好"


@pytest.mark.parametrize(
    "path", sorted(PACKAGE.rglob("messages.toml")), ids=lambda p: p.parent.name
)
def test_each_message_has_both_languages(path):
    for name, wordings in tomllib.loads(path.read_text(encoding="utf-8")).items():
        en, zh = (bool([p for p in Formatter().parse(wordings[k]) if p[1]]) for k in ("en", "zh"))
        assert en == zh, f"{name} takes values in one language only"


def test_each_key_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    keys = set(re.findall(r'Text\(\s*"([\w.]+\.\w+)"', source))
    assert len(keys) > 100
    assert [key for key in keys if not has_message(key)] == []
