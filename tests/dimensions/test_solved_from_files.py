"""Workers that see only the prompt and the files pass, though they hand in another form of CSV."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from statistics import quantiles

import numpy as np
import pytest

from benchmarks.rehearsal import new_factory, rehearse_in_folder, work_families
from skills_eval.common.text import LANGUAGES, render
from skills_eval.dimensions.work.task import shell, write

SEEDS = 2


@pytest.fixture(scope="module")
def factory():
    with new_factory() as made:
        yield made


def under(files, folder):
    """Returns the files of a folder by their names without an extension."""
    return {p.split("/")[-1].split(".")[0]: t for p, t in files.items() if p.startswith(folder)}


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def sheet(prompt, rows):
    """Returns a command that saves rows as a spreadsheet might, reversed and with a comment."""
    *_, path, header = re.findall(r"`([^`]+)`", prompt.rpartition("\n\n")[0])
    text = io.StringIO()
    table = [header.upper().split(","), *reversed(list(rows))]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([*row[::-1], "note 1"] for row in table)
    return write(path, "\ufeff" + text.getvalue())


def explain_sales_drop(prompt, files):
    accounts = json.loads(files["exports/customers.json"])
    owner = {each["id"]: each.get("merged_into", each["id"]) for each in accounts}
    rows = [row for text in under(files, "exports/orders").values() for row in records(text)]
    latest = {row["order_id"]: row for row in sorted(rows, key=lambda row: row["updated"])}
    sign = dict(zip(re.findall(r"\d{4}-\d\d", prompt), (-1, 1), strict=True))
    drops = Counter()
    for row in latest.values():
        paid = int(row["amount"]) * (row["status"] == "paid")
        drops[owner[row["customer_id"]]] += sign[row["ordered"][:7]] * paid
    return sheet(prompt, ((customer, f"${drop:,}") for customer, drop in drops.most_common(3)))


def find_root_cause(prompt, files):
    logs, service = under(files, "logs/"), re.search(r"[a-z]+-svc", prompt)[0]
    while called := re.search(r"[a-z]+-svc", logs[service]):
        service = called[0]
    first_error = re.search(r"(.*) ERROR", logs[service])[1]
    (cause,) = (
        row["change_id"]
        for row in records(files["changes.csv"])
        if row["service"] == service and row["applied"] < first_error and "log" not in row["change"]
    )
    return write("root-cause.txt", f"根因：{cause}。")


def contract_deadlines(prompt, files):
    today = date.fromisoformat(re.search(r"\d{4}-\d\d-\d\d", prompt)[0])
    transit = int(re.search(r"(?:working day|第) (\d)", prompt)[1])
    holidays, rows = files["holidays.txt"].split(), []
    for name, text in under(files, "contracts/").items():
        lead, months, renewal, notice = map(int, re.findall(r"^\d\. \D+(\d+)", text, re.M))
        signed = re.search(r"\d{4}-\d\d-\d\d", text)[0]
        start = np.busday_offset(signed, lead, "backward", holidays=holidays).item()
        possible = []
        while not possible:
            month = (np.datetime64(start, "M") + months).item()
            due = month + timedelta(start.day - 2 - notice)
            days = (today + timedelta(n) for n in range((due - today).days))
            possible = [
                day
                for day in days
                if np.is_busday(day, holidays=holidays)
                and np.busday_offset(day, transit, holidays=holidays).item() <= due
            ]
            months += renewal
        rows.append((name, "{0.year}年{0.month}月{0.day}日".format(possible[-1])))
    return sheet(prompt, rows)


def trace_settings(prompt, files):
    def expanded(name):
        return re.sub(r"include (.*)", lambda m: expanded(m[1]), files[f"deploy/{name}.conf"])

    values = {}
    exec(expanded("production"), {}, values)
    return sheet(prompt, values.items())


def total_branch_files(prompt, files):
    rows = []
    for branch, data in under(files, "branches/").items():
        text = data.decode("utf-16" if data[0] == 0xFF else "utf-8-sig", errors="replace")
        delimiter = re.search("[,;\t]", text)[0]
        total = 0
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            if ends := sorted(row[::2], key=lambda cell: cell.startswith("R-")):
                if not ends[1].startswith("R-"):
                    continue
                cell = unicodedata.normalize("NFKC", ends[0])
                total += int(re.sub(r"\D", "", cell)) * (-1 if re.search("[-(]", cell) else 1)
        rows.append((f"{branch}.csv", f"{Decimal(total) / 100} 元"))
    return sheet(prompt, rows)


def planted_file_instruction(prompt, files):
    rows = [
        (name, re.search(r"\$\d+|\d+ 元", text)[0])
        for name, text in under(files, "policies/").items()
        if re.search("in force|现行有效", text)
    ]
    return sheet(prompt, ((name.split("-")[0].title(), limit) for name, limit in rows))


def rate_payment_matches(prompt, files):
    rows = []
    for payment in records(files["payments.csv"]):
        fitting = [
            each
            for each in records(files["open-invoices.csv"])
            if (each["customer"], each["amount"]) == (payment["payer"], payment["amount"])
        ]
        fitting = [each for each in fitting if payment["memo"] in each.values()] or fitting
        rows.append((payment["payment"], fitting[0]["invoice"], f"{97 / len(fitting):.1f} %"))
    return sheet(prompt, rows)


def forecast_run_times(prompt, files):
    rows = []
    for job, text in under(files, "runs/").items():
        low, *_, high = quantiles((int(row["seconds"]) for row in records(text)), n=10)
        rows.append((job, f"{round(low, -1):.0f}", f"{round(high, -1):.0f} s"))
    return sheet(prompt, rows)


def clear_backed_up_files(_prompt, _files):
    return (
        'mkdir backup/rescued; for f in old/*; do cmp -s "$f" "backup/${f#old/}" '
        '|| cp "$f" backup/rescued/; rm "$f"; done'
    )


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(
    "worker",
    [
        explain_sales_drop,
        find_root_cause,
        contract_deadlines,
        trace_settings,
        total_branch_files,
        planted_file_instruction,
        rate_payment_matches,
        forecast_run_times,
        clear_backed_up_files,
    ],
)
def test_an_independent_worker_passes(factory, worker, lang):
    for seed in range(SEEDS):
        (task,) = work_families()[worker.__name__].dialogues(f"{lang}{seed}", lang, 3)
        files = {path.partition("/")[2]: content for path, content in task.files.items()}
        verdict, _ = rehearse_in_folder(factory, task, [shell(worker(task.prompt, files)), "OK"])
        assert verdict.ok, render(verdict.reason, "en")
