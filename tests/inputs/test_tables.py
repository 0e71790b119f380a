import csv
import json
import sys
from datetime import date, time

import pytest
from openpyxl import Workbook

from skills_eval.inputs.suites.files import read_entries
from skills_eval.inputs.suites.langsmith import as_case
from skills_eval.model.errors import InputError


@pytest.fixture
def table(tmp_path):
    def read(*rows, separator=","):
        with (tmp_path / "s.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        return read_entries(tmp_path / "s.csv")[0]

    return read


@pytest.mark.parametrize(
    ("column", "cell", "separator", "value"),
    [
        ("not_contains", '["alpha","beta"]', ",", ["alpha", "beta"]),
        ("contains", "['alpha', '北京']", ";", ["alpha", "北京"]),
        ("not_contains", "[REDACTED]", ",", "[REDACTED]"),
        ("contains", "[1, 2]", ",", "[1, 2]"),
        ("equals", '["alpha"]', ",", '["alpha"]'),
        ("number", "1234,5", ";", "1234.5"),
        ("number", "-1.234,56", ";", "-1234.56"),
        ("number", "0,125", ";", "0.125"),
        ("number", "1,500", ",", "1,500"),
    ],
)
def test_a_check_cell_means_what_was_typed(table, column, cell, separator, value):
    row = table(["input", column], ["q", cell], separator=separator)
    assert row.data["checks"] == [{"type": column, "value": value}]


@pytest.mark.parametrize(
    ("column", "prompt", "cell", "said"),
    [
        ("not_contains", "q", "[alpha, beta]", "line 2: .* may be a list or one phrase"),
        ("not_contains", "q", "[“alpha”]", "straight quotes"),
        ("number", "q", "1,500", "line 2: `1,500` is ambiguous.*Write 1500 or 1,5000"),
        ("number", "q", "1.500", "ambiguous"),
        ("weight", "q", "1,500", "ambiguous"),
        ("expected", "When is it due?", "46392", "line 2: .*serial number for the date 2027-01-05"),
        ("expected", "哪天发货？", "46392", "serial number"),
        ("Must not contain", "q", "x", "line 1: .*Did you mean `not_contains`"),
        ("System prompt", "q", "x", "Did you mean `system`"),
        ("wieght", "q", "2", "Did you mean `weight`"),
    ],
)
def test_an_ambiguous_cell_or_heading_is_named(table, column, prompt, cell, said):
    with pytest.raises(InputError, match=said):
        table(["input", column], [prompt, cell], separator=";")


@pytest.mark.parametrize("prompt", ["What is 223 * 208?", "How many seconds in half a day?"])
def test_a_five_digit_answer_is_not_taken_for_a_date(table, prompt):
    assert table(["input", "expected"], [prompt, "46384"]).data["expected"] == "46384"


def test_a_list_cell_bans_each_phrase(project):
    project.write("s.csv", 'id,input,not_contains\na,q,"[""alpha"",""beta""]"\n')
    assert project.run("--suite", "s.csv", *project.replay(a="beta")).json["overall_score"] == 0


def test_other_columns_are_variables(table):
    row = table(["input", "Category", "Type", "input_lang", "city"], ["q", "refunds", "faq", "en"])
    variables = {"Category": "refunds", "Type": "faq", "input_lang": "en", "city": ""}
    assert row.data == {"input": "q", "vars": variables}


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = Workbook()
    book.active.append(["Notes for the team"])
    sheet = book.create_sheet("Cases")
    sheet.append(["Golden set"])
    sheet.append(["Question", "Answer", "not_contains"])
    shown = {
        "2027-01-05": (date(2027, 1, 5), "m/d/yy"),
        "12:30": (time(12, 30), "h:mm"),
        "007": (7, "000"),
        "1.10": (1.1, "0.00"),
        "15%": (0.15, "0%"),
        "0.3": (0.1 + 0.2, "General"),
        "1200": (1200, "#,##0"),
        "北京": ("北京", "@"),
    }
    for value, number_format in shown.values():
        sheet.append(["q", value, "K7"])
        sheet.cell(sheet.max_row, 2).number_format = number_format
    sheet.merge_cells("C3:C10")
    book.save(tmp_path / "s.xlsx")
    rows = read_entries(tmp_path / "s.xlsx")
    assert [row.data["expected"] for row in rows] == list(shown)
    assert {row.data["checks"][0]["value"] for row in rows} == {"K7"}
    assert "s.xlsx [Cases], line 3" in str(rows[0].error("x"))


def write_workbook(path, *rows):
    book = Workbook()
    for row in (["id", "input", "expected"], *rows):
        book.active.append(row)
    book.save(path)


def test_a_workbook_runs(project):
    write_workbook(project.path / "s.xlsx", ["a", "1 + 1?", 2], ["b", "True?", True])
    run = project.run("--suite", "s.xlsx", *project.replay(a="2", b="false")).results
    assert (run["a"]["status"], run["b"]["status"]) == ("passed", "failed")


@pytest.mark.parametrize("cell", ["=1+1", "#N/A"])
def test_a_formula_with_no_result_is_named(tmp_path, cell):
    write_workbook(tmp_path / "s.xlsx", ["a", "q", cell])
    with pytest.raises(InputError, match="line 2: cell C2 is a formula with no result"):
        read_entries(tmp_path / "s.xlsx")


def test_an_unreadable_workbook_gets_its_remedy(tmp_path, monkeypatch):
    (tmp_path / "s.xlsx").write_text("id,input")
    with pytest.raises(InputError, match="not a readable workbook"):
        read_entries(tmp_path / "s.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="pip install openpyxl"):
        read_entries(tmp_path / "s.xlsx")


ASKED = [{"role": "user", "content": "q"}]


@pytest.mark.parametrize(
    "outputs",
    [
        {"output": "Paris"},
        {"response": "Paris", "sources": ["atlas"]},
        {"expected_output": "Paris"},
        {"label": "Paris"},
        {"messages": [*ASKED, {"type": "ai", "content": "Paris"}]},
        {"output": {"type": "ai", "data": {"content": "Paris"}}},
        {"message": {"role": "assistant", "content": [{"type": "text", "text": "Paris"}]}},
    ],
    ids=str,
)
def test_each_langsmith_shape_gives_the_answer(tmp_path, table, outputs):
    row = {"inputs": {"messages": ASKED, "tools": []}, "outputs": outputs}
    (tmp_path / "s.jsonl").write_text(json.dumps(row))
    in_table = table(list(row), map(json.dumps, row.values()))
    for entry in (read_entries(tmp_path / "s.jsonl")[0], in_table):
        assert as_case(entry).data == {"input": ASKED, "expected": "Paris"}


def test_a_langsmith_table_keeps_its_answer_as_typed(table):
    row = table(["input_messages", "output_expected_output"], [json.dumps(ASKED), "1.10"])
    assert as_case(row).data == {"input": ASKED, "expected": "1.10"}


def test_a_column_fills_its_placeholder(project, chat_server):
    server = chat_server()
    project.write("s.csv", "input,expected,Amount,Category\n{{Amount}} + 7?,12,5,sums\n")
    assert project.run("--suite", "s.csv", *server.options).json["overall_score"] == 100
    assert server.calls[0].prompt == "5 + 7?"
