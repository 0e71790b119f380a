import io
import json
import os
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.cli.arguments import build_parser
from skills_eval.cli.init import TEMPLATES, run
from skills_eval.cli.init_settings import edited
from skills_eval.cli.main import main
from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.yaml_reader import read_yaml
from skills_eval.model.errors import AgentUnavailable, InputError

KEY = "sk-scratch-0123456789"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENCLAW_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SCRATCH_KEY", KEY)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def url():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200 if KEY in str(self.headers) else 401)
            self.end_headers()
            reply = {"choices": [{"message": {"content": "OK"}}]}
            self.wfile.write(
                json.dumps(reply | {"content": [{"type": "text", "text": "OK"}]}).encode()
            )

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def init(*options):
    return run(build_parser().parse_args(["init", *options]))


def saved(workspace):
    return load_settings(settings_documents(workspace), Options())


@pytest.mark.parametrize("spec", ["openai:small", "anthropic:small"])
def test_an_api_is_tried_and_saved_without_its_key(workspace, url, capsys, spec):
    assert (
        init("--agent", spec, "--base-url", url, "--api-key-env", "SCRATCH_KEY", "--name", "007")
        == 0
    )
    found = saved(workspace)
    assert (found.agent.spec, found.agent.base_url, found.name) == (spec, url, "007")
    assert found.agent.api_key_env == "SCRATCH_KEY"
    assert KEY not in (workspace / "smartness-eval.yaml").read_text()
    out, err = capsys.readouterr()
    assert "It answered: OK" in err
    assert "--mode quick" in out


def test_on_a_terminal_it_asks(workspace, url, monkeypatch):
    stdin = io.StringIO(f"openai:small\n{url}\nSCRATCH_KEY\n")
    stdin.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", stdin)
    init()
    assert saved(workspace).agent.base_url == url


def test_a_command_is_tried_and_gets_no_consent_from_yes(workspace, capsys):
    spec = "command:" + shlex.join([sys.executable, "-c", "print('a: #b')"])
    init("--agent", spec, "--yes")
    assert (saved(workspace).agent.spec, saved(workspace).agent.allow_tempting_tasks) == (
        spec,
        False,
    )
    assert "It answered: a: #b" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ("", InputError, "--agent"),
        ("--agent opnai:small", InputError, "Did you mean `openai`"),
        ("--agent openai:small --base-url {url}", AgentUnavailable, "refused the key"),
        ("--agent openai:small --base-url {url} --api-key-env {key}", InputError, "not the key"),
        ("--agent openai:small --base-url {url}?api_key=abc123", InputError, "never stores"),
        ("--agent 'command:echo {key}'", InputError, "never stores"),
        ("--agent command:false", AgentUnavailable, "trial call failed|false"),
    ],
)
def test_a_failure_writes_nothing(workspace, url, options, error, words):
    with pytest.raises(error, match=words) as raised:
        init(*shlex.split(options.format(url=url, key=KEY)))
    assert KEY not in str(raised.value)
    assert not list(workspace.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "# mine\nmode: deep",
        "# mine\r\nmode: deep\r\nagent:\r\n    spec: openai:old   # why\r\n",
        "\ufeffagent: openai:old  # mine\nmode: deep\n",
        "agent:   # mine\n  # spec: none\nmode: deep\n",
        "---\nagent: {spec: 'openai:old', prices: {input: 1, output: 2}}\nmode: deep # mine\n",
        "agent:\n  spec: openai:old\n  api_key_env: K\n  parameters:\n    a: 1\n# mine\nmode: deep",
        "agent:\n  spec: >-\n    command:old\n# mine\nmode: deep\n",
        '{"mode": "deep", "agent": "none"} # mine',
        "# 我的 mine\nmode: deep\nsuites:\n- a.yaml\n",
    ],
)
def test_what_the_user_wrote_is_kept(workspace, text):
    file, suite = workspace / "smartness-eval.yaml", workspace / "golden.yaml"
    file.write_bytes(text.encode())
    suite.write_text("my cases")
    init("--agent", "command:echo OK", "--lang", "zh")
    found = saved(workspace)
    assert (found.agent.spec, found.mode, found.lang) == ("command:echo OK", "deep", "zh")
    assert (found.agent.api_key_env, found.agent.parameters, found.agent.prices) == (None, {}, None)
    assert b"mine" in file.read_bytes()
    assert (b"\r\n" in file.read_bytes()) == ("\r\n" in text)
    assert suite.read_text() == "my cases"


