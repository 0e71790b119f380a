"""Starts one private, confined gateway, and sends it turns."""

import secrets
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace

import orjson

from skills_eval.agents.openclaw.blueprint import Blueprint, Layout
from skills_eval.agents.openclaw.history import awaits_sub_agent, last_words, read_turn
from skills_eval.agents.openclaw.installation import Json, dig
from skills_eval.agents.openclaw.locks import lock_files
from skills_eval.agents.programs.output import TurnOutput
from skills_eval.common.http_client import Client
from skills_eval.common.secrets import redact, remember
from skills_eval.environments.sandbox.process import Limit, Outcome
from skills_eval.environments.throwaway.cleanup import remove
from skills_eval.model.agent import Allowance
from skills_eval.model.errors import AgentUnavailable
from skills_eval.model.transcript import Message

START_SECONDS = 600  # ten seconds are usual, but minutes on a busy machine
_MAX_ANSWER_BYTES = 2**28
_POLL_SECONDS = 0.2
_NO_REPLY = "No response from OpenClaw."  # what it answers when the agent chose to be silent
_PROXY_MARK = "smartness-eval:"


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _number(item: Json) -> int:
    return dig(item, "__openclaw", "seq") or 0


def _unavailable(problem: str, output: str) -> AgentUnavailable:
    ending = "\n".join(redact(output).strip()[-2000:].splitlines()[-8:])
    return AgentUnavailable(
        f"The private OpenClaw did not start ({problem}). Its last output:\n{ending}\n"
        "Check your own with `openclaw doctor`. If that is fine, update smartness-eval."
    )


