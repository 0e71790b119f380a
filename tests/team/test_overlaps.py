"""The list of overlaps holds only pairs that one request fits."""

from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.team.globs import could_share_a_file

STEPS = " ".join(f"Then do step{number}." for number in range(30))


def subagent(description, body="Do it well."):
    return f"---\ndescription: {description}\n---\n{body}"


def pairs(report, key="overlaps"):
    return [pair["agents"] for pair in report[key]]


@pytest.mark.parametrize(
    ("names", "verbs", "compete"),
    [
        (("bicep-plan", "bicep-implement"), ("Does", "Handles"), False),
        (("bicep-implementer", "bicep-tester"), ("Does", "Handles"), False),
        (("bicep-one", "bicep-two"), ("Creates", "Reviews"), False),
        (("bicep-one", "bicep-two"), ("Creates", "Generates"), True),
        (("bicep-reviewer", "bicep-auditor"), ("Reviews", "Audits"), True),
    ],
)
def test_different_steps_of_one_job_do_not_compete(team, names, verbs, compete):
    described = (subagent(f"{verb} Bicep templates for storage.", verb) for verb in verbs)
    assert bool(team(**dict(zip(names, described, strict=True)))["overlaps"]) == compete


def test_a_copy_for_other_work_is_listed_apart(project, team):
    report = team(
        **{
            "create-spec": subagent("Creates a specification.", STEPS),
            "new-spec": subagent("Creates a specification.", STEPS + " Stop."),
            "update-spec": subagent("Updates a specification.", STEPS + " End."),
        }
    )
    assert pairs(report) == [["create-spec", "new-spec"]]
    assert sorted(pairs(report, "copies")) == [
        ["create-spec", "update-spec"],
        ["new-spec", "update-spec"],
    ]
    shown = project.run("team", "check", "agents", "--format", "markdown").out
    overlaps, copies = shown.partition("Overlaps")[2].split("Copied text, for different work")
    assert ("update-spec" in overlaps, "update-spec" in copies) == (False, True)


def test_subagents_need_more_than_a_domain_in_common(project, team):
    report = team(
        tuner=subagent("Tunes slow PostgreSQL queries and indexes."),
        optimiser=subagent("Optimises slow SQL queries and indexes.", "Read the plan."),
        keeper=subagent("Restores MySQL backups.", "Check last night's dump."),
    )
    assert pairs(report) == [["optimiser", "tuner"]]
    project.write("agent-evals.yaml", "thresholds: {max_overlap_score: 0.5}")
    assert [pair["over_limit"] for pair in team()["overlaps"]] == [True] * 3


def test_a_name_of_its_own_is_no_speciality_if_the_other_describes_it_too(team):
    report = team(
        janitor=subagent("Janitorial cleanup of tech debt.", "A janitor is a janitor."),
        dotnet=subagent("Janitorial cleanup of dotnet tech debt.", "Run dotnet, then dotnet."),
    )
    assert pairs(report) == [["dotnet", "janitor"]]


@pytest.mark.parametrize(("folder", "overlaps"), [("web", 1), ("api", 0)])
def test_instructions_overlap_only_where_their_files_meet(team, folder, overlaps):
    rule = "---\ndescription: Logging and tracing rules\napplyTo: '{}/**'\n---\n{}".format
    report = team(a=rule("web", "Log as JSON."), b=rule(folder, "Trace each call."))
    assert len(report["overlaps"]) == overlaps


@pytest.mark.parametrize(
    ("ours", "theirs", "meet"),
    [
        ("**/*.ts", "**/*.tsx", False),
        ("**/*.{js, ts}", "*.py, *.ts", True),
        ("['*.go', '*.rs']", "./src/main.rs", True),
        ("{web,app}/**", "api/**\nlib/**", False),
        ("src/**", "**/*.py", True),
        ("", "docs/*.md", True),
    ],
)
def test_lists_of_patterns_are_read_as_people_write_them(ours, theirs, meet):
    assert could_share_a_file(ours, theirs) == could_share_a_file(theirs, ours) == meet


@given(st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=3), st.data())
def test_two_patterns_that_match_one_path_meet(parts, data):
    def pattern():
        forms = (st.sampled_from([part, "*", f"{part[0]}*", f"*{part[-1]}"]) for part in parts)
        return "/".join(map(data.draw, forms))

    ours, theirs = pattern(), pattern()
    assert all(map(PurePosixPath(*parts).match, (ours, theirs)))
    assert could_share_a_file(ours, theirs)
