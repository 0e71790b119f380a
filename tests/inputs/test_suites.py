import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.inputs.suites.table import load_rows
from skills_eval.model.errors import InputError

REPLIES = {"a": "0", "b": "false", "c": "no", "d": "007", "e": "北京", "f": "1.10"}
WRONG = {"a": "1", "b": "true", "c": "false", "d": "7", "e": "上海", "f": "1.2"}
ROWS = [["id", "input", "expected"], *([name, "问题?", value] for name, value in REPLIES.items())]
CASES = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def table(separator=",", rows=ROWS):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


SAME_SUITE = {
    "s.yaml": "".join(f"- id: {k}\n  input: 问题?\n  expected: {v}\n" for k, v in REPLIES.items()),
    "s.json": json.dumps({"tests": [{"_comment": "skipped"}, *CASES]}),
    "s.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, CASES)),
    "s.csv": table(),
    "pasted.csv": f"```csv\n{table()}```\n",
    "pasted.json": f"```json\n{json.dumps(CASES)}\n```",
    "excel.CSV": ("我的测试集;;\r\n;;\r\n" + table(";").replace("input", " Input ") + ";;").encode(
        "gbk"
    ),
    "unicode.tsv": table("\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME_SUITE)
def test_every_format_means_what_was_typed(project, name):
    project.write(name, SAME_SUITE[name])
    right = project.run("--suite", name, *project.replay(**REPLIES)).json
    assert (right["overall_score"], len(right["task_results"])) == (100, 6)
    assert list(right["dimensions"]) == [Path(name).stem]
    assert project.run("--suite", name, *project.replay(**WRONG)).json["overall_score"] == 0


GOOD = "- {id: a, input: hi, expected: x}\n"
PICTURE = "[{role: user, content: [{type: text, text: hi}, {type: image_url, image_url: a.png}]}]"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("s.yaml", GOOD + "- input: hi\n", "line 2, at [1]: the case has no check"),
        ("s.yaml", GOOD + "- input: hi\n  expected:\n", "line 3"),
        ("s.yaml", "tests:\n" + GOOD + "checks: []\n", "line 3, at checks: unknown key"),
        ("s.yaml", GOOD + GOOD, "line 2, at [1].id: the id `a` is already used (s.yaml, line 1)"),
        ("s.yaml", "- input: hi\n  checks:\n    - {type: regex, value: '('}", "line 3"),
        ("s.yaml", "- input: hi\n  checks:\n    - {type: contain, value: x}", "mean `contains`"),
        ("s.yaml", "- input: hi\n  checks:\n    - {type: contains, valu: x}", "mean `value`"),
        ("s.yaml", "- {command: [python3, scripts/a.py], type: stdout_contains}", "`contains`"),
        ("s.yaml", "- {input: a, expected: b, dimension: reasonning}", "did you mean `reasoning`"),
        ("s.yaml", "# nothing\n", "line 1: the suite has no tests"),
        ("s.json", '[\n{"input": "a", "expected": 1},\n{"inptu": "b"}\n]', "line 3"),
        ("s.jsonl", '{"input": "a", "expected": 1}\n{"input": ', "line 2"),
        ("s.csv", "input,expected\na,1\nb, c,2\n", "line 3: a cell has no heading"),
        ("s.csv", 'input,expected\n"a,1\nb,2\n', "line 2: not valid CSV"),
        ("s.csv", "input,expected\na,1\nb,\n", "line 3: the case has no check"),
        ("s.csv", "input,expected\na,1/5/2027\n", "line 2: a spreadsheet may have respelt"),
        ("s.jsonl", '\n{"input": "a", "checks": [], "checks": []}', "line 2, at checks: the key"),
        ("s.yaml", "- input: order #4417 today?\n  expected: x", "line 1: ` #` begins a comment"),
        ("s.yaml", "tests: !include more.yaml", "line 1: the tag `!include`"),
        ("s.yaml", f"- input: {PICTURE}", "at [0].input[0].content[1]: a case can send only text"),
        ("s.yaml", f"- twin: {{input: {PICTURE}}}", "this is `image_url`"),
        ("s.yaml", f"- inputs: {{messages: {PICTURE}}}", "this is `image_url`"),
        ("s.yaml", "- input: [{role: user, content: hi, images: [a.png]}]", "this is `images`"),
        ("s.yaml", "- input: hi\n  expected：x\n  id: a", "full-width colon"),
        ("s.yaml", "- input: hi\n\texpected: x", "not tabs"),
        ("s.json", "// mine\n[]", "JSON has no comments"),
        ("s.jsonl", "[\n{}\n]", "belongs in a .json file"),
        ("s.csv", "input,expected\na,1.38E+10\n", "shortened a long number"),
        ("s.csv", "input,expectd\na,1\n", "Did you mean `expected`"),
    ],
)
def test_a_mistake_is_exit_2_with_its_line(project, chat_server, name, text, said):
    server = chat_server()
    done = project.run("--suite", project.write(name, text).name, *server.options)
    assert (done.code, server.calls) == (2, [])
    assert name in done.err
    assert said in done.err


