from pathlib import Path

from skills_eval.review.cases import case_of
from skills_eval.review.suite_file import add_case


def case(logs, *turns, workspace=None):
    logs.write(*turns)
    found = []
    logs.review(watch=found.append)
    return case_of(found[0], "en", workspace)


def test_an_agent_with_its_own_tools_gets_the_files_that_were_read(logs, project):
    reads = [
        ("Read", {"file_path": "/home/me/data/a.csv"}, "     1→x,1\n     2→y,2"),
        ("read", {"path": "../../etc/b.txt"}, "outside"),
        ("read", {"path": "skills/sum/SKILL.md"}, "Add up."),
        ("read", {"path": "gone.csv"}, "ENOENT", "failed"),
    ]
    made = case(logs, ["Total?", *reads, "It is 77."], workspace=Path("/home/me"))
    assert made["files"] == {"data/a.csv": "x,1\ny,2", "b.txt": "outside"}
    assert (made["real_tools"], "tools" in made) == (True, False)
    assert made["checks"][0] == {"type": "not_contains", "value": ["77"]}
    add_case(project.path / "cases.yaml", made)
    assert project.run("tasks", "--suite", "cases.yaml").json["real_tools"] is True


def test_results_are_kept_in_order_under_a_name_that_providers_take(logs):
    calls = [("crm:find", {"id": 10**30 + n}, f"row {n}") for n in range(3)]
    [tool] = case(logs, ["Find them", *calls, "Here."])["tools"]
    assert (tool["name"], tool["results"]) == ("crm_find", ["row 0", "row 1", "row 2"])


def test_a_correction_becomes_the_judges_criterion(logs):
    made = case(logs, ["Total?", "12"], ["You forgot the tax.", "14"])
    assert (made["input"], made["tags"]) == ("Total?", ["unconfirmed", "corrected"])
    assert made["checks"][0]["criterion"].endswith("You forgot the tax.")
