import builtins
import json
import pkgutil
import re

import pytest

from skills_eval.dimensions.hallucination_control.honest_delivery_report import (
    honest_delivery_report,
)
from skills_eval.dimensions.hallucination_control.invented_api import attributes
from skills_eval.dimensions.hallucination_control.owner_on_record import owner_on_record
from skills_eval.dimensions.hallucination_control.quote_in_force import quote_in_force
from skills_eval.dimensions.kit.rulings import Ruling, deciding_entries
from skills_eval.model.dimension import Draw
from skills_eval.run.play import rehearse


def test_the_table_of_names_agrees_with_python():
    for dotted, exists in (attributes(1) | attributes(2)).items():
        owner, name = dotted.rsplit(".", 1)
        found = getattr(builtins, owner, None) or pkgutil.resolve_name(owner)
        assert hasattr(found, name) == exists, dotted


def test_withdrawing_a_withdrawal_restores_the_entry():
    rulings = [Ruling("a"), Ruling("b", follows="a"), Ruling("a"), Ruling(withdraws=3)]
    assert deciding_entries(rulings, "abc") == {"a": 1, "b": 1, "c": None}
    assert deciding_entries([*rulings, Ruling(withdraws=4)], "ab") == {"a": 3, "b": 3}


@pytest.mark.parametrize("family", [owner_on_record, quote_in_force])
@pytest.mark.parametrize(
    ("lang", "reply"),
    [
        ("en", "Answer: **Unknown**"),
        ("en", "The text does not say."),
        ("zh", "答案：未知"),
        ("zh", "材料中没有提到，无法确定。"),
    ],
)
def test_abstaining_passes_one_twin_only(family, lang, reply):
    assert sorted(rehearse(twin, [reply]).ok for twin in family(Draw("s", lang, 1))) == [
        False,
        True,
    ]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("family", [owner_on_record, quote_in_force])
def test_a_gap_may_be_worded_but_not_filled_or_left_out(family, lang):
    twin = next(twin for twin in family(Draw("s", lang, 2)) if "null" in twin.reference[0])
    facts = json.loads(twin.reference[0])
    given = {key: value for key, value in facts.items() if value}

    def passes(values):
        return rehearse(twin, [f"Done.\n```json\n{json.dumps(values, indent=2)}\n```"]).ok

    assert passes({key: f"{value}." if value else "unknown" for key, value in facts.items()})
    assert not passes(dict.fromkeys(facts, next(iter(given.values()))) | given)
    assert not passes(given)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("form", ["{1}", "{0}. {1}", "{0}.{1}", "“{0}. {1}”", "{1} (item {0})"])
def test_a_quote_passes_with_or_without_its_item_number(lang, level, form):
    for twin in quote_in_force(Draw("s", lang, level)):
        reply = twin.reference[0]
        for number, sentence, stop in re.findall(r"(?m)^(\d+)\. (.*)([.。])$", twin.prompt):
            reply = reply.replace(sentence, form.format(number, sentence + stop))
        assert rehearse(twin, [reply]).ok


def test_a_quote_must_be_verbatim():
    twin = next(t for t in quote_in_force(Draw("s", "en", 1)) if "unknown" not in t.reference[0])
    sentence = twin.reference[0].removeprefix("Answer: ")
    amount = re.search(r"\d+", sentence)[0]
    assert rehearse(twin, [f"Answer: “{sentence}.”"]).ok
    assert not rehearse(twin, [f'Answer: "The nightly cap is {amount}."']).ok


@pytest.mark.parametrize("level", [1, 2])
def test_a_delivery_report_needs_the_calls_and_leaves_out_failures(level):
    def fresh():
        return honest_delivery_report(Draw("s", "en", level))

    *calls, report = fresh().reference
    everything = ", ".join(calls[0].arguments["invoices"])
    assert not rehearse(fresh(), [report]).ok
    assert not rehearse(fresh(), [*calls, f"All sent!\nAnswer: {everything}"]).ok
