"""Takes one turn of a trial in its slot, and decides whose fault a failure is."""

import time

from skills_eval.agents.openclaw.blueprint import Blueprint
from skills_eval.agents.openclaw.slot import Slot, leaves_state
from skills_eval.agents.programs.agent import unseen_prompt
from skills_eval.agents.programs.failures import note_denials, raise_failure
from skills_eval.common.text import Text
from skills_eval.environments.sandbox.denials import passed_limit
from skills_eval.environments.sandbox.process import Limit
from skills_eval.model.agent import Reply, Request
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.transcript import Message

_NAME = "OpenClaw"


def take_turn(blueprint: Blueprint, slot: Slot, request: Request) -> Reply:
    """Returns the agent's tool calls and reply. A gateway's start is not part of the latency."""
    assert request.folder
    earlier_session = slot.session
    gateway = slot.gateway(request.allowance)
    if earlier_session and request.session != slot.request_session:
        slot.session = gateway.new_session()
    slot.request_session = request.session
    system = "\n\n".join(m.content for m in request.messages if m.role == "system")
    prompt = unseen_prompt(request.messages, resumed=slot.session == earlier_session)
    if not prompt.strip():
        raise TrialSkipped(Text("agents.programs.empty_prompt", program=_NAME))
    started = time.monotonic()

    def limit_now() -> Limit:
        if request.allowance.stopped.is_set():
            return "stopped"
        return "time" if time.monotonic() - started > request.timeout else slot.passed_limit()

    with blueprint.proxy.turn(request, gateway.placeholder) as meter:
        output, outcome = gateway.send(slot.session, system, prompt, limit_now)
        seconds = time.monotonic() - started
    request.allowance.wait(0)
    # After a provider's failure, OpenClaw would hold back the next trial's calls for a while.
    slot.must_restart |= bool(meter.failures or meter.refusal) or not output.calls_visible
    slot.must_restart |= leaves_state(output.messages)
    meter.raise_if_refused()
    note_denials(output, request.folder)
    if outcome and meter.last_failure and meter.last_failure.is_policy:
        return Reply([*output.messages, Message("assistant")], meter.usage, "filtered")
    if outcome:
        limit = passed_limit(outcome, blueprint.sandbox.settings, request.timeout)
        raise_failure(_NAME, outcome, limit, output, meter, ran_before=True)
    return Reply(
        output.messages, meter.usage, output.cut_short, seconds * 1000, output.calls_visible
    )
