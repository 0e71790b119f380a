"""Decides which tasks a run has, and what each dimension weighs."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from skills_eval.common.digest import digest
from skills_eval.common.paths import CONFIG_DIR
from skills_eval.grading.checks.python import name_function
from skills_eval.inputs.document import Document, suggest
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.suites.files import Entry, find_suite, read_entries
from skills_eval.inputs.suites.format import Generated, Labels
from skills_eval.inputs.suites.loader import Loader, Test
from skills_eval.inputs.suites.objects import entries_of
from skills_eval.model.check import Check
from skills_eval.model.dimension import Dimension
from skills_eval.model.errors import InputError
from skills_eval.model.run import MODES, Mode
from skills_eval.model.task import CaseTask, Task
from skills_eval.plugins.registry import Registry
from skills_eval.run.generated import Slot, fixed_task, slots

BUILTIN_SUITE = "builtin"
_WORKSPACE_LABELS = Labels(tags=["workspace"])
GIVEN_SUITE = "cases"  # those that a script gives to `evaluate`
_TASKS_UNLESS_LISTED: dict[Mode, int] = {"quick": 3, "standard": 9, "deep": 18}


@dataclass
class Plan:
    suite: str
    files: list[Path]
    alone: bool = False  # a suite or a selection, scored without probes, telemetry or latency
    suite_file: str = ""  # of --suite; from the workspace if it lies there
    other_cases: list[str] = field(default_factory=list)  # those of larger modes
    every_case: list[CaseTask] = field(default_factory=list)  # whether it runs now or not
    tasks: list[Task] = field(default_factory=list)  # written cases, commands and workspace tasks
    slots: list[Slot] = field(default_factory=list)  # tasks to generate
    weights: dict[str, float] = field(default_factory=dict)
    blends: dict[str, dict[str, float]] = field(default_factory=dict)
    known_dimensions: list[str] = field(default_factory=list)


def _runs_in(labels: Labels, mode: Mode) -> bool:
    """Tells whether a test runs in a mode. A tag that names a mode means the larger ones too."""
    tags = {tag.lower() for tag in labels.tags}
    first = next((index for index, name in enumerate(MODES) if name in tags), 0)
    return labels.enabled and MODES.index(mode) >= first


def _selected(options: Options, task_id: str, labels: Labels, dimensions: Sequence[str]) -> bool:
    tags = {tag.lower() for tag in labels.tags} if options.tags else ()
    return (
        (not options.ids or any(task_id == i or fnmatchcase(task_id, i) for i in options.ids))
        and (not options.tags or any(tag.lower() in tags for tag in options.tags))
        and (not options.dimensions or any(name in dimensions for name in options.dimensions))
    )


def _selection(options: Options) -> str:
    """Returns a suffix for the suite's name, so a partial run is never a whole one's baseline."""
    parts = {"id": options.ids, "tag": options.tags, "dimension": options.dimensions}
    chosen = [f"{key}={','.join(sorted(values))}" for key, values in parts.items() if values]
    words = " ".join(chosen)
    return words and f" [{words if len(words) <= 80 else words[:60] + '… ' + digest(words)}]"


def is_selection(suite: str) -> bool:
    return suite.endswith("]")


def _suite_name(path: Path, workspace: Path) -> str:
    resolved = path.resolve()
    inside = resolved.is_relative_to(workspace) and not resolved.is_relative_to(CONFIG_DIR)
    return resolved.relative_to(workspace).as_posix() if inside else path.name


def _suite_file(named: str | Path, path: Path, workspace: Path) -> str:
    if path.is_relative_to(CONFIG_DIR):
        return str(named)
    return os.path.relpath(path.resolve(), workspace)


def _plugin_tests(registry: Registry, loader: Loader, listed: set[str]) -> Iterator[Test]:
    for dimension in list(registry.dimensions.values()):
        entries: list[object] = [dict(test) for test in dimension.tests]
        if dimension.families and dimension.id not in listed:
            entries.append({"dimension": dimension.id, "generate": _TASKS_UNLESS_LISTED})
        source = Document(Path(f"the tests of {dimension.id}"), entries)
        with registry.blaming(registry.owners[dimension.id]):
            placed = [Entry(entry, source, [n]) for n, entry in enumerate(entries)]
            yield from loader.load(placed, dimension.id, shipped=True)


def _spelt_out(registry: Registry, check: Check | Callable[..., object]) -> dict[str, Any]:
    """Returns a check that was given as an object or a function, as a suite would have it."""
    names = [name for name, kind in registry.checks.items() if type(check) is kind]
    if names:
        return {"type": names[0], **to_builtins(check)}
    function = check.grade if isinstance(check, Check) else check
    critical = getattr(check, "critical", False)
    return {"type": "python", "value": name_function(function), "critical": critical}


def _tests(paths: Sequence[Path], registry: Registry, options: Options) -> list[Test]:
    loader = Loader(registry.checks, options.llm_judge)
    if options.cases is not None:
        return loader.load(entries_of(options.cases, partial(_spelt_out, registry)), GIVEN_SUITE)
    tests = [
        test
        for path in paths
        for test in loader.load(read_entries(path), path.stem, path.is_relative_to(CONFIG_DIR))
    ]
    if options.suite:
        return tests
    listed = {test.labels.dimension for test in tests if test.task is None}
    return [*tests, *_plugin_tests(registry, loader, listed)]


def _slots(request: Generated, entry: Entry, registry: Registry, mode: Mode) -> list[Slot]:
    with_families = [name for name, found in registry.dimensions.items() if found.families]
    if request.dimension not in with_families:
        remedy = suggest(request.dimension, with_families)
        raise entry.error(f"`{request.dimension}` has no task families. {remedy}", "dimension")
    number, offset = request.generate.get(mode, 0), with_families.index(request.dimension)
    return slots(registry.dimensions[request.dimension], number, offset, request.weight)


def _has_workspace(agent: AgentSettings) -> bool:
    """Tells whether the run has an agent that a workspace shapes. A run from its chat has none."""
    kind = agent.spec.partition(":")[0]
    if kind == "openclaw":
        from skills_eval.agents.openclaw.installation import inside_exec

        return not inside_exec()
    named = agent.workspace is not None and kind not in ("none", "replay")
    return named or kind in ("claude-code", "codex")


def _workspace_tasks(registry: Registry, settings: Settings, options: Options) -> Iterator[Task]:
    """Yields a task of each workspace family. They have no slot, so no probe mirrors them."""
    if options.suite or options.cases is not None or not _has_workspace(settings.agent):
        return
    for dimension in registry.dimensions.values():
        for family in dimension.workspace_families:
            slot = Slot(f"{dimension.id}.{family.name}.L1.1", dimension.id, family, level=1)
            if _selected(options, slot.id, _WORKSPACE_LABELS, [dimension.id]):
                yield fixed_task(slot, settings.lang)


def _weigh_by_cases(plan: Plan, settings: Settings) -> None:
    """Weighs a suite's own dimensions so that each of their cases counts like the average case."""
    cases = Counter[str](slot.dimension for slot in plan.slots)
    sizes = {name: float(cases[name]) for name in plan.weights}
    for task in plan.tasks:
        for name, share in task.dimensions.items():
            sizes[name] += task.weight * share
    weighted = [name for name in sizes if plan.weights[name] and name in settings.dimension_weights]
    their_cases = sum(sizes[name] for name in weighted)
    each = sum(plan.weights[name] for name in weighted) / their_cases if their_cases else 1.0
    for name in sizes.keys() - settings.dimension_weights.keys():
        plan.weights[name] = each * sizes[name]


