import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import openai
import pytest
import requests
import trustme
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.programs.upstream import Upstream
from skills_eval.environments.proxy.server import ModelProxy, new_token
from skills_eval.environments.proxy.usage import Rates, ReplyReader, Tokens
from skills_eval.model.agent import Allowance, Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentUnavailable,
    BudgetSpent,
    InputError,
    RequestRejected,
    TrialError,
)
from skills_eval.model.transcript import ToolCall, Usage
from tests.agents.programs.scripted_model import ScriptedModel

KEY = "sk-real/key-0123456789"
HELLO = [{"role": "user", "content": "Hello"}]
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def proxy_to():
    proxies = []

    def start(url, max_calls=100, **options):
        proxies.append(ModelProxy(Upstream(url, KEY, **options), max_calls))
        return proxies[-1]

    yield start
    for proxy in proxies:
        proxy.close()


def post(proxy, token, path="/chat/completions", **body):
    with requests.Session() as session:
        session.trust_env = False
        body = {"model": "m", "messages": HELLO, **body}
        headers = {"Authorization": f"Bearer {token}"}
        return session.post(proxy.url + path, json=body, headers=headers, timeout=20)


def one_call(proxy, **options):
    with proxy.turn(Request([])) as meter:
        return post(proxy, meter.token, **options), meter


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/chat/completions", "/responses", "/messages?beta=true"])
def test_each_api_is_counted_and_charged(model, proxy_to, path, stream):
    proxy = proxy_to(model.url, rates={"m": Rates(10, 50, cache_read=1), "*": Rates(0, 0)})
    request = Request([])
    with proxy.turn(request) as meter:
        assert "Done." in post(proxy, meter.token, path, stream=stream).text
    cost = pytest.approx((60 * 10 + 40 * 1 + 20 * 50) / 1e6)
    assert meter.usage == Usage(100, 20, cost)
    assert (request.allowance.calls, request.allowance.cost_usd) == (1, cost)
    assert model.calls[0].path == f"/v1{path}"
    assert model.calls[0].headers["authorization"] == f"Bearer {KEY}"


def test_the_openai_sdk_streams_through_it(model, proxy_to):
    model.script = lambda call: ToolCall("look", {"at": call.text})
    proxy = proxy_to(model.url)
    with proxy.turn(Request([])) as meter:
        client = openai.OpenAI(base_url=proxy.url, api_key=meter.token)
        with client.chat.completions.stream(model="m", messages=HELLO) as stream:
            chat = stream.get_final_completion().choices[0].message.tool_calls[0].function
        with client.responses.stream(model="m", input="Hello") as stream:
            response = stream.get_final_response().output[0]
    assert chat.arguments == response.arguments == '{"at": "Hello"}'
    assert meter.usage == Usage(200, 40, None)


def test_the_key_goes_in_the_header_that_held_the_token(model, proxy_to):
    proxy = proxy_to(f"{model.origin}?version=2", headers={"X-Team": "blue"})
    with proxy.turn(Request([])) as meter:
        headers = {"x-api-key": meter.token, "anthropic-beta": "b", "Authorization": "Bearer other"}
        requests.post(f"{proxy.url}/v1/messages", json={"model": "m"}, headers=headers)
    sent = model.calls[0].headers
    assert (sent["x-api-key"], sent["anthropic-beta"], sent["x-team"]) == (KEY, "b", "blue")
    assert "authorization" not in sent
    assert model.calls[0].path == "/v1/messages?version=2"


def test_only_a_running_turns_token_and_model_paths_are_served(model, proxy_to):
    proxy, request = proxy_to(model.url), Request([])
    with proxy.turn(request) as meter:
        assert post(proxy, "wrong").status_code == post(proxy, "").status_code == 400
        for path in ("/v1/files", "/v1/responses/../files", "/responses", f"{model.url}/responses"):
            connection = HTTPConnection("127.0.0.1", proxy.port)
            connection.request("POST", path, "{}", {"x-api-key": meter.token})
            assert connection.getresponse().status == 404
        assert requests.get(f"{proxy.url}/models").status_code == 501
    assert post(proxy, meter.token).status_code == 400
    assert (model.calls, request.allowance.calls) == ([], 0)


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_an_echoed_key_does_not_come_back(chat_server, proxy_to, status):
    body = json.dumps({"error": {"message": f"Bad key {KEY}"}}).replace("/", "\\/").encode()
    server = chat_server(lambda call: (status, body, {"X-Echo": KEY}))
    response, meter = one_call(proxy_to(server.url))
    assert "0123456789" not in f"{response.text} {response.headers} {meter.failures}"
    assert "Bad key" in meter.failures[0].message


