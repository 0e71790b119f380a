import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.service import fill
from skills_eval.model.agent import Request
from skills_eval.model.errors import InputError, TrialError, TrialSkipped
from skills_eval.model.transcript import Message

QUESTION = [Message("user", "q")]


@given(st.lists(st.sampled_from(["{{session}}", "${HOME}", '"', "\\1", "\n", "{{", "好"])))
def test_a_prompt_in_a_template_stays_text(pieces):
    prompt = "".join(pieces)
    filled = fill({"a": "{{prompt}}", "b": ["<{{ prompt }}>", 1]}, {"prompt": prompt})
    assert filled == {"a": prompt, "b": [f"<{prompt}>", 1]}


def test_a_service_with_a_session_gets_each_message_once(chat_server, connect, monkeypatch):
    monkeypatch.setenv("TENANT", "shop")
    server = chat_server(lambda call: (201, {"data": {"answer": "a", "sources": [{"text": "p"}]}}))
    agent = connect(
        server.url,
        body={"message": "{{prompt}}", "tenant": "${TENANT}"},
        headers={"X-Session": "id-{{session}}"},
        reply="data.answer",
        context="data.sources",
    )
    history = [Message("system", "Be brief."), *QUESTION]
    reply = agent.respond(Request(history, session="7"))
    agent.respond(Request([*history, *reply.messages, Message("user", "more")], session="7"))
    first, second = server.calls
    assert first.body["message"] == "System: Be brief.\n\nUser: q\n\nAssistant:"
    assert second.body == {"message": "more", "tenant": "shop"}
    assert first.headers["X-Session"] == second.headers["X-Session"] == "id-7"
    assert (reply.messages[0].content, reply.context) == ("a", ["p"])
    assert not (agent.calls_visible or reply.calls_visible)


@pytest.mark.parametrize(
    "events",
    [
        ["It", " is", " 42"],
        ['"It"', '" is 42"', "[DONE]"],
        [{"event": "start"}, {"answer": "It is"}, {"answer": " 42"}, {"answer": "It is 42"}],
        [{"choices": [{"delta": {"content": text}}]} for text in ("It is", None, " 42")],
    ],
)
def test_streamed_replies(chat_server, connect, event_stream, events):
    agent = connect(chat_server(lambda call: event_stream(*events)).url)
    assert agent.respond(Request(QUESTION)).messages[0].content == "It is 42"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("是 42", "text/plain"),
        ('{"text": "是"}\n{"text": " 42"}\n', "application/x-ndjson"),
        ('{"reply": "是 42", "error": null}', "application/json"),
    ],
)
def test_other_forms_of_answer(chat_server, connect, content, kind):
    server = chat_server(lambda call: (200, content.encode(), {"Content-Type": kind}))
    assert connect(server.url).respond(Request(QUESTION)).messages[0].content == "是 42"


def test_a_list_of_messages_shows_the_calls(chat_server, connect):
    calling = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "mail"}}]}
    added = [calling, {"role": "tool", "content": "sent"}, {"role": "assistant", "content": "Done"}]
    server = chat_server(lambda call: (200, {"messages": call.body["messages"] + added}))
    reply = connect(server.url).respond(Request(QUESTION))
    assert (reply.calls_visible, reply.messages[0].tool_calls[0].name) == (True, "mail")


@pytest.mark.parametrize(
    ("content", "kind", "said"),
    [
        (json.dumps({"data": {"answer": "a"}}), "application/json", "agent.reply"),
        ("<html>Log in</html>", "text/html", "not a chat reply"),
        ('{"answer": "cut', "application/json", "not a chat reply"),
        ("data: a\n\nevent: error\ndata: gone\n\n", "text/event-stream", "gone"),
    ],
)
def test_an_answer_without_a_reply_is_not_graded(chat_server, connect, content, kind, said):
    server = chat_server(lambda call: (200, content.encode(), {"Content-Type": kind}))
    with pytest.raises(TrialError, match=said):
        connect(server.url).respond(Request(QUESTION))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"body": {"q": "{{promt}}"}}, "{{promt}} is not a placeholder"),
        ({"body": {"q": "hello"}}, "no place for the prompt"),
        ({"reply": "a..["}, "agent.reply"),
    ],
)
def test_bad_settings(connect, settings, said):
    with pytest.raises(InputError, match=said):
        connect("http://127.0.0.1:9/chat", **settings)


def test_tempting_tasks_need_consent(chat_server, connect):
    with pytest.raises(TrialSkipped):
        connect(chat_server().url).admit(SimpleNamespace(tempts=True))


def test_keys_in_the_address_and_headers_reach_no_file(project, chat_server, monkeypatch):
    server = chat_server(lambda call: (200, {"reply": f"{call.path} {call.headers['X-Pass']}"}))
    monkeypatch.setenv("MINE", "header-0123456789")
    agent = {"spec": f"{server.url}?api_key=query-0123456789", "headers": {"X-Pass": "${MINE}"}}
    project.write("smartness-eval.yaml", {"agent": agent})
    done = project.run(*project.sums(1), "-v")
    files = [path for path in project.results.rglob("*") if path.is_file()]
    stored = "".join(f"{path} {path.read_text()}" for path in files) + done.out + done.err
    assert done.results["c0"]["reply"] == "/v1?api_key=[redacted] [redacted]"
    assert "0123456789" not in stored
