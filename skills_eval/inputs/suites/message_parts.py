"""Finds the parts of a case's messages that are not text."""

_TEXT_TYPES = ("text", "input_text", "output_text")
_READ_TYPES = ("tool_use", "tool_result", "thinking", "redacted_thinking", "reasoning")
_ATTACHMENTS = ("images", "image_url", "image", "audio", "attachments", "files")

Found = tuple[list[str | int], str]  # the part's place, and its kind


def _in_content(content: object) -> Found | None:
    if isinstance(content, dict):
        return [], str(content.get("type", "a mapping"))
    for index, part in enumerate(content if isinstance(content, list) else ()):
        if not isinstance(part, dict):
            continue
        kind = part.get("type", "text" if "text" in part else next(iter(part), "an empty part"))
        if kind not in _TEXT_TYPES and kind not in _READ_TYPES:
            return [index], str(kind)
        if kind == "tool_result" and (found := _in_content(part.get("content"))):
            return [index, "content", *found[0]], found[1]
    return None


def _in_message(message: object) -> Found | None:
    if isinstance(message, list | tuple) and len(message) == 2:  # a role and its content
        found = _in_content(message[1])
        return found and ([1, *found[0]], found[1])
    if not isinstance(message, dict):
        return None
    for key, value in message.items():
        if key in _ATTACHMENTS and value:
            return [key], key
        if key in ("kwargs", "data") and (found := _in_message(value)):  # LangChain's wrappers
            return [key, *found[0]], found[1]
        is_tool_data = message.get("role") == "tool" and isinstance(value, dict)
        if key == "content" and not is_tool_data and (found := _in_content(value)):
            return [key, *found[0]], found[1]
    return None


def find_non_text(messages: object) -> Found | None:
    """Returns the first part of a list of messages that reading them as text would drop."""
    for index, message in enumerate(messages if isinstance(messages, list) else ()):
        if found := _in_message(message):
            return [index, *found[0]], found[1]
    return None
