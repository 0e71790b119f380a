"""Everything that is settled before the first call, so that a mistake costs nothing."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from skills_eval.common.paths import CONFIG_DIR, SKILL_ROOT
from skills_eval.common.secrets import remember_environment
from skills_eval.common.text import Text
from skills_eval.grading.checks.python import allow_modules
from skills_eval.inputs.document import Document, load_document, suggest
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.model import ModeSettings, Settings
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.settings.workspace import (
    find_workspace,
    looks_like_workspace,
    named_workspace,
)
from skills_eval.model.agent import Agent, Allowance
from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Finding
from skills_eval.plugins.registry import Registry
from skills_eval.run.hidden import hidden_paths
from skills_eval.run.plan import Plan, make_plan
from skills_eval.run.trial import Job, Variant
from skills_eval.run.worker import Worker

_BARE_MODEL_KINDS = ("openai", "openai-responses", "anthropic")


@dataclass
class Setup:
    options: Options
    workspace: Path  # where results go
    example: bool
    documents: list[Document]
    settings: Settings
    registry: Registry
    plan: Plan
    findings: list[Finding] = field(default_factory=list)

    @property
    def subject(self) -> Path:
        """Returns the folder whose telemetry and scripts are examined."""
        return SKILL_ROOT if self.example else self.workspace

    @property
    def mode(self) -> ModeSettings:
        return self.settings.modes.get(self.settings.mode, ModeSettings())

    @property
    def variant(self) -> Variant:
        return Variant(self.settings.name, self.settings.agent)

    @property
    def variants(self) -> dict[str, AgentSettings]:
        """Returns the variants that the options ask to compare, if any."""
        if len(self.options.agents) < 2 and not self.options.variants:
            return {}
        from skills_eval.inputs.settings.variants import chosen_variants

        return chosen_variants(self.documents, self.settings, self.options)

    def with_agent(self, own: AgentSettings) -> "Setup":
        """Returns the same run of another agent. Its judge stays the same."""
        settings = structs.replace(self.settings, agent=own, judge=_judge_settings(self.settings))
        return replace(self, settings=settings, findings=[])

    def worker(self, run_id: str) -> Worker:
        """Returns a worker for this run that has no agent or judge yet."""
        settings = self.settings
        judge = _judge_settings(settings) if self.options.llm_judge else None
        job = Job(
            run_id,
            str(self.subject),
            settings,
            judge,
            hidden_paths(self.plan, settings, self.workspace),
        )
        return Worker(job, self.registry, Allowance(settings.budget, settings.max_cost))


def _wants_example(options: Options) -> bool:
    named = (options.agent, options.variants, options.suite, options.telemetry, options.base_url)
    if any(named) or options.cases is not None:
        return False
    return not named_workspace(options.workspace) and not looks_like_workspace(Path.cwd())


def _check_dimension_names(setup: Setup) -> None:
    """Refuses a misspelt dimension, which would keep its old weight without a word."""
    if setup.plan.alone or setup.registry.broken:
        return  # the names that are known now are not all there are
    known = setup.plan.known_dimensions
    for document in setup.documents:
        for section in ("dimension_weights", "blend"):
            for name in (name for name in document.data.get(section, ()) if name not in known):
                problem = f"no plugin, and no suite under `suites`, has a dimension `{name}`."
                raise document.error([section, name], f"{problem} {suggest(name, known)}")


def load_plugins(workspace: Path, settings: Settings) -> Registry:
    """Loads the plugins, and lets suites name the user's own check functions."""
    allow_modules(workspace, settings.check_modules)
    return Registry.load()


def prepare(options: Options, with_tasks: bool = True) -> Setup:
    """Returns the set-up. A command that brings its own tasks saves the time of loading a suite."""
    remember_environment()
    workspace = find_workspace(options.workspace)
    documents = settings_documents(workspace)
    example = with_tasks and _wants_example(options) and "agent" not in documents[0].data
    if example:
        pinned = load_document(CONFIG_DIR / "example.json").data
        options = replace(
            options,
            agent=pinned["agent"],
            name=options.name or pinned["name"],
            as_of=options.as_of or pinned["as_of"],
        )
    settings = load_settings(documents, options)
    registry = load_plugins(workspace, settings)
    plan = make_plan(registry, settings, options, workspace) if with_tasks else Plan("", [])
    setup = Setup(options, workspace, example, documents, settings, registry, plan)
    if with_tasks:
        _check_dimension_names(setup)
    return setup


def _inside_openclaw_exec(spec: str) -> bool:
    """Tells whether the agent itself started this run, in which case it is sent no turns."""
    from skills_eval.agents.openclaw.installation import inside_exec, is_gateway_model

    kind, _, target = spec.lower().partition(":")
    return inside_exec() and (kind in ("none", "openclaw") or is_gateway_model(target))


def make_agent(setup: Setup) -> Agent | None:
    own = setup.settings.agent
    if _inside_openclaw_exec(own.spec):
        from skills_eval.agents.openclaw.inside import owner_instructions

        setup.findings.append(owner_instructions(setup.workspace, setup.settings.mode))
        return None
    if own.spec != "none":
        return setup.registry.agent(own, setup.settings, setup.subject)
    if setup.options.base_url:
        raise InputError("--base-url needs an agent. Add --agent openai:MODEL.")
    if setup.plan.alone and all(task.kind != "command" for task in setup.plan.tasks):
        raise InputError("These cases need an agent. Name one with --agent, or run `init`.")
    return None


def _judge_settings(settings: Settings) -> AgentSettings:
    judge, agent = settings.judge, settings.agent
    if judge.spec == "none":
        judge = judge if judge.base_url else agent
    elif judge.base_url and judge.base_url == agent.base_url and not judge.api_key_env:
        judge = structs.replace(judge, api_key_env=agent.api_key_env)
    return structs.replace(judge, workspace=None, system="")  # the agent's, not the judge's


def is_bare_model(spec: str) -> bool:
    """Tells whether the spec is of a model's API, and not of an agent behind such an API."""
    from skills_eval.agents.openclaw.installation import is_gateway_model

    kind, _, model = spec.partition(":")
    return kind in _BARE_MODEL_KINDS and not is_gateway_model(model)


def check_judge_spec(spec: str) -> None:
    """Raises InputError unless it names a bare model. An agent could act on what it judges."""
    if not (is_bare_model(spec) and spec.partition(":")[2]):
        raise InputError("--llm-judge needs a model: add --judge openai:MODEL or anthropic:MODEL.")


def make_judge(setup: Setup) -> Agent | None:
    if not setup.options.llm_judge:
        return None
    own = _judge_settings(setup.settings)
    check_judge_spec(own.spec)
    return setup.registry.agent(own, setup.settings, setup.workspace)


def self_judging(agent: Agent | None, judge: Agent | None) -> Finding | None:
    if agent and judge:
        tested, judging = (str(one.describe().get("model", "")) for one in (agent, judge))
        if tested.rpartition("/")[2] == judging.rpartition("/")[2]:
            message = Text("run.judge_is_agent", model=judging)
            return Finding("judge_is_agent", message, Text("run.other_judge"))
    return None
