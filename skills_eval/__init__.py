"""Measure how capable an AI agent is, and whether a change made it better or worse.

`evaluate` and `assert_passed` are for scripts and tests; the other names are for plugin authors.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from skills_eval.api import assert_passed as assert_passed
    from skills_eval.api import evaluate as evaluate
    from skills_eval.api import evaluate_variants as evaluate_variants
    from skills_eval.dimensions.kit.asking import ask as ask
    from skills_eval.grading.reading.answers import Exact as Exact
    from skills_eval.grading.reading.answers import Number as Number
    from skills_eval.grading.reading.answers import OneOf as OneOf
    from skills_eval.model.agent import Agent as Agent
    from skills_eval.model.agent import Reply as Reply
    from skills_eval.model.agent import Request as Request
    from skills_eval.model.check import Check as Check
    from skills_eval.model.dimension import Dimension as Dimension
    from skills_eval.model.dimension import Draw as Draw
    from skills_eval.model.dimension import Family as Family
    from skills_eval.model.errors import EvalError as EvalError
    from skills_eval.model.evidence import Measurement as Measurement
    from skills_eval.model.evidence import Telemetry as Telemetry
    from skills_eval.model.run import Run as Run
    from skills_eval.model.task import Dialogue as Dialogue
    from skills_eval.model.transcript import Message as Message
    from skills_eval.model.transcript import Tool as Tool
    from skills_eval.model.transcript import Transcript as Transcript
    from skills_eval.model.verdict import PASSED as PASSED
    from skills_eval.model.verdict import Verdict as Verdict
    from skills_eval.model.verdict import failed as failed
    from skills_eval.plugins.hookspecs import hookimpl as hookimpl

# Each name is loaded on first use, so that the command imports only what it needs.
_EXPORTS = {
    "api": ("assert_passed", "evaluate", "evaluate_variants"),
    "grading.reading.answers": ("Exact", "Number", "OneOf"),
    "model.agent": ("Agent", "Reply", "Request"),
    "model.check": ("Check",),
    "model.transcript": ("Message", "Tool", "Transcript"),
    "model.dimension": ("Dimension", "Draw", "Family"),
    "model.errors": ("EvalError",),
    "model.evidence": ("Measurement", "Telemetry"),
    "model.run": ("Run",),
    "model.task": ("Dialogue",),
    "model.verdict": ("PASSED", "Verdict", "failed"),
    "dimensions.kit.asking": ("ask",),
    "plugins.hookspecs": ("hookimpl",),
}


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"skills_eval.{module}"), name)
    raise AttributeError(f"skills_eval has no {name!r}")
