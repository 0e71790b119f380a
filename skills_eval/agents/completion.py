"""Reads a Chat Completions response, for `openai:` and for OpenClaw's gateway."""

from typing import Any, Literal

from skills_eval.model.agent import Reply
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Usage

CUT_SHORT: dict[str, Literal["truncated", "filtered"]] = {
    "length": "truncated",
    "content_filter": "filtered",
}


def read_completion(response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
    """The assistant's message as it came, and the reply."""
    choice = response["choices"][0]
    raw = {**choice["message"], "role": "assistant"}
    usage = None
    if counts := response.get("usage"):
        cost = counts.get("cost")
        usage = Usage(
            int(counts.get("prompt_tokens") or 0),
            int(counts.get("completion_tokens") or 0),
            cost if isinstance(cost, float) else None,
        )
    cut_short = CUT_SHORT.get(choice.get("finish_reason"))
    return raw, Reply(read_messages([raw]), usage, cut_short or "")