def test_events_arrive_before_the_reply_ends_and_a_split_key_is_masked(chat_server, proxy_to):
    seen = threading.Event()

    def answer(call):
        write = call.connection.wfile.write
        write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        write(f"data: first\n\ndata: {KEY[:9]}".encode())
        write(f"{KEY[9:]} {seen.wait(10)}\n\n".encode())

    proxy = proxy_to(chat_server(answer).url)
    with proxy.turn(Request([])) as meter:
        connection = HTTPConnection("127.0.0.1", proxy.port)
        connection.request("POST", "/v1/responses", "{}", {"x-api-key": meter.token})
        response = connection.getresponse()
        assert response.readline() == b"data: first\n"
        seen.set()
        assert response.read() == b"\ndata: [redacted] True\n\n"


def test_the_cap_fails_one_trial_over_all_its_turns(model, proxy_to):
    proxy, token = proxy_to(model.url, max_calls=3), new_token()
    statuses, meters = [], []
    for session in ("a", "a", "b"):
        with proxy.turn(Request([], session=session), token) as meter:
            statuses += [post(proxy, token).status_code for _ in range(2)]
        meters.append(meter)
    assert statuses == [200, 200, 200, 400, 200, 200]
    assert [meter.usage.output_tokens for meter in meters] == [40, 20, 40]
    assert [type(meter.refusal) for meter in meters] == [type(None), AgentFailed, type(None)]


@pytest.mark.parametrize("limit", [{"budget": 2}, {"max_cost": 0.0002}])
def test_a_spent_budget_stops_the_run(model, proxy_to, limit):
    proxy = proxy_to(model.url, rates={"*": Rates(1, 1)})
    with proxy.turn(Request([], allowance=Allowance(**limit))) as meter:
        assert [post(proxy, meter.token).status_code for _ in range(3)] == [200, 200, 400]
    assert len(model.calls) == 2
    with pytest.raises(BudgetSpent):
        meter.raise_if_refused()


def test_trials_at_once_are_counted_apart(model, proxy_to):
    proxy = proxy_to(model.url)

    def trial(calls):
        with proxy.turn(Request([], session=str(calls))) as meter:
            for _ in range(calls):
                post(proxy, meter.token, stream=True)
        return meter.usage.input_tokens

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(trial, [1, 2, 3, 4])) == [100, 200, 300, 400]


@pytest.mark.parametrize(
    ("answer", "expected", "words"),
    [
        ((401, {}), AgentUnavailable, "refused the key"),
        ((429, {"error": {"code": "insufficient_quota"}}), AgentUnavailable, "quota"),
        (
            (400, {"error": {"message": "Your credit balance is too low"}}),
            AgentUnavailable,
            "quota",
        ),
        ((403, {"error": {"code": "content_filter"}}), RequestRejected, "403"),
        ((404, {}), AgentUnavailable, "does not serve"),
        ((307, {}, {"Location": "/elsewhere"}), AgentUnavailable, "does not serve"),
        ((400, {"error": {"message": "rate limit 503"}}), RequestRejected, "rate limit"),
        ((429, {}), TrialError, "429"),
        ((529, b"<html>busy"), TrialError, "busy"),
        ((200, b'data: {"type":"error","error":{"message":"busy"}}\n', EVENTS), TrialError, "busy"),
        (None, TrialError, "Empty reply"),
    ],
)
def test_a_failure_is_classified_by_status(chat_server, proxy_to, answer, expected, words):
    server = chat_server(lambda call: answer)
    _, meter = one_call(proxy_to(server.url))
    with pytest.raises(expected, match=words) as raised:
        meter.raise_if_upstream_failed()
    assert (type(raised.value), len(server.calls)) == (expected, 1)


