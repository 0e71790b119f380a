import pytest

from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.options import Options

SAVED = "agent: {spec: 'openai:a', base_url: 'http://one.invalid/v1', api_key_env: ONE_KEY}\n"


def load(project, text, **options):
    project.write("smartness-eval.yaml", text)
    return load_settings(settings_documents(project.path), Options(**options))


def test_options_beat_the_workspace_which_beats_the_shipped_file(project):
    text = "timeout: 9\nconcurrency: 3\ndimension_weights: {reasoning: 50}\nmode: Quick\nname: 2027"
    settings = load(project, text, concurrency=2)
    assert (settings.timeout, settings.concurrency) == (9, 2)
    assert (settings.mode, settings.name) == ("quick", "2027")
    assert settings.dimension_weights["reasoning"] == 50
    assert settings.dimension_weights["analysis"] == 9


def test_a_dimensions_blend_is_replaced_whole(project):
    blend = load(project, "blend:\n  reasoning: {tasks: 40, benchmark_pass_rate: 60}").blend
    assert blend["reasoning"] == {"tasks": 40, "benchmark_pass_rate": 60}
    assert blend["analysis"]["tasks"] == 68


def test_a_saved_key_stays_with_its_host(project):
    assert load(project, SAVED, agent="openai:b").agent.api_key_env == "ONE_KEY"
    assert load(project, SAVED, base_url="http://two.invalid/v1").agent.api_key_env is None
    other = load(project, SAVED, agent="anthropic:c").agent
    assert (other.base_url, other.api_key_env) == (None, None)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "name: x\nagent:\n  spce: none",
            "line 3, at agent.spce: unknown key `spce`. Did you mean",
        ),
        ("timeout: soon", "line 1, at timeout: expected a number"),
        ("\ndimension_weights:\n  resoning: 3", "line 3, at dimension_weights.resoning"),
        ("dimension_weights:\n  analysis: 1\n  planning: -1", "line 3, at dimension_weights.plan"),
        ("blend:\n  planning:\n    task: 1", "line 3, at blend.planning.task: there is no signal"),
        ("mode: fast", "Use one of: deep, quick, standard"),
        ("- a\n- b", "expected a mapping"),
    ],
)
def test_a_mistake_stops_before_any_call(project, chat_server, text, said):
    server = chat_server()
    project.write("smartness-eval.yaml", text)
    done = project.run(*server.options)
    assert (done.code, server.calls, done.out) == (2, [], "")
    assert "smartness-eval.yaml" in done.err
    assert said in done.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--concurrency", "0"],
        ["--timeout", "nan"],
        ["--fail-under", "101"],
        ["--workspace", "nowhere"],
        ["--agent", "gpt-4o"],
        ["--agent", "openai:m", "--base-url", "localhost:80"],
        ["--as-of", "soonish"],
        ["--telemetry", "openclaw:nowhere"],
        ["--baseline", "nothing"],
        ["--llm-judge"],
    ],
    ids=" ".join,
)
def test_a_bad_option_is_exit_2_and_stores_nothing(project, arguments):
    done = project.run(*arguments)
    assert (done.code, done.out) == (2, "")
    assert not project.results.exists()
