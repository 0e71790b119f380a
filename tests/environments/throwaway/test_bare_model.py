"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import pytest

from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.environments.throwaway.prompt import workspace_prompt
from skills_eval.environments.throwaway.tools import lent_tools
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import AgentTimedOut
from skills_eval.model.transcript import ToolFailure
from tests.environments.throwaway.workspaces import factory_of, write


def test_the_lent_tools(landlock, tmp_path):
    outside = write(tmp_path, "outside") / "outside"
    with factory_of(None) as factory, factory.folder() as folder:
        shell, read, write_file = (tool.run for tool in lent_tools(folder, timeout=30))
        write_file({"path": "-a b/笔记.txt", "content": "$HOME 好\n"})
        assert read({"path": "-a b/笔记.txt"}) == shell({"command": "cat ./-a*/*"}) == "$HOME 好\n"
        assert shell({"command": "python3 -c 'import msgspec; print(1)'"}) == "1\n"
        assert "characters left out" in shell({"command": "seq 100000"})
        for command, message in [("echo no; exit 3", "Exit code 3\nno"), ("a\0", "null byte")]:
            with pytest.raises(ToolFailure, match=message):
                shell({"command": command})
        with pytest.raises(ToolFailure, match="The sandbox denied"):
            write_file({"path": str(outside), "content": "x"})
        assert outside.read_text() == "text\n" and len(folder.denials) == 1
        with pytest.raises(AgentTimedOut):
            lent_tools(folder, timeout=0.1)[0].run({"command": "sleep 20"})


def test_a_bare_models_prompt(tmp_path):
    write(tmp_path, "AGENTS.md", text="\ufeffBe brief.\r\n")
    write(tmp_path, "MEMORY.md", text="用户住在杭州。")
    write(
        tmp_path,
        "skills/a/SKILL.md",
        text="---\nname: sums\ndescription: >\n  Adds\n  up.\n---\nBody",
    )
    write(tmp_path, "skills/b/SKILL.md", text="---\ndescription: Use when: it rains\n---\n")
    (tmp_path / "USER.md").symlink_to(write(tmp_path, ".env", text="KEY=1") / ".env")
    prompt = workspace_prompt(tmp_path)
    assert prompt.startswith(
        "# AGENTS.md\n\nBe brief.\n\n# MEMORY.md\n\n用户住在杭州。\n\n# Skills"
    )
    assert prompt.endswith(
        "- sums: Adds up. (skills/a/SKILL.md)\n- b: Use when: it rains (skills/b/SKILL.md)"
    )
    assert "sums" not in workspace_prompt(tmp_path, without_skills=["sums"])


def test_a_prompt_with_replacements_equals_that_of_a_copy_with_them(tmp_path):
    root, new = tmp_path / "workspace", tmp_path / "new"
    for folder in (root / "skills/kept", root / "skills/gone", root / "skills/edited", new):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\ndescription: About {folder.name}.\n---\n")
    (root / "RULES.md").write_text("Old rules.")
    (root / "MEMORY.md").write_text("Old memory.")
    (root / "AGENTS.md").symlink_to("RULES.md")
    files = dict.fromkeys(["RULES.md", "USER.md", "skills/edited/SKILL.md"], new / "SKILL.md")
    files["skills/added"] = new
    replaced = {"MEMORY.md": None, "skills/gone": None} | {k: str(v) for k, v in files.items()}
    hidden = [root / "MEMORY.md", root / "skills/gone"]
    with FolderFactory(root, SandboxSettings(), hidden=hidden) as made, made.folder(files) as copy:
        assert workspace_prompt(root, replaced=replaced) == workspace_prompt(copy.path)
        assert "- added: About new." in workspace_prompt(copy.path)
