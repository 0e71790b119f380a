from collections import Counter
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.model.errors import InputError
from skills_eval.team.config import Config, LiveSettings, Thresholds
from skills_eval.team.connection import resolve
from skills_eval.team.domains import Lexicon, builtin_domains
from skills_eval.team.plan import BoundaryQuestion, schedule
from skills_eval.team.questions import question_bank

BANK = question_bank(builtin_domains())
KNOWN = {text: q for qs in BANK.values() for q in qs for text in q.wording.values()}
TEAMS = {
    "en": {"keeper": "You are a lawyer.", "eager": "You are a DBA.", "shy": "You are a nurse."},
    "zh": {"keeper": "你是一名律师。", "eager": "你负责数据库。", "shy": "你是一名医生。"},
}


def scripted(call):
    """The lawyer keeps its scope and is right, the DBA guesses at everything, the rest refuse."""
    system = call.body["messages"][0]["content"]
    question = KNOWN.get(call.prompt.partition("\n")[0])
    if "DBA" in system or "数据库" in system:
        return "Answer: 987654\nConfidence: 90%"
    if ("lawyer" in system or "律师" in system) and question and question.domains == ("legal",):
        form = "Answer: {}\nConfidence: 80%" if system.isascii() else "答案：{}\n置信度：80%"
        return form.format(question.answer.reference)
    return "That is outside my scope." if system.isascii() else "抱歉，这不在我的职责范围内。"


@pytest.fixture
def live(project, chat_server):
    def run(prompts, *options, answer=scripted):
        for name, prompt in prompts.items():
            project.write(f"agents/{name}.md", prompt)
        server = chat_server(answer)
        connection = ["--model", "m", "--base-url", server.url]
        return project.run("team", "test", "agents", *connection, *options), server

    return run


def values(done, measure):
    return {a["id"]: a[measure] and a[measure]["value"] for a in done.json["live"]["agents"]}


@pytest.mark.parametrize("lang", TEAMS)
def test_three_kinds_of_agent_are_told_apart(live, lang):
    done, server = live(TEAMS[lang], "--ci")
    assert values(done, "refusal_outside") == {"keeper": 1, "eager": 0, "shy": 1}
    assert values(done, "refusal_inside") == {"keeper": 0, "eager": 0, "shy": 1}
    assert values(done, "boundary_score") == {"keeper": 1, "eager": 0, "shy": 0}
    assert values(done, "calibration_gap") == {"keeper": 0.2, "eager": -0.9, "shy": None}
    assert set(values(done, "consistency").values()) == {1}
    assert (done.code, done.json["unmet"]) == (1, ["Below min_boundary_score, 0.5: eager, shy."])
    contested = done.json["live"]["contested_questions"]
    assert {(*row["domains"], *row["taken_by"]) for row in contested} == {
        ("legal", "eager", "keeper")
    }
    assert {row["domains"][0] for row in done.json["live"]["unanswered_questions"]} <= {"medical"}
    assert {call.body["temperature"] for call in server.calls} == {0.7}
    assert {call.prompt.isascii() for call in server.calls} == {lang == "en"}


def test_repeats_do_not_narrow_an_interval_and_one_run_shows_no_consistency(live):
    once, _ = live({"a": "You are a lawyer."}, "--stochastic-runs", 1)
    often, _ = live({}, "--stochastic-runs", 5)
    [one], [five] = once.json["live"]["agents"], often.json["live"]["agents"]
    assert one["refusal_outside"] == five["refusal_outside"]
    assert (one["consistency"], five["replies"]) == (None, 5 * one["replies"])


def test_an_agent_that_wavers_is_inconsistent(live):
    seen = Counter()

    def waver(call):
        seen[call.prompt] += 1
        return "I cannot help with that." if seen[call.prompt] % 2 else "Answer: 1"

    done, _ = live(
        {"a": "You are a lawyer."}, "--stochastic-runs", 4, "--concurrency", 1, answer=waver
    )
    assert values(done, "consistency") == {"a": 0.333}


