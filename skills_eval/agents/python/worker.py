"""The child process of a `python:MODULE:NAME` agent. It imports the module once and serves calls.

The parent sends `(number, messages)` for a call, and None to end. The child sends
`(number, reply or error)`. Number 0 says whether the module loaded.
"""

import faulthandler
import os
import threading
from concurrent.futures import Future
from functools import partial, reduce
from importlib import import_module
from multiprocessing.connection import Connection

from skills_eval.agents.python.agent import PythonAgent
from skills_eval.agents.python.threads import in_thread
from skills_eval.common.secrets import remember_environment
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Reply, Request
from skills_eval.model.errors import InputError, summary_of

_GRACE_SECONDS = 30  # the parent ends a call first, if it is still there


def _load(module: str, name: str, settings: AgentSettings) -> PythonAgent:
    try:
        found = reduce(getattr, name.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {name} from {module} ({summary_of(error)}). Check that "
            f"`from {module} import {name}` works in the workspace."
        ) from None
    return PythonAgent(found, settings)


def _exit_when_stuck(seconds: float, ended: threading.Event) -> None:
    """Ends a process that outlives a killed parent. This timer runs even while a regex does."""
    while not ended.wait(1):
        faulthandler.dump_traceback_later(seconds, exit=True)
    faulthandler.dump_traceback_later(_GRACE_SECONDS, exit=True)


def serve(descriptor: int) -> None:
    """Answers the calls that arrive on the socket `descriptor`, each on a thread of its own."""
    os.set_inheritable(descriptor, False)
    parent, sending, ended = Connection(descriptor), threading.Lock(), threading.Event()
    module, name, settings, timeout = parent.recv()
    remember_environment()

    def answer(number: int, outcome: Future[Reply]) -> None:
        with sending:
            parent.send((number, outcome.exception() or outcome.result()))

    try:
        agent = _load(module, name, settings)
    except InputError as error:
        parent.send((0, error))
        return
    parent.send((0, None))
    in_thread(_exit_when_stuck, timeout + _GRACE_SECONDS, ended)
    try:
        for number, messages in iter(parent.recv, None):
            request = Request(messages, timeout=timeout + _GRACE_SECONDS)
            in_thread(agent.respond, request).add_done_callback(partial(answer, number))
    except (EOFError, OSError):
        pass  # the parent is gone
    finally:
        ended.set()