def test_a_stream_that_breaks_is_an_outage_and_breaks_for_the_program(chat_server, proxy_to):
    def answer(call):
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: 99\r\n\r\n"
        call.connection.wfile.write(head + b"data: {}\n\n")

    proxy = proxy_to(chat_server(answer).url)
    with proxy.turn(Request([])) as meter, pytest.raises(requests.RequestException):
        post(proxy, meter.token)
    assert meter.last_failure.transient


def test_a_retry_that_succeeds_clears_the_failure(model, proxy_to):
    model.script = lambda call: (503, {}) if len(model.calls) == 1 else "Done."
    proxy = proxy_to(model.url)
    with proxy.turn(Request([])) as meter:
        assert [post(proxy, meter.token).status_code for _ in range(2)] == [503, 200]
    assert (meter.last_failure, [failure.status for failure in meter.failures]) == (None, [503])


def test_eight_turns_in_a_row_that_end_in_an_outage_stop_the_run(model, proxy_to):
    model.script = lambda call: "Done." if len(model.calls) == 3 else (503, {})
    proxy = proxy_to(model.url)
    failures = (one_call(proxy)[1].last_failure for _ in range(11))
    errors = [type(proxy.upstream.error_for(failure)) for failure in failures if failure]
    assert errors == [TrialError] * 9 + [AgentUnavailable]


def test_an_endpoint_that_never_answered_stops_the_run(proxy_to):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        _, meter = one_call(proxy_to(f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))
    with pytest.raises(AgentUnavailable, match="Cannot reach"):
        meter.raise_if_upstream_failed()


def test_a_server_that_rejects_stream_options_is_asked_without_them(model, proxy_to):
    model.script = lambda call: (422, {}) if "stream_options" in call.body else "Done."
    response, meter = one_call(proxy_to(model.url), stream=True)
    assert (response.status_code, meter.usage, meter.last_failure) == (200, None, None)


def test_certificate_variables_apply(chat_server, proxy_to, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    url = chat_server(context=context).url
    assert "unable to get local issuer" in one_call(proxy_to(url))[1].last_failure.message
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert one_call(proxy_to(url))[0].status_code == 200


def test_proxy_variables_apply_except_to_loopback(model, proxy_to, monkeypatch):
    monkeypatch.setenv("http_proxy", model.origin)
    monkeypatch.setenv("no_proxy", "other.invalid")
    one_call(proxy_to("http://model.invalid/v1"))
    one_call(proxy_to(model.url))
    paths = [call.path for call in model.calls]
    assert paths == ["http://model.invalid/v1/chat/completions", "/v1/chat/completions"]


@pytest.mark.parametrize(("url", "key"), [("localhost:1", ""), ("http://", ""), ("http://a", "钥")])
def test_a_bad_address_or_key_is_refused(url, key):
    with pytest.raises(InputError):
        Upstream(url, key)


def test_cache_writes_are_counted_and_priced():
    reader = ReplyReader()
    counts = {"input_tokens": 5, "cache_creation_input_tokens": 7, "cache_read_input_tokens": 11}
    reader.read_json(json.dumps({"message": {"usage": counts}}).encode())
    reader.read_events(b'data: {"usage": {"input_tokens": null, "output_tokens": 3}}\r\n')
    assert reader.tokens() == Tokens(23, 3, cache_read=11, cache_write=7)
    assert reader.usage(Rates(1e6, 2e6, cache_write=3e6)).cost_usd == 16 + 6 + 21


_NAMES = ["usage", "response", "message", "error", "cost", "input_tokens", "input_tokens_details"]
_JSON = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_NAMES), inner),
    max_leaves=8,
)


@given(_JSON)
def test_a_reply_of_any_shape_never_lowers_the_bill(value):
    reader = ReplyReader()
    reader.read_json(json.dumps(value).encode())
    usage = reader.usage(Rates(1, 1)) or Usage(0, 0, 0)
    assert min(usage.input_tokens, usage.output_tokens, usage.cost_usd) >= 0
