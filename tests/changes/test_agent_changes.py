"""The snapshot of each run, and the changes that comparisons list."""

import os
import sys

import pytest

GATE = "--fail-on-regression"


def changes(done):
    change = done.json.get("trend_vs_last", done.json)
    return {each["path"]: each["change"] for each in change["agent_changes"]}


def test_every_comparison_lists_the_changes(project, run):
    first = run().json["run_id"]
    project.write("AGENTS.md", "# Rules\n\nOur currency is euro.\nSay <b>please</b>.\n")
    project.write("USER.md", "The owner is Ana.")
    (project.path / "skills/tides/run.py").unlink()
    project.write("notes.txt", "This does not shape the agent.")
    expected = {"AGENTS.md": "modified", "USER.md": "added", "skills/tides/run.py": "deleted"}
    last = run("--compare-last")
    assert changes(last) == expected
    assert changes(run("--baseline", first)) == expected
    assert changes(run("--baseline", first, GATE)) == expected
    assert changes(run(GATE)) == expected
    assert changes(run(GATE)) == {}
    assert changes(project.run("compare", first, last.json["run_id"])) == expected
    page = project.run("show", last.json["run_id"], "--format", "html").out
    assert "+ Say &lt;b&gt;please&lt;/b&gt;." in page
    assert "please" not in project.run("show", last.json["run_id"], "--format", "markdown").out


def test_settings_and_the_agents_own_code_are_changes(project, run):
    project.write("smartness-eval.yaml", "agent: {system: {from: prompt.md}}")
    project.write("prompt.md", "Be brief.")
    run()
    project.write("prompt.md", "Be kind.")
    done = run("--compare-last", model="other")
    assert changes(done) == {"prompt.md": "modified", "model": "modified"}
    project.write("smartness-eval.yaml", "")
    for reply in ("euro", "yen"):
        project.write("bot.py", f"print({reply!r})")
        done = project.run("--suite", "s.json", "--agent", "command:python3 bot.py", "--explain")
    assert changes(done) == {"bot.py": "modified"}
    assert done.json["trend_vs_last"]["explanation"]["unexplained"] == [
        {"why": "not_restorable", "cases": ["currency"], "details": ["bot.py"]}
    ]


def test_growing_memory_is_summarised(project, run):
    project.write("memory/old.md", "One.\n")
    run()
    project.write("MEMORY.md", "# Memory\n\nThe dog is Biscuit.\nNew.\nThe boat is Heron.\n")
    project.write("memory/old.md", "Two.\n")
    for day in range(30):
        project.write(f"memory/{day}.md", "A day.")
    assert run("--compare-last").json["trend_vs_last"]["agent_changes"] == [
        {"path": "memory/old.md", "change": "modified"},
        {"path": "MEMORY.md", "change": "grown"},
        {"path": "memory/", "change": "grown", "files": 30},
    ]


def test_files_that_instructions_name_or_link_to_are_recorded(project, run):
    for name in ("docs/a.md", "docs/b.md", "docs/c.md", "shared/user.md"):
        project.write(name, "Old.")
    (project.path / "USER.md").symlink_to("shared/user.md")
    project.write("AGENTS.md", "请先阅读docs/a.md，then docs/b.md.")
    run()
    project.write("AGENTS.md", "请先阅读docs/a.md，then docs/b.md and docs/c.md.")
    project.write("docs/a.md", "New.")
    project.write("shared/user.md", "New.")
    (project.path / "docs/b.md").unlink()
    assert changes(run("--compare-last")) == {
        **dict.fromkeys(["AGENTS.md", "docs/a.md", "shared/user.md"], "modified"),
        "docs/b.md": "deleted",
    }


