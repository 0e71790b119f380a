"""Sorts the errors of tools and providers into kinds, the same way for every source."""

import re
from collections.abc import Callable

from skills_eval.traces.turn import FailedCall

# An error's text can quote a conversation, so only its kind is kept. The first match decides.
_TOOL_KINDS = {
    "unknown_tool": ("no such tool", "unknown tool"),
    "bad_arguments": ("validationerror", "validation failed", "invalid arg", "missing required"),
    "edit_mismatch": ("could not find the exact text", "string to replace", "has not been read"),
    "denied": ("permission", "denied", "not allowed", "rejected", "doesn't want to proceed"),
    "timeout": ("timed out", "timeout"),
    "not_found": ("not found", "no such file", "enoent", "does not exist"),
    "exit_code": ("exit code", "exited with code"),
}
_PROVIDER_KINDS = {
    "rate_limit": r"\b429\b|rate.?limit|limit reached|usage limit|quota|credit balance|billing",
    "refused_key": r"\b40[13]\b|authenticat|unauthorized|api.?key",
    "timeout": r"\b(?:408|504)\b|timed ?out|timeout",
    "outage": r"\b5\d\d\b|overloaded|server.error|connection|econn|socket",
    "bad_request": r"\b4\d\d\b|too long|context.length|invalid.request",
}
TELLING_LENGTH = 300  # characters of an error that are looked at
_NO_DETAIL = re.compile(
    r"(?:\W|(?:process |command )?exit(?:ed with)? code:?(?: \d+)?|no output|error)*+"
)
_EXIT_CODE = re.compile(r"code:? (\d+)")
_NO_MATCH = re.compile(r"\W*no (?:matches|files|results)(?: were)? found\b")
# The last program of a command line, if it is one that exits with 1 where nothing matches.
_SEARCH = re.compile(
    r"(?:^|[;&|]\s*|xargs )(?:git )?(?:[efpz]?grep|rg|ag|ack|which|command -v|findstr)\s"
    r"""(?:"[^"]*+"|'[^']*+'|\\.|>&|[^;&|"'\\])*+\Z"""
)


def _tool_error_kind(text: str) -> str:
    if text.startswith("tool ") and text.endswith(" not found"):
        return "unknown_tool"
    for kind, phrases in _TOOL_KINDS.items():
        for phrase in phrases:
            if phrase in text:
                return kind
    return "other"


def provider_error_kind(text: str) -> str:
    text = text[:TELLING_LENGTH].lower()
    return next(
        (kind for kind, words in _PROVIDER_KINDS.items() if re.search(words, text)), "other"
    )


def failed_call(tool: str, error: str, arguments: Callable[[], object]) -> FailedCall | None:
    """Returns the failure behind a result marked as an error, or None for a search without hits.

    Where the error gives no more than an exit code, the arguments tell one error from another.
    """
    error = error[:TELLING_LENGTH].lower()
    if _NO_MATCH.match(error):
        return None
    fingerprint = hash(error.encode(errors="replace").translate(None, b"0123456789"))
    if _NO_DETAIL.fullmatch(error):
        given = arguments()
        if set(_EXIT_CODE.findall(error)) == {"1"} and _SEARCH.search(command_in(given)[-2000:]):
            return None
        fingerprint = hash(command_in(given) or repr(given))
    return FailedCall(tool, _tool_error_kind(error), fingerprint)


def command_in(arguments: object) -> str:
    """Returns the command line in a shell tool's arguments, or "" for another tool."""
    if not isinstance(arguments, dict):
        return ""
    line = arguments.get("command") or arguments.get("cmd") or ""
    return str(line[-1] if isinstance(line, list) else line).strip()
