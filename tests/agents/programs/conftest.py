import os

import pytest


@pytest.fixture(autouse=True)
def _no_own_programs(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CLAUDE_", "CODEX_"))]:
        monkeypatch.delenv(name)
