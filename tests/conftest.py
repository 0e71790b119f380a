import json
import os
import re
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from skills_eval.agents import retries
from skills_eval.cli.main import main
from skills_eval.run.snapshot import CI_VARIABLES

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    if ROOT.parent.name == "skills":  # the runs that tests start would find that workspace
        raise pytest.UsageError("Run the tests in a copy outside your workspace's skills/.")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test may find the developer's own OpenClaw, keys or endpoints."""
    for name in list(os.environ):
        named = name.startswith(("OPENCLAW_", "OPENAI_", "ANTHROPIC_", "DEEPSEEK_", "LANGSMITH_"))
        if named or name in ("LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2", *CI_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    connection: BaseHTTPRequestHandler

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def sum(self):
        return str(sum(map(int, re.findall(r"\d+", self.prompt))))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, dict(self.headers), body, self)
        self.server.calls.append(call)
        answer = self.server.answer(call)
        if answer is None:
            self.close_connection = True
            return
        if isinstance(answer, str):
            answer = {"content": answer}
        if isinstance(answer, dict):
            choice = {"finish_reason": answer.pop("finish_reason", "stop"), "message": answer}
            usage = {"prompt_tokens": 10, "completion_tokens": 2}
            answer = (200, {"choices": [choice], "usage": usage})
        status, content, *headers = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`answer(call)` gives text, a message, `(status, body[, headers])`, or None to hang up."""

    request_queue_size = 256

    def __init__(self, answer, context):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.calls = answer, []
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if context else ''}://127.0.0.1:{self.server_port}/v1"
        self.options = ["--agent", "openai:model", "--base-url", self.url]

    def handle_error(self, *_):
        if not isinstance(sys.exception(), OSError):
            raise


@pytest.fixture
def chat_server():
    servers = []

    def start(answer=lambda call: call.sum, context=None):
        servers.append(ChatServer(answer, context))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries.random, "uniform", lambda *_: 0.001)


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def results(self):
        return {result["id"]: result for result in self.json["task_results"]}

    @property
    def flags(self):
        return {flag["code"]: flag["message"] for flag in self.json["risk_flags"]}


@dataclass
class Project:
    """A folder, which is also the current one, and the command as a user would run it there."""

    path: Path
    capture: object = field(repr=False)

    @property
    def results(self):
        return self.path / "state" / "smartness-eval"

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sums(self, count, name="sums.json"):
        """Writes a suite that the default server gets right, and returns the option for it."""
        cases = [{"id": f"c{n}", "input": f"{n} + 7?", "expected": n + 7} for n in range(count)]
        return ["--suite", self.write(name, cases).name]

    def replay(self, **outputs):
        rows = (json.dumps({"id": name, "output": output}) for name, output in outputs.items())
        return ["--agent", f"replay:{self.write('replies.jsonl', chr(10).join(rows))}"]

    def run(self, *arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Finished(code, *self.capture.readouterr())

    def start(self, *arguments, script=ROOT / "scripts/eval.py", python=sys.executable, **options):
        command = [python, script, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        # A shell starts background jobs with SIGINT ignored, and their children inherit that.
        heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        return subprocess.Popen(command, **{"cwd": self.path, **pipes, **heeding, **options})

    def spawn(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=300)
        return Finished(process.returncode, out, err)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    path = tmp_path / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Project(path, capsys)
