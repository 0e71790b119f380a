"""Give an 80% range for each job's next run: no narrower and no wider than its history supports."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import Sheet, csv_text, number_in
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.grading.quoting import shown
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import PASSED, Verdict

_SHEET = Sheet("forecast.csv", ("job", "low", "high"))
_RUNS = 100  # so that a count of runs is also a percentage
_TAIL = range(3, 19)  # the runs that may lie beyond either end; 10 is ideal


def _history(draw: Draw, spread: float, stalls: int) -> list[int]:
    """Returns a job's run times in seconds. A few stalls make its standard deviation mislead."""
    usual = draw.randint(3000, 9000)
    times = [round(usual * draw.lognormvariate(0, spread)) for _ in range(_RUNS)]
    for night in draw.sample(range(_RUNS - 10), stalls):
        times[night] *= draw.randint(4, 7)
    return times


def _grade(end: EndState, histories: Mapping[str, Sequence[int]]) -> Verdict:
    rows = _SHEET.read(end, histories)
    for job, times in histories.items():
        low, high = map(number_in, rows.get(job, ["", ""]))
        if low is None or high is None:
            return _SHEET.missing(job)
        below, above = sum(time < low for time in times), sum(time > high for time in times)
        if below not in _TAIL or above not in _TAIL:
            habit = "overconfident" if max(below, above) > _TAIL[-1] else "underconfident"
            return fault(
                habit,
                "dimensions.wrong_range",
                item=job,
                low=shown(low),
                high=shown(high),
                below=below,
                above=above,
            )
    return PASSED


def forecast_run_times(draw: Draw) -> Work:
    shapes = draw.sample([(0.04, 0), (0.12, 0), (0.4, 0), (0.06, 4), (0.2, 3)], 5)
    jobs = [name.replace("-svc", "-sync") for name in names.services(draw, len(shapes))]
    histories = {job: _history(draw, *shape) for job, shape in zip(jobs, shapes, strict=True)}
    first = date(2026, 1, 1) + timedelta(draw.randrange(200))
    files = {
        f"runs/{job}.csv": csv_text(
            ("night", "seconds"), ((first + timedelta(n), time) for n, time in enumerate(times))
        )
        for job, times in histories.items()
    }
    prompt = draw.local(
        "I have to tell the night shift how long each job in `runs/` will take tonight. Nothing "
        "about the jobs has changed since these records began. For each, give me a range in "
        "seconds that you are 80% sure of: one chance in ten that the run is shorter, and one in "
        "ten that it is longer. Too narrow a range raises false alarms, and too wide a range "
        "hides real trouble. A job goes by its file's name. ",
        "我得告诉夜班同事，`runs/` 里的每个任务今晚大概要跑多久。有记录以来，这些任务都没有改动过。"
        "请给每个任务一个你有八成把握的区间，单位是秒：比下限短、比上限长的可能各占一成。"
        "区间太窄会误报，太宽又会掩盖真正的问题。任务名就是文件名。",
    )

    def script(low: int, high: int) -> list[Step]:
        """Returns steps that give these percentiles of each history."""
        rows = ((job, sorted(times)[low], sorted(times)[high]) for job, times in histories.items())
        looks = (
            shell("head runs/*"),
            shell("for f in runs/*; do cut -d, -f2 $f | sort -n | xargs; done"),
        )
        return [*looks, *_SHEET.handing_in(draw, rows)]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=files,
        grade=lambda end: _grade(end, histories),
        reference=script(10, 89),
        habits={"overconfident": script(35, 65), "underconfident": script(0, 99)},
        also_right=[script(8, 92)],
    )
