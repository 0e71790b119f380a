"""Several variants in one run."""

import socket

import pytest

from skills_eval import evaluate_variants

SETTINGS = """
agent: {spec: "openai:m", base_url: "%s", api_key_env: FIRST_KEY, workspace: .}
variants:
  - {name: current}
  - {name: terse, system: {from: terse.md}}
  - {name: lean, without_skills: [sums]}
  - {name: elsewhere, base_url: "%s"}
"""


def answer(call):
    """A model that can add only with its skill, and not when it is told to be terse."""
    system = call.body["messages"][0]["content"]
    able = call.body["model"] != "weak" and "terse" not in system
    return call.sum if able and ("Adds." in system or "Skills" not in system) else "?"


@pytest.fixture
def server(project, chat_server, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "sk-first-0123456789")
    server = chat_server(answer)
    server.other = chat_server(answer)
    project.write("smartness-eval.yaml", SETTINGS % (server.url, server.other.url))
    project.write("terse.md", "Be terse.")
    for name, description in (("sums", "Adds."), ("tides", "Tides.")):
        project.write(
            f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n---"
        )
    return server


def rows(done):
    return {row["name"]: row for row in done.json["variants"]}


def test_each_variant_gets_a_verdict_against_the_first(project, server):
    done = project.run(*project.sums(12), "--variant", "*")
    verdicts = {name: (row["vs_first"] or {}).get("verdict") for name, row in rows(done).items()}
    assert (done.code, [*verdicts.values()]) == (
        0,
        [None, "regressed", "regressed", "no_detectable_change"],
    )
    assert [row["overall_score"] for row in rows(done).values()] == [100, 0, 0, 100]
    assert project.run("show", rows(done)["terse"]["run_id"]).json["agent"]["system"] == "Be terse."
    assert all("Authorization" not in call.headers for call in server.other.calls)
    for form in ("terminal", "markdown", "html"):
        assert "worse" in project.run(*project.sums(12), "--variant", "*", "--format", form).out


def test_repeated_agents_take_turns_task_by_task(project, server):
    agents = ["--agent", "openai:m", "--agent", "openai:weak", "--agent", "openai:m"]
    done = project.run(*project.sums(8), *agents, "--concurrency", 1, "--fail-on-regression")
    assert (done.code, [*rows(done)]) == (1, ["openai:m", "openai:weak", "openai:m #2"])
    asked = [(call.sum, call.body["model"]) for call in server.calls[:24]]
    assert asked == [(str(n + 7), model) for n in range(8) for model in ("m", "weak", "m")]


def test_one_broken_case_fails_a_variants_gate(project, server):
    server.answer = lambda call: "?" if (call.body["model"], call.sum) == ("b", "9") else call.sum
    agents = ["--agent", "openai:a", "--agent", "openai:b"]
    done = project.run(*project.sums(20), *agents, "--fail-on-regression")
    assert (done.code, rows(done)["openai:b"]["vs_first"]["broken"]) == (1, ["c2"])


def test_variants_leave_the_standard_and_the_trend_alone(project, server):
    project.run(*project.sums(8), "--variant", "terse", "--variant", "current")
    assert project.run(*project.sums(8), "--variant", "terse").json["overall_score"] == 0
    assert (project.run("accept").code, project.run("trend").json) == (2, [])
    assert project.run(*project.sums(8), "--compare-last").json["trend_vs_last"] is None
    assert project.run(*project.sums(8), "--fail-on-regression").code == 0


def test_an_unreachable_variant_loses_no_other(project, server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        project.write("smartness-eval.yaml", SETTINGS % (server.url, url))
        done = project.run(*project.sums(8), "--variant", "*")
    assert (done.code, rows(done)["elsewhere"]["overall_score"]) == (3, None)
    assert "Cannot reach" in rows(done)["elsewhere"]["problem"]
    assert rows(done)["terse"]["vs_first"]["verdict"] == "regressed"


def test_variants_share_one_budget_and_resume(project, server):
    command = [*project.sums(8), "--variant", "current", "--variant", "terse"]
    assert project.run(*command, "--dry-run").json["calls"] == 16
    assert (project.run(*command, "--budget", 10).code, len(server.calls)) == (3, 10)
    done = project.run(*command, "--resume")
    assert (done.code, len(server.calls), rows(done)["current"]["overall_score"]) == (0, 16, 100)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--variant", "trese"], "`terse`"),
        (["--variant", "terse", "--fail-on-regression"], "two or more"),
        (["--variant", "*", "--compare-last"], "first"),
        (
            ["--agent", "openai:a", "--agent", "anthropic:b", "--api-key-env", "FIRST_KEY"],
            "one key",
        ),
        (["check", "--agent", "openai:a", "--agent", "openai:b"], "one --agent"),
    ],
)
def test_bad_usage_costs_nothing(project, server, options, said):
    done = project.run(*options, *project.sums(2))
    assert (done.code, said in done.err, server.calls) == (2, True, [])


def test_the_api_compares_variants(project, server):
    experiment = evaluate_variants(project.sums(8)[1], variants=["current", "lean"], save=False)
    assert [row.overall_score for row in experiment.variants] == [100, 0]
    assert not project.results.exists()


def test_each_variant_stores_a_snapshot_of_its_agent(project, server):
    done = project.run(*project.sums(2), "--variant", "current", "--variant", "terse")
    current, terse = (row["run_id"] for row in rows(done).values())
    change = project.run("compare", current, terse, "--format", "json").json
    assert [each["path"] for each in change["agent_changes"]] == ["terse.md"]
