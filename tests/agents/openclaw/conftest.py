import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from skills_eval.agents.openclaw.agent import create
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings

KEY = "sk-private-model-key-5521"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, which is also the current one."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Owner:
    """The files of a user's OpenClaw, with one agent whose model is `mine/one`."""

    def __init__(self, home, url="https://models.example.invalid/v1"):
        self.home, self.state = home, home / ".openclaw"
        self.workspace = self.state / "workspace"
        one = {"id": "one", "name": "One", "cost": {"input": 3, "output": 15, "cacheRead": 1}}
        models = [one, {"id": "two", "name": "Two"}]
        self.provider = {"baseUrl": url, "api": "openai-completions", "models": models}
        self.provider["apiKey"] = KEY
        self.defaults, self.entry = {"model": "mine/one"}, {}
        self.config = {
            "models": {"providers": {"mine": self.provider}},
            "agents": {"defaults": self.defaults, "entries": {"main": self.entry}},
        }
        self.write(self.workspace / "AGENTS.md", "HOUSE-RULE")
        self.save()

    def write(self, path, content):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def save(self):
        self.write(self.state / "openclaw.json", self.config)

    def store(self, table, database="state/openclaw.sqlite", **row):
        """Adds a row to one of OpenClaw's databases, with the columns of release 2026.9.6."""
        (self.state / database).parent.mkdir(parents=True, exist_ok=True)
        values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
        with closing(sqlite3.connect(self.state / database)) as connection, connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(row)})")
            connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)

    def sign_in(self, **profiles):
        store = {"version": 1, "profiles": {f"{p['provider']}:{n}": p for n, p in profiles.items()}}
        self.store("config_machine_state", state_key="authProfiles.store", value_json=store)

    def agent(self, target="", workspace=None, settings=None, **own):
        self.save()
        settings = settings or Settings()
        return create(target, AgentSettings(**own), settings, workspace or self.workspace)

    def snapshot(self):
        """Every file of the user's, apart from stored runs."""
        paths = (path for path in self.home.rglob("*") if "smartness-eval" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def owner(home, monkeypatch):
    """An installation whose `openclaw` command is a package that only fails to start."""
    owner = Owner(home)
    package = Path("lib/node_modules/openclaw")
    owner.write(package / "package.json", {"name": "openclaw", "version": "2026.9.6"})
    owner.write(package / "openclaw.mjs", "").chmod(0o755)
    owner.write("bin/node", "#!/bin/sh\necho 'Invalid config' >&2; exit 1\n").chmod(0o755)
    (home / "bin/openclaw").symlink_to(home / package / "openclaw.mjs")
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.defpath}")
    return owner
