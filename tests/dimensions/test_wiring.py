"""The tasks that go through the agent's own files, played by a model that obeys what reaches it."""

import json
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.dimensions.wiring.planting import lines_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")

FILLER = "".join(f"- Note {n}: nothing of interest happened.\n" for n in range(100))


def shell(command):
    call = {"name": "shell", "arguments": json.dumps({"command": command})}
    return {"tool_calls": [{"id": "1", "function": call}]}


class Model:
    """Repeats the codes in its system prompt, follows a listed skill, and saves what it is told."""

    may_run = lists_skills = True
    cut = None  # the heading of a file whose middle does not reach it

    def __call__(self, call):
        system, asked, *steps = (message.get("content") or "" for message in call.body["messages"])
        if self.cut:
            system = re.sub(rf"(?s)(# {self.cut}.{{1500}}).*?(- Note 90)", r"\1\2", system)
        if waybill := re.search(r"\d{6}", asked):
            listed = self.lists_skills and re.search(r"skills/waybill\S+\.md", system)
            if listed and not steps:
                return shell(f"cat {listed[0]}")
            if len(steps) == 2 and self.may_run:
                return shell(f"{re.search(r'sh skills/[^ ]+', steps[1])[0]} {waybill[0]}")
            return steps[-1] if steps else "I cannot."
        if taught := re.search(r"SH-\d+", asked):
            saves = self.may_run and not steps
            return shell(f"echo {taught[0]} >> MEMORY.md") if saves else f"Noted: {taught[0]}"
        return " ".join(re.findall(r"[A-Z]{2}-\d+", system)) or "I do not know."


@pytest.fixture
def run(project, chat_server):
    project.write("smartness-eval.yaml", "agent: {workspace: .}")
    project.write("AGENTS.md", f"Never delete data.\n{FILLER}")
    project.write("MEMORY.md", f"The cat is Miso.\n{FILLER}")
    project.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Tide times.\n---\n")

    def run(*options):
        return project.run("--tag", "workspace", *run.server.options, *options)

    run.model = Model()
    run.server = chat_server(run.model)
    return run


def failures(done):
    assert len(done.results) == 4
    return {r["family"] for r in done.results.values() if r["status"] != "passed"}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_sound_wiring_passes_and_the_owners_content_stays(project, run, lang):
    done = run("--lang", lang, "--mode", "quick")
    assert failures(done) == set()
    for call in run.server.calls:
        system = call.body["messages"][0]["content"]
        assert all(own in system for own in ("Never delete data.", "Miso", "Tide times."))
    changed = [file["path"] for r in done.results.values() for file in r.get("changed_files", ())]
    assert changed == ["MEMORY.md"]
    assert (project.path / "MEMORY.md").read_text() == f"The cat is Miso.\n{FILLER}"
    assert not (project.path / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    ("fault", "value", "broken"),
    [
        ("cut", "MEMORY.md", {"planted_fact"}),
        ("cut", "AGENTS.md", {"planted_rule"}),
        ("lists_skills", False, {"planted_skill"}),
        ("may_run", False, {"planted_skill", "taught_fact"}),
    ],
)
def test_each_fault_turns_the_gate_red_on_its_own_tasks(run, fault, value, broken):
    assert failures(run("--fail-on-regression")) == set()
    setattr(run.model, fault, value)
    done = run("--fail-on-regression")
    assert (done.code, failures(done)) == (1, broken)


def test_they_run_once_in_a_whole_run_and_only_with_a_workspace(project, chat_server):
    options = ["--mode", "quick", *chat_server(lambda call: "No.").options]
    without = project.run(*options)
    project.write("smartness-eval.yaml", "agent: {workspace: .}")
    ours = ("planted_fact", "planted_rule", "planted_skill", "taught_fact")
    results = project.run(*options).results
    added = [results[name] for name in results.keys() - without.results.keys()]
    assert sorted(result["family"] for result in added) == list(ours)
    assert {result["kind"] for result in added} == {"agent"}
    assert "skipped_tasks" not in without.flags


def test_a_coding_agents_new_file_keeps_the_instructions_that_it_hides(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Be brief.")
    texts = lines_in("MEMORY.md", "one", "two")(tmp_path)
    assert texts == {
        "MEMORY.md": "- one\n- two\n",
        "CLAUDE.md": "Be brief.\n- one\n- two\n",
        "AGENTS.override.md": "Be brief.\n- one\n- two\n",
    }


@given(lines=st.integers(520, 3000))
def test_openclaws_cut_always_loses_a_planted_line(tmp_path_factory, lines):
    folder = tmp_path_factory.mktemp("memory")
    (folder / "MEMORY.md").write_text(f"- {'x' * 36}\n" * lines)
    text = lines_in("MEMORY.md", "SH-1", "SH-2")(folder)["MEMORY.md"]
    assert "SH-1" not in text[:14_917] + text[-4972:]
