"""Applies OpenClaw's tool policy to the tools that an agent's everyday work depends on."""

from fnmatch import fnmatchcase
from typing import Any

from skills_eval.agents.openclaw.installation import Installation, dig, roster

_GROUPS = {
    "exec": ("group:runtime", "bash"),
    "read": ("group:fs",),
    "write": ("group:fs",),
    "edit": ("group:fs",),
    "memory_search": ("group:memory", "group:openclaw"),
    "memory_get": ("group:memory", "group:openclaw"),
    "web_search": ("group:web", "group:openclaw"),
    "web_fetch": ("group:web", "group:openclaw"),
    "message": ("group:messaging", "group:openclaw"),
}
_PROFILES = {
    "minimal": ["session_status"],
    "messaging": ["group:messaging"],
    "coding": ["group:fs", "group:runtime", "group:web", "group:memory"],
}


def _patterns(policy: Any, key: str) -> list[str]:
    listed = dig(policy, key)
    return [str(item).strip().lower() for item in listed] if isinstance(listed, list) else []


def _matches(tool: str, patterns: list[str]) -> bool:
    return any(each in _GROUPS[tool] or fnmatchcase(tool, each) for each in patterns)


def _allows(policy: Any, tool: str) -> bool:
    allowed = _patterns(policy, "allow")
    listed = not allowed or _matches(tool, allowed + _patterns(policy, "alsoAllow"))
    return listed and not _matches(tool, _patterns(policy, "deny"))


def allowed_tools(installation: Installation, agent_id: str) -> list[str]:
    """Returns those that the profile and the allow and deny lists leave to the agent."""
    shared, own = (
        installation.config.get("tools"),
        dig(roster(installation.config), agent_id, "tools"),
    )
    profile = {
        "allow": _PROFILES.get(str(dig(own, "profile") or dig(shared, "profile"))),
        "alsoAllow": _patterns(own, "alsoAllow") or _patterns(shared, "alsoAllow"),
    }
    tools = [tool for tool in _GROUPS if all(_allows(p, tool) for p in (profile, shared, own))]
    rules = (dig(policy, "exec", key) for policy in (own, shared) for key in ("mode", "security"))
    denied = next(filter(None, rules), None) == "deny"
    return [tool for tool in tools if not (denied and tool == "exec")]
