from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Source
from skills_eval.review.cases import case_of
from skills_eval.review.lookup import find_turn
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


def test_a_good_turn_expects_only_the_arguments_that_it_was_given(logs):
    steps = [
        ("TodoWrite", {"todos": ["Look"]}, "ok"),
        ("find", {"order": "A404", "why": "To find it", "limit": 4}, "parcel 77"),
        ("track", {"parcel": 77}, "shipped"),
        ("exec", {"command": "date -u"}, "Monday"),
    ]
    [check] = case(logs, ["订单A404在哪？", *steps, "Shipped."])["checks"]
    found = {"name": "find", "args": {"order": "A404"}}
    assert check["calls"] == [found, {"name": "track", "args": {"parcel": 77}}, "exec"]


def test_a_turn_is_found_by_its_words_or_the_name_in_its_id(logs):
    key = "sk-" + "a1B2" * 10
    logs.write(["How long does a\nrefund take?", "30 days"], [f"Refund {key}", "No"], days=400)
    sources = [Source("openclaw", logs.path)]
    turn = find_turn("a REFUND take", sources)
    assert turn.transcript.reply == "30 days"
    assert find_turn(turn.id.partition("-")[2], sources) == find_turn(turn.id, sources) == turn
    with pytest.raises(InputError, match=f"(?s)2 turns.*redacted.*{turn.id}  How long does a ref"):
        find_turn("refund", sources)
    with pytest.raises(InputError, match="no turn"):
        find_turn(" ", sources)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.text("a #:\n\t\r\x85\u2028文", max_size=8), st.sampled_from(["", "tests:\n  - "]))
def test_any_text_is_written_to_yaml_unchanged(tmp_path_factory, text, start):
    path = tmp_path_factory.mktemp("suite") / "cases.yaml"
    path.write_text(start and start + "{id: old, input: Hi, expected: Hi}\n\n# end\n")
    cases = [{"id": name, "input": "one\ntwo", "expected": f"{text}x{text}"} for name in "ab"]
    for each in cases:
        add_case(path, each)
    found = yaml.safe_load(path.read_bytes())
    assert (found["tests"][1:] if start else found) == cases
    assert "input: |-" in path.read_text()
