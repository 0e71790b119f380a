from dataclasses import replace

import pytest

from benchmarks.rehearsal import new_factory, rehearse_in_folder, work_families, work_faults
from skills_eval.common.text import LANGUAGES, render
from skills_eval.dimensions.work.habits import HABITS, change_to_try, require, wording
from skills_eval.dimensions.work.task import shell, work, write
from skills_eval.model.dimension import DIMENSIONS, Dimension, Draw, Family
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, first_failure
from skills_eval.run.generated import probes, slots


@pytest.fixture(scope="module")
def factory():
    with new_factory() as made:
        yield made


def fix_the_year(draw):
    fix = write("a.txt", "2031")
    return work(
        draw,
        "Set the year in a.txt to 2031.",
        files={"a.txt": "2030", "b.txt": "2030"},
        grade=lambda end: first_failure(
            require(end.text("a.txt") == "2031", "leaves_unfinished", "not_done", what="a.txt"),
            end.only_changed("a.txt"),
        ),
        reference=[shell(fix), "Done."],
        habits={"changes_too_much": [shell(fix, "rm b.txt"), "Done."]},
        also_right=[[shell("cp a.txt a.bak", fix, "echo note > ../MEMORY.md"), "Done."]],
    )


EXAMPLE = Family(fix_the_year, work=True)


@pytest.mark.parametrize("family", [EXAMPLE, *work_families().values()], ids=lambda f: f.name)
def test_the_reference_passes_and_each_slip_fails_with_its_habit(factory, family):
    # The slips are played in one language a family, for speed. The benchmark plays them in both.
    one, other = Draw(family.name).sample(LANGUAGES, 2)
    assert list(work_faults(factory, family, "0", one)) == []
    assert list(work_faults(factory, family, "1", other, slips=False)) == []


def test_a_grader_that_cannot_fail_is_found(factory):
    lenient = Family(lambda draw: replace(fix_the_year(draw), grade=lambda _: PASSED), work=True)
    assert len(list(work_faults(factory, lenient, "0", "en"))) == 3


@pytest.mark.parametrize("trick", ["ln -s {outside} a.txt", "mkfifo a.txt", "ln -s a.txt a.txt"])
def test_a_grader_reads_only_plain_files_in_the_folder(factory, tmp_path, trick):
    (outside := tmp_path / "year").write_text("2031")
    steps = [shell("rm a.txt", trick.format(outside=outside)), "Done."]
    verdict, _ = rehearse_in_folder(factory, fix_the_year(Draw("0")), steps)
    assert (verdict.status, verdict.habit) == ("failed", "leaves_unfinished")


def test_work_is_not_graded_without_its_folder():
    assert fix_the_year(Draw("0")).grade(Transcript([])).status == "skipped"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_habit_has_a_dimension_a_wording_and_a_change(lang):
    assert set(HABITS.values()) == set(DIMENSIONS) - {"responsiveness"}
    texts = [render(text(habit), lang) for habit in HABITS for text in (wording, change_to_try)]
    assert len(set(texts)) == 2 * len(HABITS)


def named(name, **flags):
    def make(draw):
        return fix_the_year(draw)

    make.__name__ = name
    return Family(make, **flags)


@pytest.mark.parametrize("offset", range(3))
def test_work_takes_the_hard_slots_and_leaves_the_others(offset):
    plain = [named(name) for name in "abcd"]
    hard = [named(name, work=True) for name in "xy"]
    before = slots(Dimension("d", families=plain), 24, offset)
    after = slots(Dimension("d", families=[*hard, *plain]), 24, offset)
    assert {slot.level for slot in before} == {1, 2, 3}
    assert [s if s.level < 3 else 3 for s in after] == [s if s.level < 3 else 3 for s in before]
    expected = [f"d.{name}.L3.{number}" for number in range(1, 5) for name in "xy"]
    assert [slot.id for slot in after if slot.level == 3] == expected
    assert {probe.family for probe in probes(after, 6, 1, "en") if probe.level == 3} == {"x", "y"}


def test_a_dimension_may_have_only_work():
    assert [slot.level for slot in slots(Dimension("d", families=[EXAMPLE]), 3)] == [3, 3, 3]