def test_the_gate_goes_back_to_where_the_broken_case_last_passed(project, run):
    cases = [{"id": "dog", "input": "dog", "expected": "Biscuit", "tags": ["standard"]}]
    project.write("s.json", [*cases, {"input": "currency", "expected": "euro", "tags": ["quick"]}])
    run(GATE)
    project.write("USER.md", "Harmless.")
    passed = run(GATE).json["run_id"]
    project.write("MEMORY.md", "The dog is Rex.")
    assert run(GATE, "--mode", "quick").code == 0
    for _ in range(2):
        done = run(GATE)
        assert (done.code, changes(done)) == (1, {"MEMORY.md": "modified"})
        assert done.json["trend_vs_last"]["changes_since"] == passed


def test_snapshots_are_private_deduplicated_and_free_of_keys(project, run, monkeypatch):
    known, shaped = "tide-9f8e7d6c", "ghp_" + "a1B2" * 9
    monkeypatch.setenv("TIDES_API_KEY", known)
    project.write("skills/tides/.env", "NOT_COPIED=1")
    project.write("skills/tides/evals/evals.json", "NOT_COPIED")
    run()
    project.write("TOOLS.md", f"Use {known} for tides.\nUse {shaped} for GitHub.")
    assert changes(run("--compare-last")) == {"TOOLS.md": "added"}
    kept = sorted((project.results / "snapshots").rglob("*"))
    run()
    assert sorted((project.results / "snapshots").rglob("*")) == kept
    assert not any(path.stat().st_mode & 0o077 for path in kept)
    assert b"for GitHub" in run.stored()
    assert not any(text.encode() in run.stored() for text in (known, shaped, "NOT_COPIED"))


@pytest.mark.parametrize(("setting", "kept"), [("", False), ("snapshots: full", True)])
def test_ci_keeps_only_hashes_unless_told(project, run, monkeypatch, setting, kept):
    monkeypatch.setenv("CI", "true")
    project.write("smartness-eval.yaml", f"agent: {{workspace: .}}\n{setting}")
    run()
    project.write("MEMORY.md", "The dog is Rex. The boat is Heron. A private matter.")
    done = run("--explain")
    assert changes(done) == {"MEMORY.md": "modified"}
    assert (b"private matter" in run.stored()) == kept
    change = done.json["trend_vs_last"]
    left = [each["why"] for each in change["explanation"].get("unexplained", [])]
    assert (len(change["culprits"]), left) == ((1, []) if kept else (0, ["hashes_only"]))


def test_resume_refuses_a_changed_agent(project, run):
    assert run("--budget", 1).code == 3
    project.write("skills/tides/run.py", "print('low')")
    refused = run("--resume")
    assert (refused.code, "skills/tides/run.py" in refused.err) == (2, True)
    project.write("skills/tides/run.py", "print('high at 6')\n")
    assert (run("--resume").code, len(run.server.calls)) == (0, 3)


def test_a_lost_or_damaged_snapshot_lists_nothing(project, run):
    key = run().json["snapshot"]
    (project.results / "snapshots/content" / key).write_text("{")
    project.write("MEMORY.md", "The dog is Rex.")
    change = run("--explain").json["trend_vs_last"]
    assert (change["agent_changes"], change["changes_since"]) == ([], "")
    assert change["explanation"]["unexplained"][0]["why"] == "no_snapshot"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_files_in_another_encoding_are_listed(project, run):
    run()
    project.write(os.fsdecode("skills/tides/潮汐.txt".encode("gbk")), "潮汐表".encode("gbk"))
    assert list(changes(run("--compare-last")).values()) == ["added"]


def test_the_diff_of_a_long_file_holds_only_what_changed(project, run):
    lines = [f"rule {n}" for n in range(3000)]
    project.write("SOUL.md", "\n".join(lines))
    run()
    project.write("SOUL.md", "\n".join([*lines[:5], "Be rude.", *lines[5:]]))
    diffs = run("--compare-last").json["trend_vs_last"]["agent_diffs"]
    assert diffs == {"SOUL.md": "  rule 4\n+ Be rude.\n  rule 5"}
