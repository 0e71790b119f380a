"""Lists what an agent must not find in its throwaway folder: suites, fixtures and graders."""

from collections.abc import Iterator
from pathlib import Path

from skills_eval.inputs.settings.model import Settings
from skills_eval.model.task import CaseTask
from skills_eval.run.plan import Plan

_STARTER_SUITE = "golden.yaml"


def _is_only_for_tests(folder: Path, workspace: Path) -> bool:
    return not workspace.is_relative_to(folder) and not (folder / "SKILL.md").exists()


def _of_case(task: CaseTask, workspace: Path) -> Iterator[Path]:
    fixtures = (Path(source).resolve() for source in task.fixtures.values())
    yield from (path for path in fixtures if "evals" in path.parts or "skills" not in path.parts)
    for grader in (Path(path).resolve() for path in task.graders):
        # A script's expected values usually lie beside it, or beside the suite.
        folders = (grader.parent, Path(task.suite_folder).resolve())
        yield from (grader, *(each for each in folders if _is_only_for_tests(each, workspace)))
    for part in task.conversations:
        named = (str(check.get("value")) for check in part.checks if check.get("type") == "python")
        yield from (
            workspace / f"{name.partition(':')[0].removesuffix('.py')}.py" for name in named
        )


def hidden_paths(plan: Plan, settings: Settings, workspace: Path) -> list[str]:
    suites = [*plan.files, *(workspace / name for name in (*settings.suites, _STARTER_SUITE))]
    of_cases = (path for task in plan.every_case for path in _of_case(task, workspace))
    return sorted({str(path.absolute()) for path in (*suites, *of_cases)})
