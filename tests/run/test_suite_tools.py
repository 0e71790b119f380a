"""Defaults and variables, checks that cannot fail, and the judge against labels."""

from dataclasses import dataclass

import pytest

from skills_eval import EvalError, evaluate
from skills_eval.common.paths import CONFIG_DIR
from skills_eval.grading.checks.text import Contains

TEMPLATED = """
defaults:
  input: "{{a}} + {{ b }}?"
  vars: {b: 7}
  checks: [{type: not_contains, value: "9"}]
tests:
  - {id: right, vars: {a: 1, sum: 8}, expected: "{{sum}}"}
  - {id: banned, vars: {a: 2}, expected: 9}
  - {id: text, vars: {a: "{{b}} 1.", dot: "."}, checks: [{type: regex, value: "^{{dot}}$"}]}
"""


def test_defaults_and_variables_fill_a_case_in(project, chat_server):
    done = project.run("--suite", project.write("s.yaml", TEMPLATED), *chat_server().options)
    assert [result["status"] for result in done.results.values()] == ["passed", "failed", "failed"]
    assert done.results["text"]["prompt"] == "{{b}} 1. + 7?"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{{sum}}", "{{summ}}", "line 7"),
        ("not_contains", "not_contain", "line 5"),
        ("  vars: {b", "  varz: {b", "line 4"),
    ],
)
def test_a_mistake_in_a_template_names_its_line(project, old, new, said):
    project.write("s.yaml", TEMPLATED.replace(old, new))
    done = project.run("--suite", "s.yaml", *project.replay())
    assert (done.code, said in done.err, "Did you mean" in done.err) == (2, True, True)


@dataclass
class Question:
    input: str
    expected: str | None = None
    checks: tuple = ()


def test_cases_can_be_python_objects(project):
    cases = [
        {"id": "dict", "input": "a", "expected": "A"},
        Question("b", checks=(Contains(value="B", critical=True),)),
        *(
            Question(text, checks=(lambda seen, n=n: len(seen.reply) == n,))
            for text, n in (("c", 1), ("d", 2))
        ),
    ]
    run = evaluate(iter(cases), str.upper)
    assert [result.status for result in run.task_results] == ["passed"] * 3 + ["failed"]
    assert (run.suite, run.task_results[1].checks[0].critical) == ("cases", True)
    shared = {"defaults": {"input": "{{x}}"}, "tests": [{"vars": {"x": "y"}, "expected": "Y"}]}
    assert evaluate(shared, str.upper, save=False).overall_score == 100
    with pytest.raises(EvalError, match=r"\[1\].*inptu"):
        evaluate([cases[0], {"inptu": "b"}], str.upper)


WEAK = """
- {id: sound, input: "6 + 8?", checks: [{type: contains, value: 14},
                                       {type: not_contains, value: x}]}
- {id: echoed, input: "Is it 14 days?", checks: [{type: contains, value: 14 days}]}
- {id: empty, input: q, checks: [{type: regex, value: ".*"}]}
- {id: there, input: q, files: {a.txt: x},
   checks: [{type: file, path: b.txt}, {type: file, path: a.txt}]}
- {id: lax, input: q,
   checks: [{type: verify, command: python3 lax.py}, {type: only_changed, value: a}]}
"""


def test_check_names_each_check_that_cannot_fail(project):
    project.write("lax.py", "pass")
    done = project.run("check", "--suite", project.write("s.yaml", WEAK))
    named = [line.split(": ")[1] for line in done.out.splitlines() if "cannot fail" in line]
    assert [line.partition(" (")[0] for line in named] == [
        "echoed, check 1",
        "empty, check 1",
        "there, check 2",
        "lax, check 1",
    ]
    assert done.code == 1


@pytest.mark.parametrize("path", sorted(CONFIG_DIR.glob("templates/golden*")), ids=lambda p: p.name)
def test_the_starter_suite_has_no_such_check(project, path):
    done = project.run("check", "--suite", project.write("s.yaml", path.read_bytes()))
    assert "[OK] checks" in done.out


LABELS = "id;input;reply;label\na;q;good;Pass\nb;q;good;fail\nc;q;poor;不通过\nd;q;poor;FALSE\n"


@pytest.fixture
def judge(chat_server):
    server = chat_server(lambda call: f"Reason: Hm.\nGrade: {9 if 'good' in call.prompt else 2}")
    server.options = ["--judge", "openai:j", "--judge-base-url", server.url]
    return server


def test_the_judge_is_measured_against_labels(project, judge):
    command = ["judge", project.write("labels.csv", LABELS), *judge.options]
    found = project.run(*command).json
    assert found["agreement"] == {"value": 0.75, "confidence_interval": [0.3006, 0.9544], "n": 4}
    assert (found["on_passes"]["value"], found["on_failures"]["n"]) == (1, 3)
    assert [(each["id"], each["judge"]) for each in found["disagreements"]] == [("b", "pass")]
    assert (
        "you failed it and the judge passed it" in project.run(*command, "--format", "markdown").out
    )


def test_what_the_judge_did_not_grade_is_no_agreement(project, judge):
    judge.answer = lambda call: "Lovely weather."
    done = project.run("judge", project.write("labels.csv", LABELS), *judge.options)
    assert (done.code, done.json["agreement"], len(done.json["ungraded"])) == (3, None, 4)


def test_a_label_that_is_neither_names_its_line(project, judge):
    done = project.run("judge", project.write("l.csv", LABELS + "e;q;x;maybe\n"), *judge.options)
    assert (done.code, "line 6" in done.err, judge.calls) == (2, True, [])