class Gateway:
    """A running OpenClaw with one agent, whose workspace is `layout.path`."""

    def __init__(self, blueprint: Blueprint, layout: Layout, allowance: Allowance) -> None:
        """Starts it in fresh folders. Raises AgentUnavailable if it does not come up."""
        self.placeholder = blueprint.route.new_placeholder()
        self._blueprint = blueprint
        self._seen: dict[str, int] = {}  # how many items of each session have been read
        self._resources = ExitStack()
        try:
            self._start(layout)
            self._wait_until_ready(allowance)
            # With its token, a trial's commands could ask for the sessions of earlier trials.
            layout.token_file.unlink()
            self._warm_up(allowance)
            self.processes = self.program.members()
        except BaseException:
            self.close()
            raise

    def new_session(self) -> str:
        """Returns the key of an incognito session, which is never on disk or shown to another."""
        return f"agent:{self._blueprint.agent_id}:dashboard:incognito-{secrets.token_hex(8)}"

    def send(
        self, session: str, system: str, prompt: str, passed_limit: Callable[[], Limit]
    ) -> tuple[TurnOutput, Outcome | None]:
        """Returns what the turn did and, if it failed, how the gateway then ended.

        `passed_limit` is asked again and again for the name of a limit that ends the turn.
        """
        status, answer, limit = self._complete(session, system, prompt, passed_limit)
        items = [] if limit else self._new_items(session)
        reply = dig((answer.get("choices") or [{}])[0], "message", "content") or ""
        while status == 200 and awaits_sub_agent(items) and not (limit := passed_limit()):
            time.sleep(_POLL_SECONDS)
            items = self._new_items(session)
            reply = last_words(items)
        limit = limit or passed_limit()
        self._seen[session] = max(map(_number, items), default=self._seen.get(session, 0))
        output = read_turn(items)
        output.session_id = session
        if status != 200 or limit or not self.program.running:
            output.problem = str(dig(answer, "error", "message") or "")
            self.close()
            outcome = self.program.wait()
            own_limit = "" if outcome.limit == "stopped" else outcome.limit
            return output, replace(outcome, limit=limit or own_limit)
        output.messages.append(Message("assistant", "" if reply == _NO_REPLY else reply))
        output.calls_visible &= bool(items)
        output.finish()
        return output, None

    def close(self) -> None:
        self._resources.close()

    def _start(self, layout: Layout) -> None:
        blueprint, port, token = self._blueprint, _free_port(), secrets.token_hex(24)
        for folder in (layout.home, layout.tmp, layout.settings):
            remove(folder)
            folder.mkdir(mode=0o700)
        layout.state.mkdir(mode=0o700)
        remember(token)
        layout.token_file.touch(mode=0o600)
        layout.token_file.write_text(token)
        blueprint.write(layout, port, self.placeholder)
        locks = self._resources.enter_context(lock_files(layout.state, blueprint.agent_id))
        node, script = blueprint.package.node, blueprint.package.script
        openclaw = [str(node), f"--require={layout.preload_file}", str(script)]
        command = blueprint.sandbox.command(
            [*openclaw, "gateway", "run"],
            cwd=layout.home,
            home=layout.home,
            tmp=layout.tmp,
            env=blueprint.variables(layout, self.placeholder),
            readable=[*blueprint.programs(), layout.settings],
            writable=[layout.path, *locks],
            ports=[blueprint.proxy.port],
            listen=[port],
        )
        if blueprint.approvals:
            argv = [*openclaw, "approvals", "set", "--file", str(layout.approvals_file)]
            outcome = blueprint.sandbox.run(replace(command, argv=argv), timeout=START_SECONDS)
            if outcome.exit_code:
                raise _unavailable("it refused the exec approvals", outcome.stdout + outcome.stderr)
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        client = Client(f"http://127.0.0.1:{port}", headers | {"Content-Type": "application/json"})
        self._client = self._resources.enter_context(closing(client))
        self._thread = self._resources.enter_context(ThreadPoolExecutor(1))
        self.program = self._resources.enter_context(blueprint.sandbox.start(command))

    def _wait_until_ready(self, allowance: Allowance) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._call("/readyz")[0] != 200:
            allowance.wait(_POLL_SECONDS)
            if not self.program.running:
                self.program.wait()  # raises what kept it from being confined
                raise _unavailable("it ended", self.program.output())
            if time.monotonic() > deadline:
                raise _unavailable(f"not ready after {START_SECONDS} s", self.program.output())

    def _warm_up(self, allowance: Allowance) -> None:
        """Sends a turn that the proxy refuses, which costs nothing.

        That shows that the model is called through the proxy, and keeps OpenClaw's slow first
        turn out of the agent's latency.
        """
        deadline = time.monotonic() + START_SECONDS

        def passed_limit() -> Limit:
            allowance.wait(0)
            return "time" if time.monotonic() > deadline else ""

        answer = self._complete(self.new_session(), "", "Hello.", passed_limit)[1]
        said = str(dig(answer, "error", "message"))
        if _PROXY_MARK not in said and _PROXY_MARK not in self.program.output():
            raise _unavailable(f"it did not call the model proxy: {said}", self.program.output())

    def _complete(
        self, session: str, system: str, prompt: str, passed_limit: Callable[[], Limit]
    ) -> tuple[int, Json, Limit]:
        messages = [{"role": "system", "content": system}] if system else []
        messages.append({"role": "user", "content": prompt})
        body: Json = {"model": f"openclaw/{self._blueprint.agent_id}", "messages": messages}
        body = self._blueprint.parameters | body | {"stream": False}
        headers = {"x-openclaw-session-key": session, "Content-Type": "application/json"}
        call = self._thread.submit(self._call, "/v1/chat/completions", body, headers)
        while not wait([call], _POLL_SECONDS).done:
            if limit := passed_limit():
                return 0, {}, limit
        return *call.result(), ""

    def _new_items(self, session: str) -> list[Json]:
        """Returns the session's history since the last turn, or nothing if it cannot be read."""
        items: list[Json] = []
        cursor = ""
        while True:
            status, page = self._call(f"/sessions/{session}/history?limit=1000{cursor}")
            if status != 200 or "messages" not in page:
                return []
            items = page["messages"] + items
            if not page.get("hasMore"):
                break
            cursor = f"&cursor={page['nextCursor']}"
        return [item for item in items if _number(item) > self._seen.get(session, 0)]

    def _call(
        self, path: str, body: Json | None = None, headers: Json | None = None
    ) -> tuple[int, Json]:
        """Returns the status and the JSON of a response. The status is 0 if there was none."""
        content, seconds = (orjson.dumps(body), 0) if body else (None, 60)
        with suppress(OSError, orjson.JSONDecodeError):
            answer, content = self._client.send(content, seconds, _MAX_ANSWER_BYTES, headers, path)
            return answer.status, orjson.loads(content)
        return 0, {}