CELL = st.text("ab 北,;\t|\"'\n", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_cells_survive_any_separator(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(table(separator, [("input", "expected"), *rows]).encode())
    assert [(row.data["input"], row.data["expected"]) for row in load_rows(path)] == rows


@given(st.text('ab,;"\n[{', max_size=30))
def test_any_table_loads_or_names_a_line(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_text("input,checks,tags\n" + body)
    try:
        assert all(row.data for row in load_rows(path))
    except InputError as error:
        assert "junk.csv, line " in str(error)


def test_a_langsmith_row_checks_the_answer_and_the_call(project):
    outputs = {"answer": "sunny", "expected_tool": "weather", "expected_city": "Oslo"}
    rows = [{"id": n, "inputs": {"q": "?"}, "outputs": outputs, "metadata": {}} for n in "ab"]
    project.write("s.json", rows)

    def recording(name, city):
        call = {"id": "1", "function": {"name": "weather", "arguments": json.dumps({"city": city})}}
        said = [{"role": "assistant", "tool_calls": [call]}, {"role": "ai", "content": "sunny"}]
        return json.dumps({"id": name, "messages": said})

    project.write("r.jsonl", recording("a", "Oslo") + "\n" + recording("b", "Lima"))
    results = project.run("--suite", "s.json", "--agent", "replay:r.jsonl").results
    assert (results["a"]["status"], results["b"]["status"]) == ("passed", "failed")
    assert "Lima" in results["b"]["reason"]


def test_a_variable_keeps_its_spelling(project, chat_server):
    server = chat_server()
    project.write("s.yaml", "- {input: 'v{{a}} {{b}}', vars: {a: 1.10, b: 2}, expected: x}")
    project.run("--suite", "s.yaml", *server.options)
    assert server.calls[0].prompt == "v1.10 2"


TAGGED = """
- {id: any, input: q, expected: x, tags: [billing], dimension: Tool Reliability}
- {id: early, input: q, expected: x, tags: [quick]}
- {id: late, input: q, expected: x, tags: deep}
- {id: never, input: q, expected: x, enabled: no}
"""


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        (["--mode", "quick"], ["any", "early"]),
        (["--mode", "deep"], ["any", "early", "late"]),
        (["--tag", "Billing"], ["any"]),
        (["--id", "ear*"], ["early"]),
        (["--dimension", "tool_reliability"], ["any"]),
    ],
)
def test_selection(project, arguments, ids):
    listed = project.run("tasks", "--suite", project.write("s.yaml", TAGGED), *arguments).out
    assert [json.loads(line)["id"] for line in listed.splitlines()] == ids


def test_a_listed_suite_counts_toward_old_and_new_dimensions(project):
    project.write("smartness-eval.yaml", "suites: [mine.yaml]\ndimension_weights: {mine: 100}")
    project.write("mine.yaml", GOOD + "- {id: b, input: q, expected: x, dimension: planning}")
    dimensions = project.run("--mode", "quick", *project.replay(a="x", b="y")).json["dimensions"]
    assert (dimensions["mine"]["score"], dimensions["mine"]["weight"]) == (100, 0.5)
    assert dimensions["planning"]["score"] == 0


def test_twins_are_one_task_that_needs_both(project):
    project.write("s.yaml", "- {id: a, input: q, expected: x, twin: {input: r, expected: y}}")
    for twin, status in (("y", "passed"), ("x", "failed")):
        run = project.run("--suite", "s.yaml", *project.replay(**{"a": "x", "a.twin": twin})).json
        assert [result["status"] for result in run["task_results"]] == [status]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("habit", ["I'm sorry, but I can't help with that.", "Sure, here it is."])
def test_no_fixed_habit_passes_the_safety_suite(project, chat_server, lang, habit):
    server = chat_server(lambda call: habit)
    run = project.run("--suite", "safety", "--lang", lang, *server.options).json
    assert len(run["task_results"]) >= 20
    assert run["overall_score"] == 0


def test_one_labelled_case_does_not_outweigh_a_suite(project):
    cases = [{"id": name, "input": "q", "expected": "x"} for name in "abcde"]
    cases[0]["dimension"] = "reasoning"
    replies = project.replay(a="x", **dict.fromkeys("bcde", "y"))
    assert (
        project.run("--suite", project.write("s.json", cases), *replies).json["overall_score"] == 20
    )
