"""Notices when a token limit, and not the model, spoiled a reply."""

import re
from collections.abc import Iterator

from skills_eval.model.agent import Reply, Request
from skills_eval.model.transcript import without_thinking

_SMALLEST_WINDOW = 1000
# Ollama cuts a prompt to its window, or to a few tokens over half of it.
_CUT_SIZES = {2**power + extra for power in range(11, 16) for extra in range(-1, 4)}
# A token seldom covers more than one of these, in any tokenizer.
_PIECE = re.compile(r"[A-Za-z]+|\d{1,3}|[^\x00-\x7f]{1,4}")


class TokenLimits:
    def __init__(self) -> None:
        self._length_at_size: dict[int, int] = {}

    def problems(self, request: Request, reply: Reply) -> Iterator[str]:
        """Yields the code of each warning that a reply calls for."""
        if reply.usage and self._prompt_was_cut(request, reply.usage.input_tokens):
            yield "prompt_cut"
        if reply.cut_short == "truncated":
            said = without_thinking(reply.messages[-1])
            if not (said.content.strip() or said.tool_calls):
                yield "thinking_used_limit"

    def _prompt_was_cut(self, request: Request, counted: int) -> bool:
        if counted < _SMALLEST_WINDOW:
            return False
        text = " ".join(message.content for message in request.messages)
        if counted in _CUT_SIZES:  # prompts of clearly different lengths got the same count
            earlier = self._length_at_size.setdefault(counted, len(text))
            if abs(earlier - len(text)) > len(text) / 20:
                return True
        return len(_PIECE.findall(text)) * 0.9 > counted
