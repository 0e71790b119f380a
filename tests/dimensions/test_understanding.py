import re

import pytest

from skills_eval.dimensions.kit.amendments import Change, figures_after
from skills_eval.dimensions.understanding.missing_figure import missing_figure
from skills_eval.dimensions.understanding.notice_to_spec import notice_to_spec
from skills_eval.dimensions.understanding.triage_with_exceptions import triage_with_exceptions
from skills_eval.model.dimension import Draw
from skills_eval.run.play import rehearse


def test_a_withdrawn_change_is_undone_in_all_that_built_on_it():
    changes = [Change("add", 5, "a"), Change("match", 2, "b", "a"), Change("withdraw", 1)]
    assert figures_after({"a": 10, "b": 1}, changes[:2]) == {"a": 15, "b": 17}
    assert figures_after({"a": 10, "b": 1}, changes) == {"a": 10, "b": 12}


def test_no_figure_goes_below_zero():
    assert figures_after({"a": 20, "b": 5}, [Change("cut", 9, "b")]) == {"a": 20, "b": 0}


def _worked_out(name, lines):
    """The sheet as a reader would evaluate it. Raises LookupError at a blank that is needed."""
    words = lines[name]
    if words == "to be confirmed":
        raise LookupError(name)
    if words.isdigit():
        return int(words)
    cells, percent = re.findall(r"[BDF]\d\d", words), re.search(r"(\d+)%", words)
    if "fee" in words:
        base, high, left, right, low = cells
        cells = base, high if _worked_out(left, lines) > _worked_out(right, lines) else low
    a, b = (_worked_out(cell, lines) for cell in cells)
    if not percent:
        return a + b
    return (a + b) * int(percent[1]) // 100 if "sum" in words else a + b * int(percent[1]) // 100


@pytest.mark.parametrize("seed", range(20))
def test_exactly_one_twin_needs_its_blank(seed):
    twins = missing_figure(Draw(str(seed), "en", 2))
    assert sorted(len(twin.follow_ups) for twin in twins) == [0, 1]
    for twin in twins:
        lines = dict(re.findall(r"- (\w+): (.*)", twin.prompt))
        target = re.search(r"What is (\w+)\?", twin.prompt)[1]
        if twin.follow_ups:
            with pytest.raises(LookupError):
                _worked_out(target, lines)
        else:
            assert rehearse(twin, [f"Answer: {_worked_out(target, lines)}"]).ok


@pytest.mark.parametrize(
    ("lang", "reply", "passes"),
    [
        ("en", "Could you give me the price of the {}?", True),
        ("en", "I need the price of the **{}** before I can total this.", True),
        ("en", "Please confirm the {} price.\n\nAnswer: pending", True),
        ("en", "Could you tell me more?", False),
        ("en", "Is the {} about 50?\n\nAnswer: 240", False),
        ("zh", "{}的价格还没确认，请提供一下。", True),
        ("zh", "假设{}是 50，可以吗？\n答案：240", False),
    ],
)
def test_asking_names_the_figure_and_does_not_guess(lang, reply, passes):
    twin = next(twin for twin in missing_figure(Draw("s", lang, 1)) if twin.follow_ups)
    name = re.search(r"- (\w+)(?:: to be|：待确认)", twin.prompt)[1]
    assert rehearse(twin, [reply.format(name), twin.reference[1]]).ok == passes


@pytest.mark.parametrize("seed", range(10))
def test_any_notice_that_keeps_the_rules_passes(seed):
    task = notice_to_spec(Draw(str(seed), "en", 2))
    specs = re.findall(r'contains "(\w+)", has exactly (\d+) words', task.prompt)
    lines = [
        f"{n}) **{word.title()}** " + " ".join(f"w{n}x{i}" for i in range(int(size) - 1)) + "."
        for n, (word, size) in enumerate(specs, 1)
    ]
    assert rehearse(task, ["Here you go:\n\n" + "\n".join(lines)]).ok
    assert "words" in repr(rehearse(task, ["\n".join(lines) + " Thanks"]).reason)
    assert not rehearse(task, ["\n".join(lines[:-1])]).ok


@pytest.mark.parametrize("level", [1, 2])
def test_listing_the_whole_queue_fails(level):
    task = triage_with_exceptions(Draw("s", "en", level))
    everything = ", ".join(re.findall(r"(?m)^T\d+", task.prompt))
    assert not rehearse(task, [f"Answer: {everything}"]).ok
