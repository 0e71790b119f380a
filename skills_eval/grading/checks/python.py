"""The check that calls a user's own function, and the rule on which modules it may come from."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from types import ModuleType

from skills_eval.common.text import Text
from skills_eval.grading.quoting import shown
from skills_eval.model.check import Check
from skills_eval.model.errors import summary_of
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

SETTING = "check_modules"  # the key of the settings whose value `allow_modules` is given
GIVEN = "<given>"  # no module can have this name


@dataclass
class _AllowedModules:
    workspace: Path | None = None
    named: Sequence[str] = ()
    loaded: dict[str, ModuleType] = field(default_factory=dict)

    def load(self, name: str) -> ModuleType:
        """Returns the module, imported once. Raises ValueError unless it is allowed and sound."""
        if name in self.loaded:
            return self.loaded[name]
        file = self.workspace / f"{name}.py" if self.workspace and name.isidentifier() else None
        if not (file and file.is_file()):
            file = None
            if name not in self.named:
                raise ValueError(
                    f"a suite may not run the module `{name}`; put {name.rpartition('.')[2]}.py at "
                    f"the top level of the workspace, or list the module under `{SETTING}` in the "
                    "settings"
                )
        if str(self.workspace) not in sys.path:  # so that a module can import its neighbours
            sys.path.append(str(self.workspace))
        try:
            self.loaded[name] = _import_file(file) if file else import_module(name)
        except (Exception, SystemExit) as error:
            raise ValueError(f"`{name}` cannot be imported ({summary_of(error)})") from None
        return self.loaded[name]


_allowed = _AllowedModules()


def allow_modules(workspace: Path, named: Sequence[str]) -> None:
    """Lets `python` checks use the files at the workspace's top level, and the named modules.

    A suite may come from a stranger, so it cannot choose other code to run outside the sandbox.
    Call this in each process before it loads suites.
    """
    global _allowed
    _allowed = _AllowedModules(workspace.resolve(), tuple(named))


def name_function(function: Callable[..., object]) -> str:
    """Returns a name by which a `python` check in this process finds a function given in code."""
    name = getattr(function, "__name__", type(function).__name__)
    module = _allowed.loaded.setdefault(GIVEN, ModuleType(GIVEN))
    names = (f"{name}{f'-{n}' * (n > 1)}" for n in count(1))
    name = next(each for each in names if getattr(module, each, function) == function)
    setattr(module, name, function)
    return f"{GIVEN}:{name}"


def _import_file(path: Path) -> ModuleType:
    """Imports by path, so that the name can neither reach nor replace an installed module."""
    spec = spec_from_file_location(f"_skills_eval_checks_{path.stem}", path)
    assert spec and spec.loader  # every .py file has both
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class PythonFunction(Check):
    """Passes when the user's function, given the transcript, returns True or a passing Verdict."""

    value: str

    def __post_init__(self) -> None:
        self._function()

    def _function(self) -> Callable[[Transcript], object]:
        module, _, name = (part.strip() for part in self.value.partition(":"))
        if not module or not name:
            raise ValueError('`value` must name a module and a function, as in "my_checks:polite"')
        function: object = getattr(_allowed.load(module.removesuffix(".py")), name, None)
        if not callable(function):
            raise ValueError(f"`{module}` has no function `{name}`")
        return function

    def grade(self, transcript: Transcript) -> Verdict:
        result = self._function()(transcript)
        if isinstance(result, Verdict):
            return result
        if not isinstance(result, bool):
            raise TypeError(f"{self.value} returned {type(result).__name__}, not a bool or Verdict")
        if result:
            return PASSED
        return failed(Text("grading.function_failed", name=self.value, got=shown(transcript.reply)))
