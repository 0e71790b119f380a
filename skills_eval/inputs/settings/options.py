"""What one invocation asks for. The fields are the command's options and `evaluate`'s keywords."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skills_eval.common.text import Lang
from skills_eval.model.run import Mode


@dataclass(frozen=True, kw_only=True)
class Options:
    workspace: str | Path | None = None
    mode: Mode | None = None
    lang: Lang | None = None
    name: str | None = None

    agent: str | None = None
    agents: Sequence[str] = ()  # every --agent, if it is repeated
    variants: Sequence[str] = ()
    base_url: str | None = None
    api_key_env: str | None = None
    llm_judge: bool = False
    judge: str | None = None
    judge_base_url: str | None = None
    judge_api_key_env: str | None = None

    suite: str | Path | None = None
    cases: object = None  # in place of a suite's file: its content, as Python objects
    ids: Sequence[str] = ()
    tags: Sequence[str] = ()
    dimensions: Sequence[str] = ()
    repeats: int | None = None
    seed: int | None = None
    as_of: str | None = None
    telemetry: Sequence[str] = ()

    compare_last: bool = False
    baselines: Sequence[str] = ()
    fail_under: float | None = None
    fail_on_regression: bool = False
    explain: bool = False

    concurrency: int | None = None
    timeout: float | None = None
    budget: int | None = None
    max_cost: float | None = None
    resume: bool = False
    cluster: str | None = None  # the address of a Dask scheduler
