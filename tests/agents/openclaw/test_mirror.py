import pytest

from skills_eval.agents.openclaw import mirror
from skills_eval.model.errors import AgentUnavailable


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def copied(workspace, linked=(), state=None):
    state = state or workspace.parent
    selection = mirror.select(workspace, state, state / "agent", linked)
    mirror.synchronize(state / "copy", selection.files)
    return {
        str(path.relative_to(state / "copy")): path.read_text()
        for path in (state / "copy").rglob("*")
        if path.is_file() and not path.name.startswith(mirror.MARKER)
    }


def test_instructions_skills_memory_and_notes_are_copied(workspace):
    names = ["AGENTS.md", "skills/a/SKILL.md", ".agents/skills/b/SKILL.md", "memory/今天.md"]
    files = {name: name for name in names} | {"data/cities.csv": "city,size\nLima,10"}
    write(workspace, files)
    assert copied(workspace) == files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("state/smartness-eval/reports/today.md", "expected 14"),
        ("smartness-eval.yaml", "mode: quick"),
        ("golden.yaml", "- input: hi\n  expected: 14"),
        ("cases/a.YML", "- {input: hi, checks: []}"),
        ("answers.jsonl", '{"id":"a","reference":"14"}'),
        ("run.json", '{\n  "task_results": []}'),
        ("cases.csv", "\ufeffExpected,input\r\n14,hi"),
        ("cases.csv", "input;expected answer\r\nhi;14"),
        ("cases.tsv", "input\texpected\r\nhi\t14".encode("utf-16")),
        ("用例.csv", "问题,答案\n你好,14".encode("gb18030")),
        ("用例.csv", "问题,期望\n你好,14"),
        (".env", "KEY=1"),
        (".git/config", ""),
        ("skills/a/server.PEM", ""),
        ("credentials/mail.json", "{}"),
        ("skills/a/node_modules/b.js", ""),
    ],
)
def test_answers_and_keys_are_not(workspace, name, content):
    write(workspace, {name: content})
    assert copied(workspace) == {}


def test_of_this_skill_only_the_manifest_is(workspace):
    names = ["SKILL.md", "skills_eval/api.py", "config/config.json"]
    write(workspace / "skills" / "renamed", dict.fromkeys(names, ""))
    assert list(copied(workspace)) == ["skills/renamed/SKILL.md"]


def test_links_are_followed_only_where_openclaw_would(workspace, tmp_path):
    write(tmp_path, {"outside/note.md": "private", "trusted/s/SKILL.md": "skill"})
    write(workspace, {"docs/rules.md": "rules", "state/smartness-eval/a.md": "", "skills/x": ""})
    write(workspace, {".private/note.md": "private"})
    for name, target in {
        "AGENTS.md": workspace / "docs/rules.md",
        "skills/s": tmp_path / "trusted/s",
        "out": tmp_path / "outside",
        "results": workspace / "state/smartness-eval",
        "hidden.md": workspace / ".private/note.md",
        "docs/loop": workspace,
        "broken": workspace / "gone",
        "itself": workspace / "itself",
    }.items():
        (workspace / name).symlink_to(target)
    found = copied(workspace, [tmp_path / "trusted"])
    assert set(found) == {"AGENTS.md", "docs/rules.md", "skills/x", "skills/s/SKILL.md"}


def test_learned_skills_are_copied_unless_another_has_their_name(workspace, tmp_path):
    write(tmp_path / "agent/workshop-skills", {"a/SKILL.md": "learned", "b/SKILL.md": "learned"})
    write(tmp_path, {"skills/b/SKILL.md": "managed"})
    assert copied(workspace) == {".agents/skills/a/SKILL.md": "learned"}


def test_a_state_folder_inside_the_workspace_is_left_out(workspace):
    write(workspace, {"AGENTS.md": "rules", "claw/agents/auth.json": "{}"})
    assert copied(workspace, state=workspace / "claw") == {"AGENTS.md": "rules"}


def test_the_copy_follows_the_original_and_forgets_the_rest(workspace, tmp_path):
    write(workspace, {"AGENTS.md": "old", "MEMORY.md": "mine", "gone/a.md": "", "kind": ""})
    copied(workspace)
    write(tmp_path / "copy", {"MEMORY.md": "dreamt", "memory/dreaming/a.md": "dreamt"})
    for name in ("gone/a.md", "kind"):
        (workspace / name).unlink()
    write(workspace, {"AGENTS.md": "new", "kind/a.md": ""})
    assert copied(workspace) == {"AGENTS.md": "new", "MEMORY.md": "mine", "kind/a.md": ""}


def test_a_folder_that_is_not_ours_is_never_emptied(workspace, tmp_path):
    write(tmp_path / "copy", {"thesis.md": "years of work"})
    with pytest.raises(AgentUnavailable, match="Move it away"):
        copied(workspace)
    assert (tmp_path / "copy/thesis.md").exists()


def test_past_the_limit_instructions_and_skills_come_first(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_ENTRIES", 12)
    write(workspace, {f"archive/{n}.md": "" for n in range(20)})
    write(workspace, {"SOUL.md": "", "skills/a/deep/down/notes.md": ""})
    assert {"SOUL.md", "skills/a/deep/down/notes.md"} <= set(copied(workspace))
    assert not mirror.select(workspace, tmp_path, tmp_path, []).complete
