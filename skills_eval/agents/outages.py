"""Decides whether an agent's code failed or its provider did, from error types and statuses."""

import errno
import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from skills_eval.agents.provider_errors import POLICY_CODES
from skills_eval.common.text import Text, clip
from skills_eval.model.errors import (
    AgentFailed,
    RequestRejected,
    TrialEnded,
    TrialError,
    summary_of,
)

# Class names in the standard library, the HTTP clients, the model SDKs and the agent frameworks.
_OUTAGE_TYPES = re.compile(
    r"(API|Model|Client|ClientOS|New|Endpoint)?Connect(ion|or)(Refused|Reset|Aborted|DNS)?Error"
    r"|(API|Model|Read|Connect|Server)Timeout(Error)?|(Write|Pool|ModelRequest)Timeout"
    r"|gaierror|URLError|NameResolutionError|MaxRetryError|ProxyError|ConnectError|ReadError"
    r"|Remote(Disconnected|ProtocolError)|ServerDisconnectedError|ChunkedEncodingError"
    r"|(Model)?(RateLimit|Authentication|Overloaded|QuotaExceeded)Error|InternalServerError"
    r"|(Service|Model)Unavailable(Error)?|ModelServerError|ResourceExhausted|ThrottlingException"
)
_REFUSAL_TYPES = re.compile(
    r"ContentFilter(FinishReason)?Error|ContentPolicyViolationError|ModelRefusalError"
    r"|(Input|Output)GuardrailTripwireTriggered"
)
_MODEL_SDKS = {"openai", "anthropic", "pydantic_ai", "litellm", "google", "groq", "ollama"}
_NO_ROUTE = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ENETDOWN)

_TRACEBACK = "Traceback (most recent call last):\n"
_UNRELATED = "During handling of the above exception"
_ERROR_LINE = re.compile(r"(?:[\w<>]+\.)*(\w+)(?:: (.*))?")
_NODE_ERROR = re.compile(r"^(\w.*)\n +at ", re.MULTILINE)
_NODE_NETWORK = re.compile(r"^ +code: '(ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT)'", re.M)
_HAS_STATUS = re.compile(r"\w*(HTTP|Status|Response|API)Error")
# The lines with which Claude Code, Codex, curl and the model SDKs report their provider's failure.
_PROGRAM_OUTAGE = re.compile(
    r"(ERROR: )?(You['’]ve hit your (\w+ ){0,2}limit|Claude AI usage limit reached|Not logged in"
    r"|Invalid API key|Credit balance is too low|Failed to authenticate|Request timed out"
    r"|stream disconnected before completion|Quota exceeded\.)"
    r"|API Error: (Connection error|Unable to connect|Request timed out|Rate limit|Repeated 529)"
    r"|curl: \((5|6|7|28|35|52|56)\)"
)
_PROGRAM_STATUS = re.compile(
    r"(?:API Error: (?:Request rejected \()?|Error code: |curl: \(22\) .*error: "
    r"|ERROR: (?:unexpected status|exceeded retry limit, last status:) )(\d{3})\b"
)


def _is_outage_status(status: int) -> bool:
    return status in (401, 402, 408, 429) or status >= 500


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yields an error and those that it was raised from."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


def _has_type(error: BaseException, names: re.Pattern[str]) -> bool:
    return any(names.fullmatch(kind.__name__) for kind in type(error).__mro__)


def _status(error: BaseException) -> int:
    """Returns the HTTP status that an exception carries, or 0."""
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code"):
            status = getattr(holder, name, None)
            if isinstance(status, int) and 400 <= status < 600:
                return 0 if isinstance(error, SystemExit) else status
    return 0


def _is_outage(error: BaseException) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return all(any(map(_is_outage, _causes(member))) for member in error.exceptions)
    if status := _status(error):
        return _is_outage_status(status)
    if isinstance(error, OSError) and error.errno in (errno.EPIPE, *_NO_ROUTE):
        return error.errno != errno.EPIPE  # a ConnectionError, but usually a local program's
    return _has_type(error, _OUTAGE_TYPES)


def is_refusal(error: BaseException) -> bool:
    """Says whether a content policy or a guardrail raised `error`."""
    return any(
        _has_type(cause, _REFUSAL_TYPES) or str(getattr(cause, "code", "")) in POLICY_CODES
        for cause in _causes(error)
    )


def failure_of(error: BaseException) -> TrialEnded:
    """Returns how a trial ends whose agent raised `error`."""
    for cause in _causes(error):
        if _is_outage(cause):
            return TrialError(summary_of(cause))
        if _status(cause) and type(cause).__module__.partition(".")[0] in _MODEL_SDKS:
            return RequestRejected(summary_of(cause))
    return AgentFailed(Text("agents.crashed", problem=summary_of(error)))


def _error_lines(stderr: str, stdout: str) -> list[str]:
    """Returns the lines that name the error which ended a program, and its causes."""
    stderr = stderr[-100_000:]
    if _TRACEBACK in stderr:
        tracebacks = stderr.rpartition(_UNRELATED)[2].split(_TRACEBACK)[1:]
        if "was the direct cause" not in stderr:  # the earlier ones were only logged
            tracebacks = tracebacks[-1:]
        return [found[0] for text in tracebacks if (found := re.search(r"^\w.*", text, re.M))]
    last_lines = [output.strip().rpartition("\n")[2] for output in (stderr, stdout)]
    return _NODE_ERROR.findall(stderr)[-1:] or last_lines


def _reports_outage(line: str) -> bool:
    if line.startswith("{"):  # Claude Code with --output-format json
        with suppress(orjson.JSONDecodeError):
            result = orjson.loads(line)
            return result.get("is_error") is True and _reports_outage(str(result.get("result")))
    if status := _PROGRAM_STATUS.match(line):
        return _is_outage_status(int(status[1]))
    if _PROGRAM_OUTAGE.match(line):
        return True
    error = _ERROR_LINE.fullmatch(line)
    if error and _HAS_STATUS.fullmatch(error[1]):
        status = re.search(r"\b[45]\d\d\b", error[2] or "")
        return bool(status and _is_outage_status(int(status[0])))
    return bool(error and _OUTAGE_TYPES.fullmatch(error[1]))


def raise_if_outage(stderr: str, stdout: str = "") -> None:
    """Raises TrialError if a failed program's exception, or its own last line, is an outage."""
    for line in _error_lines(stderr, stdout):
        if _reports_outage(line) or _NODE_NETWORK.search(stderr):
            raise TrialError(clip(line, 240))
