"""The examples in the manual work, and its links and options exist."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import yaml

from skills_eval.cli.arguments import build_parser
from skills_eval.common.paths import SKILL_ROOT
from skills_eval.inputs.settings.load import settings_documents
from skills_eval.plugins.registry import Registry

PAGES = sorted([*SKILL_ROOT.glob("*.md"), *SKILL_ROOT.glob("docs/*.md")])
FILES = {
    f"{page.stem}/{title}": body
    for page in PAGES
    for title, body in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', page.read_text("utf-8"), re.S)
}


def named(pattern):
    return [name for name in FILES if re.search(pattern, name)]


def place(project, name):
    return project.write(name.partition("/")[2], FILES[name])


@pytest.mark.parametrize("name", named(r"/smartness-eval\.yaml$"))
def test_settings_load(project, name):
    assert settings_documents(project.path)[-1].path != place(project, name)
    assert settings_documents(project.path)[-1].path.name == "smartness-eval.yaml"


@pytest.mark.parametrize("name", named(r"/(golden|checks|exported)\."))
def test_suites_run(project, chat_server, name):
    done = project.run("--suite", place(project, name), *chat_server(lambda call: "Paris").options)
    assert done.json["complete"]
    assert done.json["summary"]["counts"]["failed"] > 0


@pytest.mark.parametrize(
    ("name", "spec", "status"),
    [
        ("agents/my_agent.py", "python:my_agent:reply", "passed"),
        ("agents/my_script.py", "script:my_script.py", "failed"),
        ("agents/replies.jsonl", "replay:replies.jsonl", "passed"),
    ],
)
def test_agents_answer(project, name, spec, status):
    place(project, name)
    suite = place(project, "suites/golden.yaml")
    result = project.run("--suite", suite, "--id", "capital", "--agent", spec).results["capital"]
    assert (result["status"], bool(result["reply"])) == (status, True)


def test_the_python_example_passes(project):
    place(project, "suites/golden.yaml")
    runpy.run_path(place(project, "suites/test_my_agent.py"))["test_capital"]()
    assert not project.results.exists()


def test_the_plugin_examples_work_together(project, monkeypatch):
    for name in named("^plugins/"):
        module = place(project, name).stem
        project.write(f"{module}-1.dist-info/METADATA", f"Name: {module}\n")
        project.write(
            f"{module}-1.dist-info/entry_points.txt", f"[skills_eval]\n{module} = {module}"
        )
    monkeypatch.syspath_prepend(project.path)
    check = [{"type": "word_limit", "value": 2}]
    project.write("s.json", [{"input": text, "checks": check} for text in ("a b", "a b c")])
    assert project.run("--suite", "s.json", "--agent", "echo").json["overall_score"] == 50
    assert not Registry.load().broken


def test_the_workflow_saves_its_baseline_even_after_a_failed_gate():
    (name,) = named("workflows")
    steps = yaml.safe_load(FILES[name])["jobs"]["evaluate"]["steps"]
    assert "!cancelled()" in next(s for s in steps if "cache/save" in s.get("uses", ""))["if"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(page):
    shell = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
    calls = r"^(?:smartness-eval|python3 \S*scripts/eval\.py)(.*)"
    for arguments in re.findall(calls, shell.replace("\\\n", ""), re.M):
        assert build_parser().parse_args(shlex.split(arguments, comments=True))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = Path(page.parent, target or page.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), anchor