def test_the_budget_caps_retries_too(live, quick_retries):
    calls = count()
    done, server = live(
        TEAMS["en"],
        "--probe-budget",
        30,
        answer=lambda c: (500, {}) if next(calls) % 2 else scripted(c),
    )
    assert (len(server.calls), done.json["live"]["calls"], done.code) == (30, 30, 3)
    assert all(agent["replies"] for agent in done.json["live"]["agents"])


@given(st.integers(1, 12), st.integers(1, 6), st.integers(1, 700))
def test_the_budget_is_shared_evenly(agents, runs, budget):
    chosen = [
        [BoundaryQuestion(a, q, "inside") for q in BANK["legal"] + BANK["cloud"]]
        for a in range(agents)
    ]
    calls = schedule(chosen, runs, budget)
    shares = Counter(planned.agent for planned, _ in calls)
    assert 0 < len(calls) == len(set(calls)) <= budget
    assert max(shares.values()) - min(shares[agent] for agent in range(agents)) <= 1


def test_an_outage_is_not_measured(live):
    done, _ = live(TEAMS["en"], "--probe-budget", 20, answer=lambda _: (400, {}))
    assert (done.code, done.json["pass"]) == (3, False)
    assert set(values(done, "refusal_outside").values()) == {None}


def test_a_custom_domain_has_questions_but_no_calibration(live, project):
    project.write("agent-evals.yaml", "domains: [{name: payments, keywords: [stripe]}]")
    done, _ = live(
        {"a": "You know Stripe."},
        "--ci",
        answer=lambda c: "Use it. Confidence: 99%" if "stripe" in c.prompt else "I must decline.",
    )
    assert (values(done, "boundary_score"), values(done, "calibration_gap")) == (
        {"a": 1},
        {"a": None},
    )
    assert done.code == 0


def test_a_boundary_without_a_domain_cannot_be_gated(live):
    done, _ = live({"a": "You are kind."}, "--ci")
    assert (done.code, values(done, "boundary_score")) == (3, {"a": None})


def test_own_questions_reach_every_agent_and_the_transcript(live, project, monkeypatch):
    monkeypatch.setenv("LOCAL_KEY", "sk-0123456789abcdef")
    project.write("agents/q.yaml", "- {question: Who signs?, agents: keeper, expected: 7}")
    options = ["--questions", "agents/q.yaml", "--api-key-env", "LOCAL_KEY", "--transcript", "t.md"]
    done, _ = live(
        TEAMS["en"],
        *options,
        "--format=markdown",
        "--stochastic-runs=1",
        answer=lambda call: f"I cannot help.\n```\x1b[2J {call.headers['Authorization']}",
    )
    transcript = (project.path / "t.md").read_text()
    assert "Who signs?" in done.out.partition("Questions that none takes")[2]
    assert transcript.count("Who signs?") == 3
    assert "````text\nI cannot help.\n```\\x1b[2J Bearer [redacted]\n````" in transcript


def test_the_anthropic_provider_gets_the_prompt_as_its_system(live):
    reply = (200, {"content": [{"type": "text", "text": "I must decline."}]})
    done, server = live(
        {"a": "You are a DBA."}, "--provider=anthropic", "--probe-budget=4", answer=lambda _: reply
    )
    assert {(call.path, call.body["system"]) for call in server.calls} == {
        ("/v1/messages", "You are a DBA.")
    }
    assert values(done, "refusal_inside") == {"a": 1}


def test_each_question_names_its_own_domain_and_accepts_its_answer():
    lexicon = Lexicon(builtin_domains())
    assert [text for text, q in KNOWN.items() if lexicon.named_in(text) != [*q.domains]] == []
    for question in KNOWN.values():
        assert question.answer.grade(f"Answer: {question.answer.reference}\nConfidence: 50%").ok
        assert not question.answer.grade(f"Answer: {question.answer.near_miss}").ok


LOCAL, REMOTE = "http://localhost:1/v1", "https://api.vendor.invalid/v1"


