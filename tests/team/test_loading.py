import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.model.errors import InputError
from skills_eval.team.definitions import PROMPT_KEYS, read_definitions
from skills_eval.team.discovery import Candidate
from skills_eval.team.roster import load_roster

PROMPT = "You tune PostgreSQL databases."


def loaded(project, files, **options):
    for name, content in files.items():
        project.write(f"team/{name}", content)
    roster = load_roster(project.path / "team", **options)
    return {agent.id: agent for agent in roster.agents}, [code for code, _ in roster.warnings]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("dba.yaml", f"{key}: {PROMPT}") for key in PROMPT_KEYS),
        ("dba.json", {"systemPrompt": PROMPT}),
        ("other.yml", f"id: dba\nname: The DBA\nprompt: {PROMPT}"),
        ("all.yaml", f"agents:\n  dba:\n    prompt: {PROMPT}"),
        ("all.json", [{"name": "dba", "instructions": PROMPT}]),
        ("dba.txt", PROMPT),
        ("x.md", f"---\nname: dba\n---\n\x1b[1m{PROMPT}\x1b[0m".replace(" ", "\xa0")),
        ("dba.MD", f"\ufeff\r\n---\r\ndescription: x\r\n---\r\n{PROMPT}\r\n"),
        ("dba.md", f"---\nname: dba\n---\n{PROMPT}".encode("utf-16")),
        ("dba/AGENT.md", PROMPT),
        (".claude/agents/x.md", f"---\nname: dba\ntools: Read, Grep\n---\n{PROMPT}"),
        (".cursor/rules/dba.mdc", f"---\nglobs: **/*.sql\nalwaysApply: false\n---\n{PROMPT}"),
        (".github/instructions/dba.instructions.md", f"---\napplyTo: '*.sql'\n---\n{PROMPT}"),
        (".cursor/skills/dba/SKILL.md", f"---\nname: dba\ndescription: Tunes.\n---\n{PROMPT}"),
        (".gemini/agents/x.md", f"---\nname: dba\ndescription: x\nkind: local\n---\n{PROMPT}"),
        (".opencode/agents/dba.md", f"---\nmode: subagent\ntools: {{write: false}}\n---\n{PROMPT}"),
        (".opencode/agent/dba.md", f"---\ndescription: x\n---\n{PROMPT}"),
        (
            ".codex/agents/x.toml",
            f"\ufeffname = 'dba'\r\ndeveloper_instructions = '''\r\n{PROMPT}\r\n'''\r\n"
            "[[skills.config]]\r\npath = 'a/SKILL.md'\r\n",
        ),
        ("skills/dba/SKILL.md", f"---\ndescription: Tunes.\n---\n{PROMPT}"),
    ],
)
@pytest.mark.parametrize("recursive", [False, True])
def test_every_kind_of_file_gives_the_same_agent(project, name, content, recursive):
    agents, warnings = loaded(project, {name: content}, recursive=recursive)
    assert ({key: agent.prompt for key, agent in agents.items()}, warnings) == ({"dba": PROMPT}, [])


def test_a_folder_is_one_agent_with_its_rules_and_skills(project):
    files = {"a/AGENT.md": PROMPT, "a/RULES.md": "- Rule", "a/SKILLS.md": "- Skill", "a/n.md": "x"}
    agents, _ = loaded(project, files, recursive=True)
    assert [agent.prompt for agent in agents.values()] == [f"{PROMPT}\n\n- Rule\n\n- Skill"]


def test_project_files_are_no_agents(project):
    others = ["README.md", "readme.zh-CN.md", "LICENSE.txt", "docs/guide.md", ".git/x.md"]
    others += [".github/ISSUE_TEMPLATE/bug.md", "node_modules/x/a.md", "sub/README.md"]
    others += ["SECURITY.md", "SUPPORT.md", "THIRD_PARTY_NOTICES.md", "LICENSE-APACHE.txt"]
    others += ["fonts/Lora-OFL.txt", "mit-license.txt", "LICENSES/MIT.txt", "pyproject.toml"]
    kept = ["license-auditor", "readme-writer", "security"]
    files = {name: f"About {name}" for name in [*others, *(f"{name}.md" for name in kept)]}
    agents, warnings = loaded(project, files, recursive=True)
    assert (list(agents), warnings) == (kept, [])