def _weigh(plan: Plan, dimensions: dict[str, Dimension], settings: Settings) -> None:
    written = (name for task in plan.tasks for name in task.dimensions)
    for name in dict.fromkeys([*dimensions, *(slot.dimension for slot in plan.slots), *written]):
        dimension = dimensions.get(name) or Dimension(name)
        plan.weights[name] = settings.dimension_weights.get(name, dimension.weight)
        plan.blends[name] = dict(
            {"tasks": 1} if plan.alone else settings.blend.get(name, dimension.blend)
        )
    if plan.alone:
        _weigh_by_cases(plan, settings)
    if not any(plan.weights.values()):
        raise InputError("Every dimension of this run weighs 0. Raise one in dimension_weights.")


def make_plan(registry: Registry, settings: Settings, options: Options, workspace: Path) -> Plan:
    paths: list[Path] = []
    if options.cases is not None:
        plan = Plan(GIVEN_SUITE + _selection(options), paths)
    elif options.suite:
        paths = [find_suite(options.suite, settings.lang, Path(), workspace)]
        plan = Plan(_suite_name(paths[0], workspace) + _selection(options), paths)
        plan.suite_file = _suite_file(options.suite, paths[0], workspace)
    else:
        paths = [CONFIG_DIR / "task-suite.json"]
        paths += [find_suite(named, settings.lang, workspace) for named in settings.suites]
        plan = Plan(BUILTIN_SUITE + _selection(options), paths)
    tests = _tests(paths, registry, options)
    for test in (test for test in tests if _runs_in(test.labels, settings.mode)):
        if isinstance(test.labels, Generated):
            offered = _slots(test.labels, test.entry, registry, settings.mode)
            plan.slots += [
                s for s in offered if _selected(options, s.id, test.labels, [s.dimension])
            ]
        elif test.task and _selected(
            options, test.task.id, test.labels, list(test.task.dimensions)
        ):
            plan.tasks.append(test.task)
    plan.tasks += _workspace_tasks(registry, settings, options)
    plan.every_case = [test.task for test in tests if isinstance(test.task, CaseTask)]
    larger = (t for t in tests if t.labels.enabled and not _runs_in(t.labels, settings.mode))
    plan.other_cases = [test.task.id for test in larger if test.task]
    plan.slots = list({slot.id: slot for slot in plan.slots}.values())
    plan.alone = plan.suite != BUILTIN_SUITE
    if plan.alone and not (plan.tasks or plan.slots):
        remedy = "Check `enabled` and the mode tags; `tasks` lists the ids and dimensions."
        if "workspace" in options.tags and settings.agent.workspace is None:
            remedy = "A bare model gets the tasks tagged `workspace` once `agent.workspace` is set."
        raise InputError(f"{plan.suite}: no test is left to run in {settings.mode} mode. {remedy}")
    _weigh(plan, {} if plan.alone else registry.dimensions, settings)
    named = (name for test in tests if test.task for name in test.task.dimensions)
    plan.known_dimensions = list(dict.fromkeys([*plan.weights, *named]))
    return plan
