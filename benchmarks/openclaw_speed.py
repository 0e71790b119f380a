"""Times an OpenClaw trial against the same turn sent straight to a gateway, after one start.

It needs `openclaw` and `node` on PATH, and a network namespace with loopback alone:

    unshare -rn sh -c 'ip link set lo up && python -m benchmarks.openclaw_speed'

A trial is all that a run does for a case: its folder, the confined turn through the model proxy,
reading the tool calls, grading, and clearing up. The other side is one request to an unconfined
gateway that calls the model itself. The model answers at once, which is the worst case for us.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

import psutil

from benchmarks.endpoint import sort_cases
from benchmarks.measure import NoFigure, machine, print_table
from skills_eval.agents.openclaw.installation import find_installation, merged
from skills_eval.agents.openclaw.private_config import agent_config
from skills_eval.agents.openclaw.sections import read_sections
from skills_eval.inputs.settings.options import Options
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.measure import list_trials
from skills_eval.run.setup import make_agent, prepare

Side = Callable[[str], None]  # does the named case once
CASES = {
    "plain": {"id": "plain", "input": "Say done.", "expected": "done"},
    "tool": sort_cases(1)[0] | {"id": "tool"},
}
_PORT, _TOKEN = 18789, "only-for-this-benchmark"
_OFFLINE = ("NO_AUTO_UPDATE", "NO_RESPAWN", "OFFLINE", "DISABLE_BONJOUR", "SKIP_CHANNELS")
_START_SECONDS = 300
_SETTLE_SECONDS = 0.3  # so that what one gateway does after a turn does not slow the other


class _Model(BaseHTTPRequestHandler):
    """Streams "done", after one call of `exec` if it is asked to sort."""

    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        delta: dict[str, Any] = {"role": "assistant", "content": "done"}
        if b"Sort in.txt" in asked and b"tool_call_id" not in asked:
            function = {"name": "exec", "arguments": '{"command": "sort in.txt > out.txt"}'}
            call = {"index": 0, "id": "sort", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"id": "1", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def _install(state: Path, url: str) -> dict[str, Any]:
    """Writes an agent with instructions, memory and five skills. Returns its config."""
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "dummy"}
    config = {
        "models": {"providers": {"mine": provider | {"models": [{"id": "one", "name": "One"}]}}},
        "agents": {"defaults": {"model": "mine/one"}},
    }
    files = {"AGENTS.md": "Be brief.\n" * 100, "MEMORY.md": "The office closes at noon.\n" * 100}
    files["memory/2026-01-01.md"] = "Nothing happened.\n"
    for n in range(5):
        files[f"skills/s{n}/SKILL.md"] = f"---\nname: s{n}\ndescription: Job {n}.\n---\nDo it.\n"
    for name, text in files.items():
        (path := state / "workspace" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (state / "openclaw.json").write_text(json.dumps(config))
    return {"models": {"providers": {"mine": provider}}}


@contextmanager
def _trials(workspace: Path) -> Iterator[Side]:
    setup = prepare(Options(workspace=workspace, agent="openclaw", cases=[*CASES.values()]))
    agent = make_agent(setup)
    trials = {trial.task.id: trial for trial in list_trials(setup, agent, 0)}
    with closing(Coordinator(setup.worker("benchmark"), Listener())) as coordinator:
        coordinator.worker.add_agent(setup.variant, agent)

        def run(name: str) -> None:
            [result] = coordinator.run([trials[name]])
            if not result or result.status != "passed":
                raise NoFigure(
                    f"A trial did not pass: {(result and result.reason) or coordinator.stop}"
                )

        yield run


def _send(workspace: Path, name: str) -> None:
    """Sends the case's turn in a session of the kind that a trial has, and checks what it did."""
    session = f"agent:main:dashboard:incognito-{secrets.token_hex(8)}"
    headers = {"Authorization": f"Bearer {_TOKEN}", "x-openclaw-session-key": session}
    headers["Content-Type"] = "application/json"
    body = {
        "model": "openclaw/main",
        "messages": [{"role": "user", "content": CASES[name]["input"]}],
    }
    url = f"http://127.0.0.1:{_PORT}/v1/chat/completions"
    with urlopen(
        Request(url, json.dumps(body).encode(), headers), timeout=_START_SECONDS
    ) as answer:
        reply = json.load(answer)["choices"][0]["message"]["content"]
    if reply != "done" or (workspace / "out.txt").exists() != (name == "tool"):
        raise NoFigure(f"The gateway did not do the case `{name}`: {reply}")
    (workspace / "out.txt").unlink(missing_ok=True)