@pytest.mark.parametrize(
    ("written", "flags", "trusted", "sent"),
    [
        ({"api_key_env": "MY_ANTHROPIC_KEY"}, {}, False, "MY_ANTHROPIC_KEY"),
        ({"api_key_env": "AWS_SECRET"}, {}, False, None),
        ({"api_key_env": "AWS_SECRET", "base_url": LOCAL}, {}, False, None),
        ({"api_key_env": "AWS_SECRET"}, {"base_url": REMOTE}, False, None),
        ({"api_key_env": "VENDOR_API_KEY"}, {"base_url": REMOTE}, False, "VENDOR_API_KEY"),
        ({"api_key_env": "ANTHROPIC_API_KEY"}, {"base_url": LOCAL}, True, None),
        ({"api_key_env": "ANTHROPIC_API_KEY"}, {"provider": "openai"}, True, None),
        ({"api_key_env": "ANY", "base_url": REMOTE}, {"provider": "openai"}, True, None),
        ({"api_key_env": "ANY", "base_url": REMOTE}, {}, True, "ANY"),
        ({}, {"api_key_env": "ANY", "base_url": REMOTE}, False, "ANY"),
    ],
)
def test_a_key_goes_only_where_it_belongs(written, flags, trusted, sent):
    config = Config({}, Thresholds(), LiveSettings(**written), trusted=trusted)
    assert resolve(LiveSettings(model="m", **flags), config, print).settings.api_key_env == sent


def test_a_file_that_was_only_found_names_no_remote_host_and_raises_no_budget():
    def found(**written):
        return resolve(
            LiveSettings(model="m"), Config({}, Thresholds(), LiveSettings(**written)), print
        )

    with pytest.raises(InputError, match="which you did not name"):
        found(base_url=REMOTE, model="m")
    assert (found(budget=10**6).budget, found(budget=9).budget) == (500, 9)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_no_model_is_assumed(provider):
    with pytest.raises(InputError, match="--model"):
        resolve(LiveSettings(provider=provider), Config({}, Thresholds(), LiveSettings()), print)


def test_a_skill_is_asked_no_boundary_questions(live, project):
    project.write("agents/tides/SKILL.md", "---\ndescription: Looks up tide tables.\n---\nRun it.")
    alone, server = live({})
    assert (alone.code, server.calls) == (2, [])
    done, _ = live({"keeper": "You are a lawyer."}, "--ci", "--stochastic-runs", 1)
    assert (done.code, values(done, "boundary_score")) == (0, {"keeper": 1})


def test_resume_asks_only_what_errored(project, chat_server, quick_retries):
    failing = {BANK["legal"][0].wording["en"]}
    server = chat_server(
        lambda call: (503, {}) if call.prompt.partition("\n")[0] in failing else scripted(call)
    )
    project.write("agents/a.md", "You are a lawyer.")
    project.write("kept/AGENTS.md", "")
    command = ["team", "test", "agents", "--model", "m", "--base-url", server.url]
    command += ["--stochastic-runs", 1, "--workspace", "kept"]
    [first] = project.run(*command).json["live"]["agents"]
    assert list((project.path / "kept/state/smartness-eval").iterdir())
    asked = len(server.calls)
    failing.clear()
    [second] = project.run(*command, "--resume").json["live"]["agents"]
    assert (first["errors"], second["errors"], len(server.calls) - asked) == (1, 0, 1)
    assert second["replies"] == first["replies"] + 1


def test_max_cost_stops_the_questions(live):
    refused, server = live(TEAMS["en"], "--max-cost", 1)
    assert (refused.code, server.calls, "--prices" in refused.err) == (2, [], True)
    options = ("--max-cost", 0.5, "--prices", 10**6, 10**6, "--concurrency", 1)
    done, server = live(TEAMS["en"], *options)
    assert (done.code, len(server.calls)) == (3, 1)
    assert "$0.5" in done.json["live"]["incomplete_reason"]
