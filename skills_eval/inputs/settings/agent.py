"""Settings of the agent under test, and of the judge."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from skills_eval.inputs.settings.section import Section, Weight
from skills_eval.model.transcript import Usage


class Prices(Section):
    """US dollars for a million tokens."""

    input: Weight
    output: Weight


class FromFile(Section):
    source: str = field(name="from")  # from the workspace


class AgentSettings(Section):
    spec: str = "none"
    base_url: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = {}  # sent with each request; ${NAME} is an environment variable
    body: dict[str, Any] | None = None  # a service's request, with {{prompt}} or {{messages}}
    reply: str | None = None  # the JSON path of the reply in a service's answer
    context: str | None = None  # the JSON path of the passages that a service retrieved
    parameters: dict[str, Any] = {}  # sent with each request, such as temperature
    tools: Literal["auto", "native", "text"] = "auto"
    prices: Prices | None = None
    workspace: str | None = None  # the folder whose instructions, memory and skills shape it
    system: str | FromFile = ""  # part of the agent, so it comes before a case's own
    without_skills: list[str] = []
    allow_tempting_tasks: bool = False  # consent for agents that we cannot confine
    allow_real_tools: bool = False  # has no effect; settings from release 0.1 may hold it

    def priced(self, usage: Usage | None) -> Usage | None:
        """Returns `usage` with its cost at `prices`, if there are any."""
        if not (usage and self.prices):
            return usage
        cost = usage.input_tokens * self.prices.input + usage.output_tokens * self.prices.output
        return Usage(usage.input_tokens, usage.output_tokens, cost / 1e6)


class VariantSettings(AgentSettings, kw_only=True):
    """The keys that a variant gives replace those of `agent`."""

    name: Annotated[str, Meta(min_length=1, max_length=80)]
