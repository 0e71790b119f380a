"""Chooses a run's telemetry sources and window, and reads them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from skills_eval.agents.openclaw.installation import owner_of
from skills_eval.inputs.document import suggest
from skills_eval.inputs.settings.workspace import holds_example
from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Source, Telemetry, Window
from skills_eval.review.summary import add_review
from skills_eval.run.setup import Setup
from skills_eval.traces.names import KINDS, METRICS
from skills_eval.traces.times import parse_time


def window_of(setup: Setup) -> Window:
    """Returns the days that the mode looks back on, up to now or to `--as-of`."""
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
    """Refuses a misspelt metric, which would look like one that has no data."""
    declared = (name for found in setup.registry.dimensions.values() for name in found.blend)
    known = list(dict.fromkeys(["tasks", "probes", *METRICS, *declared, *telemetry.metrics]))
    for document in [] if setup.registry.broken else setup.documents:
        for dimension, blend in document.data.get("blend", {}).items():
            for name in (name for name in blend if name not in known):
                problem = f"there is no signal `{name}`. {suggest(name, known)}"
                raise document.error(["blend", dimension, name], problem)


def log_sources(setup: Setup) -> list[Source]:
    """Returns the sources that hold conversations. Raises InputError if there is none."""
    sources = [source for source in _sources(setup) if source.kind in KINDS]
    if not sources:
        raise InputError(
            f"There are no logs to read. Add --telemetry KIND:PATH, for one of {', '.join(KINDS)}."
        )
    return sources


def _review_options(setup: Setup) -> list[str]:
    """Returns the options with which `review` reads what this run reads."""
    options = setup.options
    given = [("--telemetry", named) for named in options.telemetry]
    given += [("--workspace", str(options.workspace or "")), ("--as-of", options.as_of or "")]
    given += [("--mode", options.mode or "")]
    return [word for pair in given if pair[1] for word in pair]


def read_telemetry(setup: Setup) -> Telemetry:
    """Returns the counts, metrics and findings of the run's sources."""
    sources, window = _sources(setup), window_of(setup)
    telemetry = setup.registry.telemetry(sources, window, setup.settings)
    _check_metric_names(setup, telemetry)
    add_review(telemetry, sources, window, _review_options(setup))
    return telemetry
