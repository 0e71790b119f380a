"""What cannot run on a cluster is refused with no connection made."""

import socket
import subprocess
import sys

import pytest

from skills_eval import EvalError, evaluate
from skills_eval.run.cluster.address import checked_address

MODEL = ["--agent", "openai:m", "--base-url", "http://127.0.0.1:9/v1"]
LOOPBACK = "tcp://127.0.0.1:9"
SECRET = "sk-from-this-machine"


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    def fail(*arguments, **_):
        raise AssertionError(f"The network was used: {arguments}")

    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, fail)
    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setenv("MODEL_KEY", SECRET)


def refusal(project, *options, address=LOOPBACK):
    done = project.run("--workspace", ".", *project.sums(1), *options, "--cluster", address)
    assert done.code == 2 and SECRET not in done.err
    return done.err


@pytest.mark.parametrize(
    "host", ["192.0.2.1", "dask.invalid", "0.0.0.0", "[2001:db8::1]", "127.0.0.1.invalid"]
)
def test_an_address_beyond_loopback_needs_tls(host):
    for address in (f"tcp://{host}:8786", f"{host}:8786"):
        with pytest.raises(EvalError, match="has no TLS"):
            checked_address(address)
    assert checked_address(f"TLS://{host}:8786/") == f"tls://{host}:8786"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_loopback_needs_none(host):
    assert checked_address(f" {host}:8786") == f"tcp://{host}:8786"


@pytest.mark.parametrize(
    "address", ["", "localhost", "ws://localhost:1", "tcp://localhost:x", "a@localhost:1", "[:1"]
)
def test_a_malformed_address(project, address):
    assert "Write it like" in refusal(project, *MODEL, address=address)


def test_the_command_checks_the_address_before_it_connects(project):
    assert "has no TLS" in refusal(project, *MODEL, address="tcp://dask.invalid:8786")


def test_tls_needs_certificates(project):
    pytest.importorskip("distributed")
    assert "needs certificates" in refusal(project, *MODEL, address="tls://127.0.0.1:9")


def test_a_missing_extra_is_named(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install distributed" in refusal(project, *MODEL)


def test_agents_and_commands_that_stay_here(project):
    assert "a worker can make for itself" in refusal(project, *project.replay(c0="7"))
    assert "this machine only" in project.run("--cluster", LOOPBACK, "regrade").err


def test_functions_stay_here(project):
    with pytest.raises(EvalError, match="a worker can make for itself"):
        evaluate([{"input": "a", "expected": "a"}], lambda prompt: prompt, cluster=LOOPBACK)
    with pytest.raises(EvalError, match="has a function as a check"):
        cases = [{"input": "a", "checks": [lambda transcript: True]}]
        evaluate(cases, "openai:m", base_url=MODEL[-1], cluster=LOOPBACK)


def test_code_outside_the_workspace_and_granted_paths(project):
    script = project.write("../agent.py", "print(7)")
    for spec in (f"script:{script}", "command:python3 ../agent.py"):
        assert "outside the workspace" in refusal(project, "--agent", spec)
    project.write("agent.py", "print(7)")
    project.write("smartness-eval.yaml", {"sandbox": {"agent": {"read": ["/usr/share"]}}})
    assert "`sandbox.agent` grants paths" in refusal(project, "--agent", "script:agent.py")


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        ({"headers": {"X-Api-Key": "written-here"}}, "`agent.headers.X-Api-Key` seems"),
        ({"base_url": "http://me:written-here@127.0.0.1:9"}, "`agent.base_url` seems"),
        ({"base_url": "http://127.0.0.1:9/?key=written-here"}, "`agent.base_url` seems"),
        ({"spec": "command:cat --api-key=written-here"}, "`agent.spec` seems"),
        ({"system": f"Use {SECRET}."}, "would take a key"),
        ({"workspace": "agent"}, "MEMORY.md holds a key"),
    ],
)
def test_no_key_travels(project, agent, said):
    project.write("agent/MEMORY.md", f"The key is {SECRET}.")
    own = {"spec": "openai:m", "base_url": MODEL[-1], **agent}
    project.write("smartness-eval.yaml", {"agent": own})
    assert said in refusal(project)


def test_nothing_of_it_is_imported_otherwise(project):
    source = (
        "import sys, skills_eval, skills_eval.cli.evaluate\n"
        "skills_eval.evaluate([{'input': 'a', 'expected': 'a'}], lambda prompt: prompt)\n"
        "assert not {'distributed', 'skills_eval.run.cluster'} & sys.modules.keys()"
    )
    subprocess.run(
        [sys.executable, "-c", source], env={"PYTHONPATH": ":".join(sys.path)}, check=True
    )
