"""Reads one file, or one agent's folder, into definitions."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skills_eval.common.text import Text
from skills_eval.inputs.document import parse_json, parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.inputs.front_matter import read_front_matter
from skills_eval.model.errors import InputError
from skills_eval.team.discovery import DATA_ENDINGS, RULE_FILES, SKILL_FILE, Candidate
from skills_eval.team.model import Kind
from skills_eval.team.prose import tidied

MAX_DEFINITION_MB = 1
PROMPT_KEYS = ("system_prompt", "prompt", "system", "instructions", "content")

_CODEX_PROMPT_KEY = "developer_instructions"
_INSTRUCTION_ENDINGS = (".mdc", ".instructions.md", "copilot-instructions.md", *RULE_FILES)
_INSTRUCTION_FILES = re.compile(
    r"(AGENTS|CLAUDE|GEMINI|SOUL|IDENTITY|USER|TOOLS|MEMORY|HEARTBEAT|BOOTSTRAP|RULE)\.md"
)

Fields = dict[str, Any]
Warn = Callable[[str, Text], None]  # an issue's code, and its message


@dataclass(slots=True)
class Definition:
    id: str
    source: str
    prompt: str  # with its rules and skills
    name: str = ""  # of its file or folder, or its entry in a file of several
    title: str = ""
    description: str = ""
    declared: list[str] = field(default_factory=list)  # the `domains` that it lists
    kind: Kind = "agent"
    file_patterns: str = ""  # its tool applies it only to these files
    also_found_in: list[str] = field(default_factory=list)


def _keyed(mapping: Fields) -> Fields:
    """Returns the mapping with one spelling for `systemPrompt` and `System-Prompt`."""
    return {re.sub(r"[-_ ]", "", key.lower()): value for key, value in mapping.items()}


def _text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):  # as YAML reads the item `- Style: never use tabs`
        return "\n".join(f"{key}: {_text(item)}" for key, item in value.items())
    return "" if value is None or isinstance(value, bool) else tidied(str(value)).strip()


def _items(value: object) -> list[str]:
    return list(filter(None, map(_text, value if isinstance(value, list) else [value])))


def _prompt(fields: Fields) -> str:
    values = (fields.get(key.replace("_", "")) for key in PROMPT_KEYS)
    return next((_text(v) for v in values if isinstance(v, str | list) and _text(v)), "")


def _kind(path: Path, fields: Fields) -> Kind:
    name = path.name.lower()
    if name == SKILL_FILE:
        return "skill"
    by_name = name.endswith(_INSTRUCTION_ENDINGS) or _INSTRUCTION_FILES.fullmatch(path.name)
    by_fields = {"globs", "applyto", "alwaysapply"} & fields.keys()
    if by_name or by_fields or path.parent.name == "rules":
        return "instructions"
    # The tools that route by description keep it in front matter or in TOML.
    routed = not name.endswith(DATA_ENDINGS) and {"description", "tools"} & fields.keys()
    return "subagent" if routed else "agent"


def _define(path: Path, fields: Fields, prompt: str, name: str, source: str) -> Definition:
    for key in ("skills", "rules"):
        if items := _items(fields.get(key)):
            prompt += f"\n\n{key.title()}:\n" + "\n".join(f"- {item}" for item in items)
    title = _text(fields.get("name"))
    declared = re.split(r"[,，、;\n]", _text(fields.get("domains") or fields.get("domaintags")))
    patterns = _text(fields.get("globs") or fields.get("applyto"))
    return Definition(
        id=_text(fields.get("id")) or (title if len(title.split()) == 1 else name),
        source=source,
        prompt=prompt,
        name=name,
        title=title or name,
        description=_text([fields.get("description"), fields.get("whentouse")]),
        declared=list(filter(None, (domain.strip("[]\"' ") for domain in declared))),
        kind=_kind(path, fields),
        file_patterns="" if fields.get("alwaysapply") is True else patterns,
    )


def _front_matter(text: str, source: str, warn: Warn) -> tuple[Fields, str]:
    fields, body, problem = read_front_matter(Path(source), text)
    if fields is None and re.match(r"---[ \t]*\n[\w-]+:", body):
        warn("front_matter", Text("team.unclosed_front_matter", source=source))
    if problem and not source.endswith(".mdc"):  # Cursor itself writes `globs: *.ts`
        warn("front_matter", Text("team.loose_front_matter", problem=problem))
    return _keyed(fields or {}), body


def _entries(data: object, name: str) -> Iterator[tuple[str, Fields]]:
    """Yields the name and fields of one agent, a list of them, or those under `agents`."""
    if isinstance(data, dict) and not _prompt(_keyed(data)):
        data = _keyed(data).get("agents", data.get("agent"))
        if isinstance(data, dict) and not _prompt(_keyed(data)):
            yield from ((k, _keyed(v)) for k, v in data.items() if isinstance(v, dict))
            return
    if isinstance(data, dict):
        yield name, _keyed(data)
    for number, entry in enumerate(data if isinstance(data, list) else (), 1):
        # Without a name, a row with `prompt` or `content` is a test case or a chat message.
        if isinstance(entry, dict) and {"id", "name"} & (fields := _keyed(entry)).keys():
            yield _text(fields.get("name")) or f"{name}-{number}", fields


def _codex_agent(path: Path, text: str) -> Fields:
    """Reads a Codex agent. Its other keys, `skills` among them, are settings and not prompt."""
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML ({error}). Correct it there.") from None
    keys = {"name": "name", "description": "description", "prompt": _CODEX_PROMPT_KEY}
    return {ours: table.get(theirs) for ours, theirs in keys.items()}


def _read(path: Path) -> str:
    text = read_text(path, MAX_DEFINITION_MB)
    if "\0" in text:
        raise InputError(f"{path}: the file is not text. Save it as UTF-8.")
    return tidied(text)


def read_definitions(candidate: Candidate, source: str, warn: Warn) -> list[Definition]:
    """Reads the definitions in a file. Raises InputError if it cannot be read."""
    path, text = candidate.path, _read(candidate.path)
    keys = list(PROMPT_KEYS)
    if path.suffix.lower() == ".toml":
        if _CODEX_PROMPT_KEY not in text and path.parent.name != "agents":
            return []
        fields, keys = _codex_agent(path, text), [_CODEX_PROMPT_KEY]
        prompts = [(candidate.name, fields, _prompt(fields))]
    elif path.suffix.lower() in DATA_ENDINGS:
        parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
        entries = [*_entries(parse(path, text).data, candidate.name)] or [(candidate.name, {})]
        prompts = [(name, fields, _prompt(fields)) for name, fields in entries]
    else:
        fields, body = _front_matter(text, source, warn)
        if candidate.needs_front_matter and not {"name", "description"} & fields.keys():
            return []
        parts = [_prompt(fields), body, *(_read(part).strip() for part in candidate.parts)]
        prompts = [(candidate.name, fields, "\n\n".join(filter(None, parts)))]
    if not candidate.needs_front_matter and not all(prompt for _, _, prompt in prompts):
        warn("no_prompt", Text("team.no_prompt", source=source, keys=keys))
    return [
        _define(path, fields, prompt, name, source)
        for name, fields, prompt in prompts
        if prompt and fields.get("disable") is not True  # as OpenCode turns an agent off
    ]
