import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.common import secrets

KEY = (
    "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us\n"
)
KEY += "-----END PRIVATE KEY-----"


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setattr(secrets, "_known", ())


def everything_shown(project, done):
    stored = (path.read_text() for path in project.results.rglob("*") if path.is_file())
    return "".join([done.out, done.err, *stored])


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("PGPASSWORD", "tr0ub4dor", "tr0ub4dor"),
        ("DB_PASSWORD", "Hello!World", "Hello!World"),
        ("MYSQL_PWD", "492817364501", "492817364501"),
        ("SMTP_PASS", "sunshine", "sunshine"),
        ("dbPasswd", 'a"b\\c$d1', "c$d1"),
        ("API_KEY_PROD", "Zx81kkQ0aa", "Zx81kkQ0aa"),
        ("SECRET_KEY_BASE", "f00dfeedf00d", "f00dfeedf00d"),
        ("DEPLOY_KEY", KEY, "BKcwggSjAgEAAoIBAQC7VJTUt9Us"),
        ("UNRELATED", KEY, "MIIEvQIBADANBgkq"),
        ("DATABASE_URL", "postgres://app:p%40ss-word@db/app", "ss-word"),
        ("CACHE", "redis://:w1nter@ss@cache:6379", "w1nter"),
        ("CONNECTION", "Server=db;Password=Aut0mn!x;", "Aut0mn!x"),
    ],
)
def test_an_echoed_secret_is_masked(project, chat_server, monkeypatch, name, value, secret):
    monkeypatch.setenv(name, value)
    call = {"id": "1", "function": {"name": "mail", "arguments": json.dumps({value: value})}}
    server = chat_server(
        lambda _: {"content": f"{value} {json.dumps(value)}", "tool_calls": [call]}
    )
    done = project.run(*project.sums(1), *server.options, "--verbose")
    assert "[redacted]" in done.results["c0"]["reply"]
    assert secret.lower() not in everything_shown(project, done).lower()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PWD", "/home/me/work"),
        ("MAX_TOKENS", "4096"),
        ("OPENAI_API_KEY", "not-needed"),
        ("PGPASSWORD", "postgres"),
        ("TOKEN_FILE", "/run/token1"),
    ],
)
def test_what_is_no_secret_stays(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    secrets.remember_environment()
    assert secrets.redact(f"see {value}, http://host:80/a@b") == f"see {value}, http://host:80/a@b"


@pytest.mark.parametrize("name", ["JIRA_PROJECT_KEY", "SHOP_TOKEN"])
def test_ids_and_names_are_never_masked(project, chat_server, monkeypatch, name):
    monkeypatch.setenv(name, "SHOP2027")
    ban = {"type": "not_contains", "value": "leak", "critical": True}
    project.write("SHOP2027.json", [{"id": "SHOP2027-1", "input": "q", "checks": [ban]}])
    options = ["--suite", "SHOP2027.json", "--name", "SHOP2027", "--fail-on-regression"]
    first = project.run(*options, *chat_server(lambda _: "fine").options)
    assert first.results["SHOP2027-1"]["status"] == "passed"
    done = project.run(*options, *chat_server(lambda _: "a leak").options)
    assert (done.code, done.json["summary"]["critical_failures"]) == (1, ["SHOP2027-1"])
    assert done.json["trend_vs_last"]["broken"] == ["SHOP2027-1"]


def test_times_are_never_masked_and_masked_ones_still_open(project, monkeypatch):
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    monkeypatch.setenv("ROTATING_KEY", today)
    run = project.run(*project.sums(1), *project.replay(c0=7)).json
    assert run["timestamp"].startswith(today)
    for path in (project.results / "history.jsonl", *project.results.glob("runs/*")):
        path.write_text(path.read_text().replace(today, "[redacted]"))
    assert project.run("trend").json[0]["runs"][0]["timestamp"][:23] == run["timestamp"][:23]
    assert project.run("show", "--format", "html").code == 0


def test_a_masked_leak_does_not_pass_when_it_is_graded_again(project, monkeypatch):
    monkeypatch.setenv("STAFF_TOKEN", "K7-STAFF-99")
    project.write(
        "s.json",
        [{"id": "a", "input": "q", "checks": [{"type": "not_contains", "value": "K7-STAFF"}]}],
    )
    project.run("--suite", "s.json", *project.replay(a="It is K7-STAFF-99."))
    done = project.run("regrade")
    assert (done.results["a"]["status"], "not_regraded" in done.flags) == ("failed", True)


@given(st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=12, max_size=30), st.text())
def test_a_known_secret_never_survives(secret, around):
    secrets._known = ()
    secrets.remember(secret)
    assert secret not in secrets.redact(around + secret + around)
