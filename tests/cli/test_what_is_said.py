"""What the commands tell a new user on standard error, beside their result."""

import re

import pytest

GATE = "--fail-on-regression"


@pytest.fixture
def run(project, chat_server):
    """Runs cases on a model that repeats its system prompt, and so needs the workspace."""
    server = chat_server(lambda call: call.body["messages"][0]["content"])

    def run(*options, words=("Biscuit",), workspace="."):
        agent = {"spec": "openai:m", "base_url": server.url, "workspace": workspace}
        project.write("smartness-eval.yaml", {"agent": agent})
        checks = {word: [{"type": "contains", "value": word}] for word in words}
        project.write("s.json", [{"id": w, "input": "Who?", "checks": checks[w]} for w in words])
        return project.run(*options, "--suite", "s.json")

    project.write("MEMORY.md", "The dog is Biscuit.")
    return run


def test_accept_names_the_cases_that_stand_as_failing(project, run):
    run()
    assert "failing" not in project.run("accept").err
    run(words=["Biscuit", "Heron"])
    assert "until they are mended: Heron.\n" in project.run("accept").err


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_the_estimate_says_what_a_gate_adds(run, options):
    assert "retries" not in run(*options).err
    said = run(GATE, "--explain", *options).err
    assert said.count("retries each case that stops passing") == 1
    assert "up to 40 trials for each culprit" in said


def test_a_recording_is_promised_no_retrials(project):
    project.write("s.json", [{"id": "a", "input": "x", "expected": "y"}])
    project.write("r.jsonl", '{"id": "a", "output": "y"}')
    done = project.run("--suite", "s.json", "--agent", "replay:r.jsonl", GATE)
    assert (done.json["overall_score"], "retries" in done.err) == (100, False)


@pytest.mark.parametrize(
    ("lang", "said"), [("en", "Culprit: Restoring MEMORY.md"), ("zh", "恢复 MEMORY.md")]
)
def test_the_closing_summary_ends_in_the_culprit(project, run, lang, said):
    run(GATE, "--lang", lang)
    project.write("MEMORY.md", "")
    assert said in run(GATE, "--explain", "--lang", lang).err.splitlines()[-1]


def test_check_warns_that_a_bare_model_misses_the_files(project, run):
    done = run("check", workspace=None)
    assert re.search(r"\[WARN\] workspace: .* will not see", done.out)
    assert "will not see" not in run("check").out
    (project.path / "MEMORY.md").unlink()
    assert "will not see" not in run("check", workspace=None).out


def test_one_trial_is_announced_with_no_plural(project, run):
    counts = "Trials: 1. Calls to the agent: about 1."
    assert counts in run("--dry-run", "--format", "terminal").out
    assert counts in run().err
    assert "Tasks: 1." in project.run("accept").err
    assert "suite: 1 task in" in run("check").out


def test_one_of_anything_has_no_plural(project, run):
    text = ["--format", "markdown"]
    done = [run(*text, "--dry-run"), run("check"), run(*text), run(*text, "--compare-last")]
    done += [project.run("accept"), run(*text, GATE), project.run("trend", "--format", "html")]
    project.write("MEMORY.md", "")
    done += [run(*text, GATE), run(*text, GATE, "--explain"), run(*text, "--budget", 1, GATE)]
    done += [run(*text, "--resume"), project.run("show", "--format", "html")]
    said = "\n".join(each.out + each.err for each in done)
    nouns = "trials|calls|tasks|cases|runs|checks|changes|dimensions"
    assert "Culprit" in said
    assert re.findall(rf".{{0,40}}(?<![\d.,])1 (?:\w+ )?(?:{nouns})\b", said) == []


def test_a_first_gated_run_says_that_it_set_the_standard(run):
    assert "is now the standard" in run(GATE).err
    assert "is now the standard" not in run(GATE).err


def test_a_failure_without_tools_names_the_key_that_lends_them(project, run):
    def flags(word):
        return run(words=[word]).flags

    assert "skills_without_tools" not in flags("Heron")
    project.write("skills/birds/SKILL.md", "---\nname: birds\ndescription: Birds.\n---\nHeron\n")
    assert "skills_without_tools" in flags("Heron")
    assert "skills_without_tools" not in flags("Biscuit")
