"""Reads a Chat Completions response, whole or streamed."""

from typing import Any, Literal

from skills_eval.model.agent import Reply
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Usage

CUT_SHORT: dict[str, Literal["truncated", "filtered"]] = {
    "length": "truncated",
    "model_length": "truncated",  # Mistral
    "content_filter": "filtered",
    "sensitive": "filtered",  # Zhipu
}
_STREAMED_TEXTS = ("content", "reasoning_content", "reasoning", "refusal")


def read_completion(response: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
    """Returns the assistant's message as it came, and the reply."""
    choice = response["choices"][0]
    cut_short = CUT_SHORT.get(choice.get("finish_reason"))
    message = choice.get("message") or {} if cut_short else choice["message"]
    raw = {**message, "role": "assistant"}
    usage = None
    if counts := response.get("usage"):
        cost = counts.get("cost")
        usage = Usage(
            int(counts.get("prompt_tokens") or 0),
            int(counts.get("completion_tokens") or 0),
            cost if isinstance(cost, float) else None,
        )
    cut_short = "filtered" if raw.get("refusal") else cut_short
    return raw, Reply(read_messages([raw]), usage, cut_short or "")


def merge_chunks(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the response that the chunks of a stream add up to."""
    response: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    deltas = []
    for chunk in chunks:
        response |= {key: value for key, value in chunk.items() if value}
        for part in chunk.get("choices") or ():
            if not part.get("index"):
                choice |= {key: value for key, value in part.items() if value}
                deltas.append(part.get("delta") or {})
    message: dict[str, Any] = {"content": ""}
    for name in _STREAMED_TEXTS:
        pieces = [delta[name] for delta in deltas if delta.get(name)]
        # Mistral streams its thinking as lists of parts, between the pieces of text.
        parts = [part for piece in pieces if isinstance(piece, list) for part in piece]
        if pieces:
            text = "".join(map(_streamed_text, pieces))
            thinking = [part for part in parts if part.get("type") == "thinking"]
            message[name] = [*thinking, {"type": "text", "text": text}] if thinking else text
    if calls := _merge_calls([call for delta in deltas for call in delta.get("tool_calls") or ()]):
        message["tool_calls"] = calls
    return response | {"choices": [choice | {"message": message}]}


def _streamed_text(piece: str | list[dict[str, Any]]) -> str:
    return piece if isinstance(piece, str) else "".join(part.get("text", "") for part in piece)


def _merge_calls(pieces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    by_index: dict[object, dict[str, Any]] = {}
    for piece in pieces:
        call = by_index.get(piece.get("index"))
        # Some servers give each call the same index, so a new id starts a new call too.
        if call is None or (piece.get("id") and piece["id"] != call.get("id")):
            call = {key: value for key, value in piece.items() if value and key != "index"}
            call |= {"type": "function", "function": {"name": "", "arguments": ""}}
            by_index[piece.get("index")] = call
            calls.append(call)
        function = piece.get("function") or {}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""
    return calls
