"""The published JSON Schemas, made from the classes that do the checking.

`python -m skills_eval.schemas` writes them to config/ again.
"""

from typing import Any

import msgspec

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.grading.checks.builtin import CHECKS
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.suites.format import Case, Command, Generated, Suite
from skills_eval.model.run import Run, encode_json
from skills_eval.team.config import ConfigFile

Schema = dict[str, Any]
_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def _settings_schema() -> Schema:
    schema = msgspec.json.schema(Settings)
    keys = schema["$defs"]["Settings"]["properties"]
    for role in ("agent", "judge"):  # a bare spec will do
        keys[role] = {"anyOf": [{"type": "string"}, keys[role]]}
    return schema


def _suite_schema() -> Schema:
    (suite, *entries), definitions = msgspec.json.schema_components(
        [Suite, Case, Command, Generated]
    )
    references, check_definitions = msgspec.json.schema_components(CHECKS.values())
    definitions |= check_definitions
    by_type = []
    for name, reference in zip(CHECKS, references, strict=True):
        definitions[reference["$ref"].rpartition("/")[2]]["properties"]["type"] = {}
        by_type.append({"if": {"properties": {"type": {"const": name}}}, "then": reference})
    definitions["Check"] = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"type": "string", "examples": list(CHECKS)}},  # plugins add more
        "allOf": by_type,
    }
    for name in ("Case", "Conversation"):
        definitions[name]["properties"]["checks"]["items"] = {"$ref": "#/$defs/Check"}
    comment = {"type": "object", "required": ["_comment"], "maxProperties": 1}
    langsmith_row = {"type": "object", "required": ["inputs"]}
    tests = {"type": "array", "minItems": 1, "items": {"anyOf": [*entries, comment, langsmith_row]}}
    definitions["Suite"]["properties"]["tests"] = tests
    return {"anyOf": [suite, tests], "$defs": definitions}


def schemas() -> dict[str, Schema]:
    """By file name."""
    return {
        "config.schema.json": _DIALECT | _settings_schema(),
        "suite.schema.json": _DIALECT | _suite_schema(),
        "agent-evals.schema.json": _DIALECT | msgspec.json.schema(ConfigFile),
        "run.schema.json": _DIALECT | msgspec.json.schema(Run),
    }


if __name__ == "__main__":
    for file_name, published in schemas().items():
        (CONFIG_DIR / file_name).write_bytes(encode_json(published))