@pytest.mark.parametrize("folder", ["", "skills/poster/", ".claude/skills/poster/"])
def test_the_files_inside_a_skill_are_its_resources(project, folder):
    inner = ["rules/fonts.md", "forms.md", "prompt.md", "agents/grader.md", "themes/x/AGENT.md"]
    files = {name: f"---\nname: x\ndescription: {name}\n---\n{name}" for name in inner}
    files |= {"agents/openai.yaml": "prompt: Hi", "data.json": "{", "sub/SKILL.md": "Nested."}
    files["SKILL.md"] = "---\nname: poster\n---\nDraw."
    agents, warnings = loaded(project, {folder + k: v for k, v in files.items()}, recursive=True)
    found = {name: (agent.kind, agent.prompt) for name, agent in agents.items()}
    assert (found, warnings) == ({"poster": ("skill", "Draw."), "sub": ("skill", "Nested.")}, [])


def test_a_broken_codex_agent_is_named_and_a_disabled_agent_left_out(project):
    project.write("team/.codex/agents/a.toml", "name = 'a'\ndeveloper_instructions = ")
    project.write("team/.opencode/agents/off.md", "---\ndisable: true\n---\nOff.")
    project.write("team/ok.md", PROMPT)
    roster = load_roster(project.path / "team")
    [(_, message)] = roster.warnings
    assert [agent.id for agent in roster.agents] == ["ok"]
    assert "a.toml: not valid TOML" in str(message)


def test_broken_files_hide_no_others(project):
    bomb = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
        f"{new}: &{new} [{','.join(['*' + old] * 9)}]\n"
        for old, new in zip("abcdefgh", "bcdefghi", strict=True)
    )
    files = {"a.yaml": "prompt: [", "b.json": "{", "c.md": b"\0\1\2\xff", "d.yaml": bomb}
    agents, warnings = loaded(project, files | {"e.md": "x" * 2**21, "ok.md": PROMPT})
    assert (list(agents), warnings) == (["ok"], ["unreadable"] * 5)


def test_front_matter_that_yaml_rejects_loads_with_a_warning(project):
    header = "name: dba\ndescription: Use when: slow\n  Example: a query\ndomains: [legal, cloud]"
    agents, warnings = loaded(project, {"x.md": f"---\n{header}\n---\n{PROMPT}"})
    assert agents["dba"].description == "Use when: slow\n  Example: a query"
    assert (agents["dba"].declared, warnings) == (["legal", "cloud"], ["front_matter"])


def test_copies_collapse_and_namesakes_are_qualified(project):
    files = {"a/dba.md": PROMPT, "b/dba.md": PROMPT + "\n", "c/dba.md": "1", "c/dba.txt": "2"}
    agents, _ = loaded(project, files, recursive=True)
    assert list(agents) == ["a/dba", "c/dba.md:dba", "c/dba.txt:dba"]
    assert agents["a/dba"].also_found_in == ["b/dba.md"]
    assert len(loaded(project, {}, recursive=True, dedup=False)[0]) == 4


def test_links_neither_loop_nor_pass_off_other_files(project):
    project.write("team/ok.md", PROMPT)
    (project.path / "team/loop").symlink_to(project.path / "team")
    (project.path / "team/key.md").symlink_to(project.write("private_key", "not a prompt"))
    (project.path / "team/token.md").symlink_to(project.write("credentials.toml", "token = 'x'"))
    agents, warnings = loaded(project, {}, recursive=True)
    assert (list(agents), agents["ok"].also_found_in) == (["ok"], [])
    assert set(warnings) == {"unreadable"}


def test_a_folder_with_no_agent_is_bad_usage(project):
    project.write("team/README.md", PROMPT)
    project.write("team/deep/er/a.md", PROMPT)
    done = project.run("team", "check", "team")
    assert (done.code, done.out) == (2, "")
    assert "add -r" in done.err


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["prompt", "name", "agents", "rules", "domains"]), inner)
    ),
    max_leaves=6,
)
_PIECES = st.sampled_from(["---\n", "name: ", "a", "\n", ": ", "[", "- ", "*", "\t", "'", "你"])


@given(value=_VALUES, pieces=st.lists(_PIECES, max_size=14))
def test_any_file_gives_agents_with_prompts_or_a_clear_error(tmp_path_factory, value, pieces):
    for name, text in (("a.json", json.dumps(value)), ("a.md", "".join(pieces))):
        path = tmp_path_factory.getbasetemp() / name
        path.write_text(text, encoding="utf-8")
        try:
            agents = read_definitions(Candidate(path, "a"), name, lambda *_: None)
        except InputError as error:
            assert name in str(error)
        else:
            assert all(agent.id and agent.prompt for agent in agents)
