"""Keeps `--max-cost`, and refuses it for a model whose cost cannot be known."""

from skills_eval.inputs.settings.agent import AgentSettings, Prices
from skills_eval.model.agent import Agent, Allowance, Reply
from skills_eval.model.errors import InputError


def known_prices(own: AgentSettings, agent: Agent) -> Prices | None:
    """Returns the prices in our settings, or else those in the agent's own."""
    theirs = agent.describe().get("prices")
    return own.prices or (Prices(**theirs) if theirs else None)


def _no_price(role: str) -> InputError:
    return InputError(
        f"--max-cost cannot be kept, as the {role}'s calls have no known price. For a model "
        f"that reports its tokens, set `{role}.prices` in dollars for a million of them, as in "
        "{input: 3, output: 15}. Otherwise cap the calls with --budget."
    )


def require_price(own: AgentSettings, agent: Agent, role: str) -> None:
    """Raises InputError unless the cost of the agent's calls can be told."""
    if agent.live and not (agent.reports_cost or known_prices(own, agent)):
        raise _no_price(role)


def pay(allowance: Allowance, reply: Reply, role: str) -> None:
    """Charges a reply's cost. Raises InputError if there is a limit and no cost to hold to it."""
    if reply.usage and reply.usage.cost_usd is not None:
        allowance.charge(reply.usage.cost_usd)
    elif allowance.max_cost is not None and not reply.cut_short:
        raise _no_price(role)