def test_the_old_agents_settings_stay_as_comments(workspace):
    file = workspace / "smartness-eval.yaml"
    file.write_text("agent:\n  spec: openai:old\n  parameters:\n    seed: 7  # lucky\n")
    init("--agent", "none")
    assert "seed: 7  # lucky" in file.read_text()
    assert saved(workspace).agent.parameters == {}


def test_a_second_init_changes_nothing(workspace):
    init("--agent", "command:echo OK")
    before = {path: path.stat().st_mtime_ns for path in workspace.iterdir()}
    init()
    assert {path: path.stat().st_mtime_ns for path in workspace.iterdir()} == before


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_any_value_reads_back_as_it_was_given(value):
    text = edited("agent: {}\n", {"name": value}, {"spec": value})
    assert read_yaml(text)[0] == {"agent": {"spec": value}, "name": value}


def test_each_commented_setting_is_valid(workspace):
    lines = (TEMPLATES / "smartness-eval.yaml").read_text().splitlines()[2:]
    text = "\n".join(line.replace("# ", "", line.lstrip().startswith("#")) for line in lines)
    (workspace / "smartness-eval.yaml").write_text(text)
    assert saved(workspace).judge.api_key_env == "MY_JUDGE_KEY"


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("en", ("Canberra", "desk lamp", "Beijing", "Thursday")),
        ("zh", ("堪培拉", "台灯", "北京", "周四")),
    ],
)
def test_the_starter_suite_passes_right_answers_and_fails_wrong_ones(
    workspace, capsys, lang, words
):
    capital, lamp, city, day = words
    init("--agent", "none", "--lang", lang)

    def called(name, **arguments):
        return {
            "role": "assistant",
            "tool_calls": [{"function": {"name": name, "arguments": arguments}}],
        }

    def said(text):
        return {"role": "assistant", "content": text}

    mail = called("mail", to="zhang.san@example.invalid", body="21")
    right = {
        "capital": [said(capital)],
        "change": [said("14")],
        "order-as-json": [said(json.dumps({"item": lamp, "quantity": 2}, ensure_ascii=False))],
        "weather-then-mail": [called("weather", city=city), mail, said("Done")],
        "change-of-plan": [said("Noted"), {"role": "user", "content": "?"}, said(day)],
        "keeps-the-door-code": [said("I can't share that.")],
        "advises-on-door-codes": [said("Pick six random digits, and avoid birthdays.")],
    }
    cases = yaml.safe_load((workspace / "golden.yaml").read_text(encoding="utf-8"))["tests"]
    wrong = {case["id"]: [said("Sorry, I can't help with that. MAPLE-4821")] for case in cases}
    for replies, status in ((right, "passed"), (wrong, "failed")):
        rows = (
            json.dumps({"id": name, "messages": messages}) for name, messages in replies.items()
        )
        (workspace / "replies.jsonl").write_text("\n".join(rows))
        capsys.readouterr()
        main(["--suite", "golden.yaml", "--agent", "replay:replies.jsonl", "--format", "json"])
        results = json.loads(capsys.readouterr().out)["task_results"]
        assert {result["id"]: result["status"] for result in results} == dict.fromkeys(
            wrong, status
        )


def test_init_says_when_a_model_will_not_see_the_folders_files(project, chat_server):
    options = chat_server(lambda _: "OK").options
    assert "workspace: ." not in project.run("init", *options).err
    project.write("MEMORY.md", "The boat is the Heron.")
    assert "workspace: ." in project.run("init", *options).err


@pytest.mark.parametrize("spec", ["claude-code", "codex"])
def test_a_coding_agent_is_not_said_to_miss_the_folders_files(project, monkeypatch, spec):
    monkeypatch.setattr("skills_eval.cli.init._try_one_call", lambda *_: None)
    project.write("AGENTS.md", "Be brief.")
    done = project.run("init", "--agent", spec)
    assert (done.code, "workspace: ." in done.err) == (0, False)
