"""Opens a run's journal, and takes over an unfinished run if nothing has changed since."""

from collections.abc import Mapping, Sequence
from typing import Any

from skills_eval.common.digest import digest
from skills_eval.common.secrets import redact
from skills_eval.common.text import Text, render
from skills_eval.model.agent import Agent
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.setup import Setup
from skills_eval.run.snapshot import take_snapshot
from skills_eval.run.start import Start
from skills_eval.run.trial import Trial
from skills_eval.run.variant_workspace import system_prompt_of
from skills_eval.store.journal import FILE_KEY, Journal
from skills_eval.store.runs import Store
from skills_eval.workspace.snapshot import Snapshot


def run_identity(
    setup: Setup,
    agent: Agent | None,
    judge: Agent | None,
    trials: Sequence[Trial],
    snapshot: Snapshot | None = None,
) -> dict[str, Any]:
    """Returns what must be the same for the trials of two attempts to make one run."""
    settings, own = setup.settings, setup.settings.agent
    facts = agent.describe() if agent else {}
    fixed = [(t.key[:2], t.task.digest) for t in trials if t.task.kind != "probe"]
    system = system_prompt_of(setup.variant, setup.subject)
    snapshot = snapshot or take_snapshot(setup, agent)[0].snapshot
    # Our own settings have their entries below. Without an agent, no trial depends on its files.
    shaping = {n: part for n, part in snapshot.parts.items() if agent and part.kind != "setting"}
    return {
        "name": settings.name,
        "agent": settings.agent.spec,
        **{key: facts.get(key) for key in ("model", "base_url")},
        "parameters": settings.agent.parameters,
        "judge": judge and judge.describe().get("model"),
        **({"system": digest(system)} if system else {}),
        "mode": settings.mode,
        "lang": settings.lang,
        "suite": setup.plan.suite,
        "tasks": digest(fixed),
        **(
            {"request": digest(own.body, own.reply, own.headers)} if own.body or own.headers else {}
        ),
        **({"without_skills": own.without_skills} if own.without_skills else {}),
        **{
            f"settings for {name}" if part.kind == "configuration" else FILE_KEY + name: part.key
            for name, part in shaping.items()
        },
    }


def open_journal(
    coordinator: Coordinator,
    store: Store,
    start: Start,
    identity: Mapping[str, Any],
    resume: bool,
    listener: Listener,
    outdated: str = "",
) -> Journal:
    """Gives the coordinator a journal. One that began by the time `outdated` is not resumed.

    Raises InputError if the unfinished run had another identity.
    """
    masked = {key: redact(str(value)) for key, value in identity.items()}
    journal = coordinator.journal = Journal(store.root, start.run_id, start.timestamp, masked)
    if resume:
        earlier = journal.resume(outdated)
        key = "run.nothing_to_resume" if earlier is None else "run.resuming"
        message = Text(key, trials=coordinator.resume(earlier or []))
        listener.note(render(message, coordinator.worker.job.settings.lang))
    journal.open()
    return journal
