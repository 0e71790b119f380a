"""Chooses a run's telemetry sources and window, and reads them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from skills_eval.agents.openclaw.installation import owner_of
from skills_eval.inputs.document import suggest
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Source, Telemetry, Window
from skills_eval.run.setup import Setup
from skills_eval.traces.names import METRICS
from skills_eval.traces.times import parse_time


def _window(setup: Setup) -> Window:
    as_of = setup.options.as_of
    try:
        end = parse_time(as_of) if as_of else datetime.now(UTC)
        return Window(end - timedelta(days=setup.mode.window_days), end)
    except (ValueError, OverflowError):
        raise InputError(f"--as-of {as_of} is not a time. Write 2027-01-31T12:00:00Z.") from None


def _named_source(named: str, base: Path, kinds: list[str]) -> Source:
    kind, _, folder = named.partition(":")
    if kind not in kinds or not folder:
        raise InputError(f"telemetry `{named}`: write KIND:DIR. {suggest(kind, kinds)}")
    path = (base / Path(folder).expanduser()).resolve()
    if not path.exists():
        raise InputError(f"telemetry `{named}`: {path} does not exist. Correct the path.")
    return Source(kind, path)


def _sources(setup: Setup) -> list[Source]:
    if setup.example:
        return [Source("workspace", setup.subject)]
    kinds = setup.registry.telemetry_kinds
    sources = [] if holds_example(setup.workspace) else [Source("workspace", setup.workspace)]
    sources += [_named_source(named, setup.workspace, kinds) for named in setup.settings.telemetry]
    sources += [_named_source(named, Path.cwd(), kinds) for named in setup.options.telemetry]
    owner = owner_of(setup.workspace)
    if owner and all(source.path != owner[0].resolve() for source in sources[1:]):
        sources.append(Source("openclaw", *owner))
    return sources


def _check_metric_names(setup: Setup, telemetry: Telemetry) -> None:
    """A misspelt metric would look like one that has no data."""
    declared = (name for found in setup.registry.dimensions.values() for name in found.blend)
    known = list(dict.fromkeys(["tasks", "probes", *METRICS, *declared, *telemetry.metrics]))
    for document in [] if setup.registry.broken else setup.documents:
        for dimension, blend in document.data.get("blend", {}).items():
            for name in (name for name in blend if name not in known):
                problem = f"there is no signal `{name}`. {suggest(name, known)}"
                raise document.error(["blend", dimension, name], problem)


def read_telemetry(setup: Setup) -> Telemetry:
    telemetry = setup.registry.telemetry(_sources(setup), _window(setup), setup.settings)
    _check_metric_names(setup, telemetry)
    return telemetry
