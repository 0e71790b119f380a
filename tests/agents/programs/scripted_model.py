"""A loopback model that answers Chat Completions, Responses and Anthropic Messages from a script.

    def script(call):
        return "Done." if call.results else ToolCall("Bash", {"command": "ls"})

    with ScriptedModel(script) as model:
        ...  # model.url ends in /v1; model.calls lists what was asked

A script returns text, a ToolCall, a list of ToolCalls, or `(status, body)` for a failure. Every
answer counts 100 input tokens, 40 of them read from the cache, and 20 output tokens.
"""

import json
import sys
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Message, ToolCall

INPUT, CACHED, OUTPUT = 100, 40, 20


@dataclass
class Call:
    path: str
    headers: dict  # with lower-case names
    body: dict

    @property
    def messages(self):
        """The conversation in our own form, with the system prompt first."""
        system = self.body.get("system") or self.body.get("instructions")
        raw = [{"role": "system", "content": system}] if system else []
        items = self.body.get("messages") or self.body.get("input") or []
        items = [{"role": "user", "content": items}] if isinstance(items, str) else items
        return read_messages(raw + [message for item in items if (message := _as_chat(item))])

    @property
    def text(self):
        """Everything that the model was shown, apart from the tools' definitions."""
        return "\n".join(message.content for message in self.messages)

    @property
    def results(self):
        """The tools' results so far."""
        return [message.content for message in self.messages if message.role == "tool"]

    @property
    def tools(self):
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools") or []]


def _as_chat(item):
    if item.get("type") in ("function_call", "custom_tool_call"):
        return {"role": "assistant", "tool_calls": [item | {"id": item["call_id"]}]}
    if item.get("type") in ("function_call_output", "custom_tool_call_output"):
        return {"role": "tool", "content": item["output"], "tool_call_id": item["call_id"]}
    return item if "role" in item else None


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def _chat(said, body):
    calls = [
        {
            "index": index,
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate(said.tool_calls)
    ]
    message = {"role": "assistant", "content": said.content or None}
    message |= {"tool_calls": calls} if calls else {}
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    head = {"id": _new_id("chatcmpl"), "created": 1, "model": body["model"]}
    chunks = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [end | {"delta": {}}]},
    ]
    if (body.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    whole = {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    return head | whole, [head | {"object": "chat.completion.chunk"} | c for c in chunks]


def _call_item(call):
    """A call whose arguments are plain text is that of a custom tool."""
    item = {"call_id": call.id, "name": call.name}
    if isinstance(call.arguments, str):
        return item | {"type": "custom_tool_call", "input": call.arguments}
    return item | {"type": "function_call", "arguments": json.dumps(call.arguments)}


def _responses(said, body):
    text = {"type": "output_text", "text": said.content, "annotations": []}
    message = {"type": "message", "role": "assistant", "content": [text]}
    items = [_call_item(call) for call in said.tool_calls] or [message]
    items = [item | {"id": _new_id("item"), "status": "completed"} for item in items]
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    head = {"id": _new_id("resp"), "object": "response", "created_at": 1, "model": body["model"]}
    whole = head | {"status": "completed", "output": items, "usage": usage}
    events = [("created", {"response": head | {"status": "in_progress", "output": []}})]
    for index, item in enumerate(items):
        place = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            events += [
                ("output_item.added", place | {"item": item | {"content": []}}),
                ("content_part.added", place | {"content_index": 0, "part": text | {"text": ""}}),
                ("output_text.delta", place | {"content_index": 0, "delta": said.content}),
            ]
        elif item["type"] == "function_call":
            events += [
                ("output_item.added", place | {"item": item | {"arguments": ""}}),
                ("function_call_arguments.delta", place | {"delta": item["arguments"]}),
            ]
        events.append(("output_item.done", place | {"item": item}))
    events.append(("completed", {"response": whole}))
    return whole, [{"type": f"response.{name}", **fields} for name, fields in events]


def _messages(said, body):
    blocks = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in said.tool_calls
    ] or [{"type": "text", "text": said.content}]
    stop = {"stop_reason": "tool_use" if said.tool_calls else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED}
    head = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": body["model"]}
    opening = head | {"content": [], "usage": usage | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events.append({"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT}})
    whole = head | stop | {"content": blocks, "usage": usage | {"output_tokens": OUTPUT}}
    return whole, [*events, {"type": "message_stop"}]


_APIS = {"completions": _chat, "responses": _responses, "messages": _messages}


def _as_message(answer):
    if isinstance(answer, str):
        return Message("assistant", answer)
    calls = answer if isinstance(answer, list) else [answer]
    return Message("assistant", "", [ToolCall(c.name, c.arguments, _new_id("call")) for c in calls])


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = _APIS.get(self.path.partition("?")[0].rpartition("/")[2])
        if not api:
            return self._send(404, json.dumps({"error": {"message": "no such path"}}))
        call = Call(self.path, {name.lower(): v for name, v in self.headers.items()}, body)
        self.server.calls.append(call)
        answer = self.server.script(call)
        if isinstance(answer, tuple):
            return self._send(answer[0], json.dumps(answer[1]))
        whole, events = api(_as_message(answer), body)
        if not body.get("stream"):
            return self._send(200, json.dumps(whole))
        if api is _chat:
            lines = [f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"]]
        else:
            lines = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
        return self._send(200, "".join(lines), "text/event-stream")

    def _send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Serves inside a `with` block. `script` may be replaced while it runs."""

    request_queue_size = 256

    def __init__(self, script=lambda call: "Done.", port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script, self.calls = script, []
        self.origin = f"http://127.0.0.1:{self.server_port}"  # Anthropic's clients add /v1
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        if not isinstance(sys.exception(), OSError):
            raise
