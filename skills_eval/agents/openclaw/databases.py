"""Reads single records from the user's OpenClaw databases, which also hold keys."""

import sqlite3
from pathlib import Path

import orjson

from skills_eval.agents.openclaw.installation import Installation, Json
from skills_eval.model.errors import AgentUnavailable
from skills_eval.traces.database import as_text, read_only, tables


def _read_text(path: Path, table: str, column: str, condition: str, *values: str) -> str:
    """Returns one cell, or nothing where the database, the table or the row does not exist."""
    if not path.is_file():
        return ""
    try:
        with read_only(path) as database:
            query = f"SELECT {column} FROM {table} WHERE {condition}"
            row = table in tables(database) and database.execute(query, values).fetchone()
    except (OSError, sqlite3.Error) as error:
        raise AgentUnavailable(f"{path} cannot be read ({error}). Run: openclaw doctor") from None
    return as_text(row[0]) if row else ""


def _shared(installation: Installation) -> Path:
    return installation.state / "state" / "openclaw.sqlite"


def auth_records(installation: Installation, agent_id: str, kind: str) -> list[Json]:
    """Returns the auth `store` (profiles) or `state` (their order): shared first, then its own."""
    texts = [
        _read_text(
            _shared(installation),
            "config_machine_state",
            "value_json",
            "state_key = ?",
            f"authProfiles.{kind}",
        )
    ]
    # Until `openclaw doctor` has moved it, the shared store is that of the agent `main`.
    for owner in dict.fromkeys([agent_id] if texts[0] else ["main", agent_id]):
        path = installation.agent_folder(owner) / "openclaw-agent.sqlite"
        texts.append(_read_text(path, f"auth_profile_{kind}", f"{kind}_json", "1"))
    return [orjson.loads(text) for text in texts if text]


def stored_secret(installation: Installation, name: str) -> str:
    condition = "scope_kind = 'team' AND deleted_at_ms IS NULL AND name = ?"
    return _read_text(_shared(installation), "secret_store_entries", "value", condition, name)


def exec_approvals(installation: Installation) -> Json:
    text = _read_text(_shared(installation), "exec_approvals_config", "raw_json", "1")
    return dict(orjson.loads(text or "{}"))
