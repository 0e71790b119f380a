"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import pytest

from skills_eval.environments.throwaway.prompt import workspace_prompt
from skills_eval.environments.throwaway.tools import lent_tools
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