@contextmanager
def _plain_gateway(home: Path, workspace: Path, provider: dict[str, Any]) -> Iterator[Side]:
    """Starts OpenClaw as a user would, on a copy of the agent, with what reaches out turned off."""
    copy = shutil.copytree(workspace, home / ".openclaw/workspace")
    (copy / "in.txt").write_text("b0\na0\n")
    config = agent_config(read_sections(find_installation(workspace), "main"), "main", None)
    gateway = {"gateway": {"port": _PORT, "auth": {"mode": "token", "token": _TOKEN}}}
    (copy.parent / "openclaw.json").write_text(json.dumps(merged(config, provider | gateway)))
    variables = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.environ["PATH"]}
    variables |= {"DO_NOT_TRACK": "1"} | {f"OPENCLAW_{name}": "1" for name in _OFFLINE}
    command, quiet = ["openclaw", "gateway", "run"], subprocess.DEVNULL
    with psutil.Popen(command, cwd=home, env=variables, stdout=quiet, stderr=quiet) as started:
        try:
            yield partial(_send, copy)
        finally:
            for process in [started, *started.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()


def _wait_for_gateway() -> None:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError), urlopen(f"http://127.0.0.1:{_PORT}/readyz", timeout=10):
            return
        time.sleep(0.2)
    raise NoFigure("The plain gateway did not start.")


def _seconds_each(side: Side, name: str, turns: int) -> float:
    time.sleep(_SETTLE_SECONDS)
    started = time.perf_counter()
    for _ in range(turns):
        side(name)
    return (time.perf_counter() - started) / turns


def _row(ours: Side, plain: Side, name: str, rounds: int, turns: int) -> list[str]:
    seconds: dict[Side, list[float]] = {ours: [], plain: []}
    for number in range(rounds):
        for side in (ours, plain) if number % 2 else (plain, ours):
            seconds[side].append(_seconds_each(side, name, turns))
    extra = [a / b - 1 for a, b in zip(seconds[ours], seconds[plain], strict=True)]
    medians = (f"{1000 * statistics.median(each):.0f} ms" for each in seconds.values())
    return [
        name,
        *medians,
        f"{statistics.median(extra):+.0%}",
        f"{min(extra):+.0%} to {max(extra):+.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="times that the sides take turns")
    parser.add_argument("--turns", type=int, default=5, help="turns back to back in each round")
    args = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("Run it in a network namespace with loopback alone, as --help shows.")
    print(machine())
    with TemporaryDirectory() as folder, ExitStack() as stack:
        home, kept = Path(folder, "user"), {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        os.environ.clear()  # so that your own OpenClaw is not found
        os.environ.update(kept, HOME=str(home))
        model = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Model))
        threading.Thread(target=model.serve_forever, daemon=True).start()
        provider = _install(home / ".openclaw", f"http://127.0.0.1:{model.server_port}/v1")
        workspace = home / ".openclaw/workspace"
        plain = stack.enter_context(_plain_gateway(Path(folder, "plain"), workspace, provider))
        ours = stack.enter_context(_trials(workspace))
        for name in [*CASES] * 2:  # the start, and the first turns, which load more code
            ours(name)
            _wait_for_gateway()
            plain(name)
        rows = (_row(ours, plain, name, args.rounds, args.turns) for name in CASES)
        print_table(["Case", "Trial", "Straight", "More (median round)", "Range"], rows)


if __name__ == "__main__":
    main()
