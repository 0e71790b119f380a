"""Flips show the same conversation before and after, and trials show what the agent did."""

import json
import re
import sys

import pytest

from skills_eval.model.comparison import Comparison, Flip
from skills_eval.model.transcript import Message, ToolCall
from skills_eval.reports.content.flips import flips
from skills_eval.reports.content.limits import SCREEN
from skills_eval.reports.content.turns import turns
from skills_eval.reports.links import with_links
from tests.reports import harbour
from tests.reports.test_content import assert_in_order, said, words


def drawn(before, after):
    flip = Flip("a", "d", 1, 0, "?", "", "", "", before, after)
    return list(flips(Comparison(verdict="regressed", flipped=[flip]), SCREEN))[1]


def test_a_real_regression_is_told_in_every_format(spoiled, project):
    for form in ("terminal", "markdown", "html"):
        flipped = said(spoiled, form).partition("Tasks that flipped")[2].partition("Dimensions")[0]
        assert_in_order(
            flipped, "book-berth", "safe to come in", "high_water", "≠", "Tool call wind"
        )
        assert_in_order(flipped, "gate-code", "gate's code", "≠", "cannot share", "It is 4417.")
        assert_in_order(flipped, "Noted.", "Which boat", "≠", "The Heron.", "The blue one.")
        assert "At six" not in flipped
        trend = words(project.run("trend", "--format", form).out)
        fall = [f"Fell in run {spoiled.run_id}", f"100.0 to {spoiled.overall_score:.1f}"]
        assert_in_order(
            trend, *fall, "Broken cases: 3", "from 100.0 to 0.0", "AGENTS.md (modified)"
        )
        assert "Slow decline" not in trend
    page = words(project.run("show", "--format", "html").out)
    assert "A dashed line marks a fall" in page
    assert "Fell in run" not in page  # the top has told it


def test_a_missing_call_leaves_a_gap_and_the_rest_stay_paired():
    def conversation(*names):
        calls = [Message("assistant", "", [ToolCall(name)]) for name in names]
        return [Message("user", "Go."), *calls, Message("assistant", "Done.")]

    pair = drawn(conversation("look", "check", "pay"), conversation("look", "pay"))
    assert [turn.tool for turn in pair.shared] == ["", "look"]
    tools = [[turn and turn.tool for turn in step.sides] for step in pair.steps]
    assert tools == [["check", None], ["pay", "pay"], ["", ""]]


def test_system_prompts_reasoning_call_ids_and_the_order_of_keys_are_no_difference():
    before = [Message("assistant", "", [ToolCall("t", {"a": 1, "b": 2}, "x")], reasoning="Hm.")]
    before.insert(0, Message("system", "Be brief."))
    pair = drawn(before, [Message("assistant", "", [ToolCall("t", {"b": 2, "a": 1}, "y")])])
    assert (pair.steps, pair.footnote.key) == ([], "reports.same_transcripts")


def test_a_difference_deep_in_a_long_reply_stays_in_sight():
    sides = ([Message("assistant", f"{'a' * 900} {word} {'z' * 900}")] for word in ("yes", "no"))
    [step] = drawn(*sides).steps
    assert " yes " in step.before.text
    assert " no " in step.after.text


@pytest.mark.parametrize("ids", [("1", "2"), ("", "")], ids=["by id", "by order"])
def test_parallel_calls_are_paired_with_their_results(ids):
    calls = [ToolCall("look", {"n": n}, name) for n, name in enumerate(ids)]
    results = [Message("tool", f"result {n}", tool_call_id=name) for n, name in enumerate(ids)]
    found = turns([Message("assistant", "", calls), *results[:: -1 if ids[0] else 1]])
    assert [turn.text for turn in found] == ['{"n": 0}', "result 0", '{"n": 1}', "result 1"]


def test_ids_are_linked_but_not_words_or_numbers_that_look_like_them():
    text = "The ferry case mends 3 of them in tide-2 too: ferry, 3, 天气 查询 and 4 more."
    pieces = list(with_links(text, {"ferry", "3", "tide-2", "天气 查询"}))
    assert [piece for piece, link in pieces if link] == ["tide-2", "ferry", "3", "天气 查询"]
    assert "".join(piece for piece, _ in pieces) == text


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")
def test_a_folder_trial_shows_its_calls_and_a_diff(project, chat_server):
    suite = harbour.set_up(project, chat_server(harbour.answer), [harbour.FOLDER_CASE])
    project.write("AGENTS.md", harbour.HASTY)
    text = words(project.run(*suite, "--format", "terminal").out)
    assert "calls: write_file; files: fees.csv (modified)" in text
    page = project.run("show", "--format", "html").out
    [trial] = json.loads(re.search('id="data">(.*?)</script>', page)[1])["trials"]
    [conversation] = trial["conversations"]
    assert ["tool_call", "write_file"] in [turn[0:3:2] for turn in conversation["turns"]]
    assert_in_order(conversation["files"][0][2], "-day,5", "+night,14")
