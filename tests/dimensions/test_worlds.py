"""Each world's files say what its facts say."""

import csv
import json
import subprocess
import sys

import pytest

from skills_eval.common.text import LANGUAGES
from skills_eval.dimensions.worlds.documents import documents
from skills_eval.dimensions.worlds.exports import exports
from skills_eval.dimensions.worlds.repository import FILTERS_FILE, SAMPLE, repository
from skills_eval.model.dimension import Draw

pytestmark = pytest.mark.parametrize("lang", LANGUAGES)


def test_the_repository_passes_its_own_tests_and_runs_its_jobs(lang, tmp_path):
    world = repository(Draw("0", lang))
    for path, text in world.files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    for arguments in (["unittest"], ["app.run", "monthly"]):
        subprocess.run([sys.executable, "-m", *arguments], cwd=tmp_path, input=b"a\n", check=True)
    functions = {}
    exec(world.files[FILTERS_FILE], functions)
    assert all(functions[each.name](SAMPLE) == each.result for each in world.filters)


def test_the_last_row_of_each_order_is_the_true_one(lang):
    for seed in range(20):
        world = exports(Draw(str(seed), lang))
        sheets = [text for path, text in world.files.items() if path.endswith(".csv")]
        rows = [row for text in sheets for row in csv.DictReader(text.splitlines())]
        rows.sort(key=lambda row: row["updated"])
        latest = {row["order_id"]: (int(row["amount"]), row["status"]) for row in rows}
        assert latest == {order.id: (order.amount, order.status) for order in world.orders}
        assert len(rows) > len(latest)
        assert len(json.loads(world.files["exports/customers.json"])) == len(world.owners)


def test_one_version_of_each_policy_is_in_force(lang):
    for seed in range(20):
        world = documents(Draw(str(seed), lang))
        in_force = {p for p, text in world.files.items() if "in force" in text or "现行" in text}
        assert in_force == {policy.path for policy in world.policies}
        assert all(str(policy.limit) in world.files[policy.path] for policy in world.policies)
