import errno
import shlex
import socket
import sys
import traceback
import urllib.error

import httpx2
import openai
import pytest
import requests

from skills_eval import evaluate
from skills_eval.agents.outages import failure_of, is_refusal, raise_if_outage
from skills_eval.model.errors import AgentFailed, RequestRejected, TrialError

REQUEST = httpx2.Request("POST", "http://model.invalid")


def from_sdk(kind, status, **body):
    response = httpx2.Response(status, request=REQUEST)
    return kind(f"Error code: {status}", response=response, body=body)


def from_requests(status):
    response = requests.Response()
    response.status_code = status
    with pytest.raises(requests.HTTPError) as caught:
        response.raise_for_status()
    return caught.value


def raised(error, cause=None, while_handling=None):
    try:
        try:
            raise cause or while_handling or error
        except Exception:
            if cause:
                raise error from cause
            raise error  # noqa: B904
    except Exception as caught:
        return caught


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (raised(KeyError("rate_limit")), False),
        (raised(ValueError("HTTP 503: too many requests, connection refused")), False),
        (raised(RuntimeError("bad\nRateLimitError: 429")), False),
        (raised(KeyError("fallback"), while_handling=ConnectionResetError()), False),
        (raised(BrokenPipeError(errno.EPIPE, "Broken pipe")), False),
        (from_requests(404), False),
        (from_requests(503), True),
        (raised(openai.APITimeoutError(REQUEST)), True),
        (raised(from_sdk(openai.RateLimitError, 429)), True),
        (raised(from_sdk(openai.APIStatusError, 402)), True),
        (raised(socket.gaierror(-2, "Name or service not known")), True),
        (raised(urllib.error.URLError(socket.gaierror(-3, "no answer"))), True),
        (raised(urllib.error.HTTPError("u", 404, "Not Found", {}, None)), False),
        (raised(requests.ConnectTimeout()), True),
        (raised(RuntimeError("the model failed"), cause=httpx2.ConnectError("no route")), True),
    ],
    ids=repr,
)
def test_an_exception_and_its_traceback_are_judged_by_type(error, outage):
    assert type(failure_of(error)) is (TrialError if outage else AgentFailed)
    assert is_outage("".join(traceback.format_exception(error))) == outage


def test_a_providers_400_is_a_rejection_or_a_refusal():
    assert type(failure_of(from_sdk(openai.BadRequestError, 400))) is RequestRejected
    assert is_refusal(from_sdk(openai.BadRequestError, 400, code="content_filter"))
    assert not is_refusal(KeyError("content_filter"))


def is_outage(stderr, stdout=""):
    try:
        raise_if_outage(stderr, stdout)
    except TrialError:
        return True
    return False


@pytest.mark.parametrize(
    ("line", "outage"),
    [
        ("You've hit your session limit · resets 3:45pm", True),
        ("Not logged in · Please run /login", True),
        ("Invalid API key. Please run /login", True),
        ('{"is_error": true, "result": "Not logged in · Please run /login"}', True),
        ("ERROR: You've hit your usage limit. Try again at 1:00 PM", True),
        ("API Error: 429 rate limit", True),
        ("HTTPError: 503 Server Error", True),
        ("Error code: 401 - nope", True),
        ("curl: (6) Could not resolve host: model.invalid", True),
        ("API Error: 400 prompt is too long", False),
        ("IndexError in line 429", False),
        ("expected 500 rows", False),
        ("KeyError: 'rate_limit'", False),
        ("The customer is not logged in, and the service is overloaded", False),
    ],
)
def test_a_known_programs_own_line(line, outage):
    assert is_outage(line) == is_outage("a warning", line) == outage


@pytest.mark.parametrize(
    ("error", "status"), [("KeyError('rate_limit')", "failed"), ("ConnectionResetError", "error")]
)
def test_every_kind_of_agent_gets_the_same_verdict(project, error, status):
    project.write("dies.py", f"raise {error}")
    project.write("dying.py", f"def reply(prompt): raise {error}")
    command = f"command:{shlex.quote(sys.executable)} dies.py"
    for agent in ("python:dying:reply", "script:dies.py", command):
        assert evaluate(project.sums(1)[1], agent, save=False).task_results[0].status == status
