"""`--dry-run`: what a run would take, without a call."""

from collections.abc import Sequence
from functools import reduce

from skills_eval.cli.output import Output, tell
from skills_eval.common.text import Text, render
from skills_eval.model.errors import ExitCode
from skills_eval.model.run import encode_json
from skills_eval.run.forecast import Forecast, forecast
from skills_eval.run.measure import list_trials
from skills_eval.run.setup import Setup, make_agent


def _forecast_of_one(setup: Setup) -> Forecast:
    agent = make_agent(setup)
    try:
        return forecast(setup, agent, list_trials(setup, agent, setup.options.seed or 0))
    finally:
        if agent:
            agent.close()


def forecast_of(setup: Setup) -> Forecast:
    """Returns what the run would take, over all of its variants."""
    parts = [_forecast_of_one(setup.with_agent(own)) for own in setup.variants.values()]
    return reduce(Forecast.__add__, parts) if parts else _forecast_of_one(setup)


def _sentences(expected: Forecast, setup: Setup) -> list[Text]:
    said = [Text("cli.expected_calls", trials=expected.trials, calls=expected.calls)]
    if expected.based_on:
        tokens = {"sent": expected.input_tokens, "got": expected.output_tokens}
        said.append(Text("cli.expected_tokens", run_id=expected.based_on, **tokens))
        unpriced = expected.cost_usd is None
        said.append(
            Text("cli.no_price" if unpriced else "cli.expected_cost", cost=expected.cost_usd)
        )
    elif expected.calls:
        said.append(Text("cli.no_earlier_tokens"))
    if setup.options.llm_judge:
        said.append(Text("cli.expected_judge"))
    return said


def show_forecast(
    expected: Forecast, setup: Setup, output: Output, further: Sequence[str] = ()
) -> ExitCode:
    """Writes the forecast. `further` says what may come on top of it."""
    if output.format == "json":
        text = encode_json(expected).decode()
        for line in further:
            tell(line)
    else:
        lines = (render(line, setup.settings.lang) for line in _sentences(expected, setup))
        text = "\n".join([*lines, *further])
    return ExitCode.DONE if output.write(text) else ExitCode.INCOMPLETE
