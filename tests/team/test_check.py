import os
import random
import subprocess
from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.team.similarity import ALL_PAIRS_UP_TO, longest_run

BACKEND = "You are a backend engineer. Refuse frontend and legal questions."
LAWYER = "You advise on copyright law. If a question is outside your scope, say so."


def filler(seed, lang="en", length=400):
    draw = random.Random(seed)
    if lang == "zh":
        return "".join(chr(draw.randrange(0x6C00, 0x7400)) for _ in range(length))
    return " ".join(f"w{draw.randrange(5000)}" for _ in range(length))


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("size", [2, ALL_PAIRS_UP_TO + 30])
def test_a_planted_near_copy_comes_first(team, lang, size):
    others = {f"n{n}": filler(n, lang) for n in range(size)}
    shared = filler("shared", lang, 2000)
    # They differ for far more than their first 2,000 bytes.
    a, b = (f"{filler(name, lang, 700)}\n{shared}" for name in "ab")
    report = team(a=a, z=b, **others)
    [found] = [overlap for overlap in report["overlaps"] if overlap["flagged"]]
    assert found == report["overlaps"][0]
    assert (found["agents"], found["shared_passage"][:2000]) == (["a", "z"], shared[:2000])
    assert 0.74 <= found["text_similarity"] < 0.8


def test_copied_instructions_across_domains_are_pointed_out(team):
    report = team(
        a=f"You are a lawyer.\n{filler(1, length=60)}",
        b=f"You are a nurse.\n{filler(1, length=60)}",
    )
    assert (report["overlaps"], report["copies"][0]["domain_overlap"]) == ([], 0)
    assert report["issues"][0]["code"] == "copied_instructions"


def test_rivals_are_one_group_and_domain_overlap_is_jaccard(team):
    report = team(
        a="You tune slow PostgreSQL queries.",
        b="Answer questions on MySQL replication.",
        c="你是数据库管理员。",
        d="You know SQL, CSS and tax.",
    )
    assert [i["agents"] for i in report["issues"] if i["code"] == "overlap"] == [["a", "b", "c"]]
    assert {o["domain_overlap"] for o in report["overlaps"] if "d" in o["agents"]} == {0.333}


def test_size_alone_does_not_lower_the_score(team):
    def members(count):
        return {
            f"n{n}": f"{BACKEND}\n{filler(n, length=50)}".replace("backend", f"f{n}")
            for n in range(count)
        }

    assert team(**members(3))["overall_score"] == team(**members(120))["overall_score"] > 0.8


@given(st.text("abc", max_size=20), st.text("abc", max_size=20))
def test_the_shared_passage_is_the_longest(one, other):
    start, length = longest_run(one, other)
    longest = SequenceMatcher(None, one, other, autojunk=False).find_longest_match().size
    assert length == (longest if longest >= 3 else 0)
    assert one[start : start + length] in other


@pytest.mark.parametrize("place", ["agent-evals.yaml", "agents/agent-evals.yml"])
def test_listed_domains_limit_the_check_and_need_an_owner(project, team, place):
    project.write(
        place,
        "domains:\n- Frontend\n- backend\n- {name: backend, extends: builtin, keywords: [axum]}\n"
        "- {name: payments, keywords: [ach transfer, 支付网关]}",
    )
    report = team(a="You know Axum and SQL. Refuse CSS questions.", b="你负责支付网关。")
    assert [agent["domains"] for agent in report["agents"]] == [["backend"], ["payments"]]
    assert report["gaps"] == [{"domain": "frontend", "disclaimed_by": ["a"]}]
    assert report["score_parts"]["coverage"] == 0.667


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("domains: [backnd]", "Did you mean `backend`?"),
        ("thresholds:\n  min_overal_score: 0.5", "line 2"),
        ("thresholds: {min_overall_score: 70}", "min_overall_score"),
        ("- a", "expected a mapping"),
    ],
)
def test_a_bad_config_names_the_place(project, config, said):
    project.write("agents/a.md", BACKEND)
    done = project.run("team", "check", "agents", "--config", project.write("c.yaml", config))
    assert done.code == 2
    assert "c.yaml" in done.err
    assert said in done.err


@pytest.mark.parametrize(
    ("thresholds", "code"),
    [("", 0), ("min_overall_score: 0.99", 1), ("min_boundary_score: 0.9", 1)],
)
def test_only_ci_turns_a_threshold_into_an_exit_code(project, team, thresholds, code):
    project.write("agent-evals.yaml", f"thresholds: {{{thresholds}}}")
    assert team(a=BACKEND, b=LAWYER)["pass"] == (code == 0)
    assert project.run("team", "check", "agents", "--ci").code == code
    assert project.run("team", "check", "agents").code == 0


@pytest.mark.parametrize("form", ["terminal", "markdown"])
@pytest.mark.parametrize(("lang", "title"), [("en", "Do first"), ("zh", "优先处理")])
def test_reports_keep_text_as_text(project, form, lang, title):
    for name, verb in (("a", "Always"), ("b", "Never")):
        prompt = f"{verb} use <img src=x> \x1b[2J [red] tabs."
        project.write(f"agents/{name}.json", {"id": f"<b>{name}|\x07", "prompt": prompt})
    out = project.run("--lang", lang, "team", "check", "agents", "--format", form).out
    assert title in out
    assert not {"\x1b", "\x07"} & set(out)
    assert ("[red]" if form == "terminal" else "&lt;img") in out


def test_the_last_report_is_not_read_as_an_agent(project, team):
    before = team(a=BACKEND)
    for _ in range(2):
        project.run("team", "check", "agents", "-o", "agents/report.md")
    assert "Agents: 1." in (project.path / "agents/report.md").read_text()
    assert len(before["agents"]) == 1


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
@pytest.mark.parametrize(
    ("options", "paged"), [([], True), (["--no-pager"], False), (["--ci"], False)]
)
def test_a_terminal_gets_a_pager(project, options, paged):
    project.write("agents/a.md", BACKEND)
    ours, theirs = os.openpty()
    env = os.environ | {"PAGER": "cp /dev/stdin paged.txt"}
    process = project.start(
        "team", "check", "agents", *options, stdout=theirs, stderr=subprocess.DEVNULL, env=env
    )
    assert process.wait(60) == 0
    assert (project.path / "paged.txt").exists() == paged
    os.close(ours)
    os.close(theirs)


def test_naming_the_other_agent_divides_the_work(team):
    rivals = {"db-admin": "You run MySQL backups.", "db-tuner": "You tune MySQL queries."}
    assert team(**rivals)["overlaps"][0]["flagged"]
    divided = {"db-tuner": "You tune MySQL queries. Restores go to DB-Admin."}
    assert team(**divided)["overlaps"] == []


def test_a_report_replaces_its_earlier_self_but_no_definition(project):
    definition = project.write("a.md", "You are a backend engineer.")
    assert project.run("team", "check", ".", "-o", "a.md").code == 2
    assert definition.read_text() == "You are a backend engineer."
    for name in ("r.md", "r.md", "r.json", "r.json"):
        assert project.run("team", "check", ".", "-o", name).code == 0
