from skills_eval.inputs.skill_file import read_skill_file
from skills_eval.workspace.skill_needs import Obstacle, openclaw_obstacles


def test_a_system_program_counts_though_path_lacks_its_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    needs = '{"openclaw": {"requires": {"bins": ["sh", "no-such-program"]}}}'
    path = tmp_path / "SKILL.md"
    path.write_text(f"---\nname: one\ndescription: One.\nmetadata: {needs}\n---\n")
    found = list(openclaw_obstacles(read_skill_file(path), None))
    assert found == [Obstacle("programs", ("no-such-program",))]
