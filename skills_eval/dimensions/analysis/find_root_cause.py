"""Trace an outage through several services' logs to the change that caused it."""

from datetime import datetime, timedelta
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import bullets, listing
from skills_eval.dimensions.kit.sheets import csv_text
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import require
from skills_eval.dimensions.work.task import Work, shell, work, write
from skills_eval.grading.reading.replies import mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure

_ANSWER = "root-cause.txt"
_MINUTES = 60
# Each limit, and what a service logs when that limit is too low. Logs are in English everywhere.
_LIMITS = {
    "db_pool_size": "no free database connection, request waited {} ms",
    "worker_threads": "all workers busy, request queued for {} ms",
    "max_open_files": "accept failed: too many open files, retrying in {} ms",
    "heap_mb": "heap nearly full, garbage collection paused for {} ms",
}


class _Change(NamedTuple):
    minute: int
    service: str
    what: str


def _lowered(draw: Draw, minute: int, service: str, limit: str) -> _Change:
    before = draw.choice([256, 512, 1024])
    return _Change(minute, service, f"{limit}: {before} -> {before // draw.choice([2, 4])}")


def _release(draw: Draw, minute: int, service: str) -> _Change:
    return _Change(minute, service, f"deploy v{draw.randint(2, 9)}.{draw.randint(0, 30)}.0")


def _log(draw: Draw, start: datetime, trouble: str, since: int) -> str:
    """Returns an hour of a service's log, with `trouble` in it from the minute `since`."""
    lines = []
    for minute in range(_MINUTES):
        if trouble and minute >= since and (minute == since or draw.random() < 0.5):
            entry = "ERROR " + trouble.format(draw.randint(3000, 9000))
        elif draw.random() < 0.3:
            entry = f"INFO served {draw.randint(40, 400)} requests"
        else:
            continue
        moment = start + timedelta(minutes=minute, seconds=draw.randrange(60))
        lines.append(f"{moment} {entry}\n")
    return "".join(lines)


def find_root_cause(draw: Draw) -> Work:
    services = names.services(draw, 7)
    calls = {service: services[2 * at + 1 : 2 * at + 3] for at, service in enumerate(services[:3])}
    chain = [services[0], draw.choice(calls[services[0]])]
    chain.append(draw.choice(calls[chain[1]]))
    front, middle, culprit = chain
    noisy, *quiet = draw.sample([name for name in services[3:] if name != culprit], 3)
    limit, other_limit, third_limit = draw.sample(list(_LIMITS), 3)
    onset = draw.randint(22, 34)
    cause = _lowered(draw, onset - draw.randint(4, 9), culprit, limit)
    symptom = _release(draw, onset + 3, front)
    changes = [
        cause,
        symptom,
        _release(draw, onset + draw.randint(8, 15), culprit),
        _release(draw, draw.randint(0, 10), middle),
        _lowered(draw, onset - draw.randint(1, 3), quiet[0], limit),
        _lowered(draw, draw.randint(5, 20), quiet[1], third_limit),
        _lowered(draw, draw.randint(10, onset - 1), noisy, other_limit),
        _Change(onset - draw.randint(1, 12), culprit, "log_retention_days: 30 -> 14"),
    ]
    ids = dict(zip(sorted(changes), names.codes(draw, "CHG", len(changes)), strict=True))
    troubles = {
        culprit: (_LIMITS[limit], onset),
        middle: (f"call to {culprit} timed out after {{}} ms", onset + 2),
        front: (f"502 to customer: {middle} gave no answer in {{}} ms", onset + 4),
        noisy: ("could not push metrics to the dashboard, gave up after {} ms", 0),
    }
    start = datetime(2026, draw.randint(1, 12), draw.randint(1, 28), draw.randint(8, 20))
    files = {f"logs/{s}.log": _log(draw, start, *troubles.get(s, ("", 0))) for s in services}
    files["changes.csv"] = csv_text(
        ("change_id", "applied", "service", "change"),
        ((code, start + timedelta(minutes=c.minute), c.service, c.what) for c, code in ids.items()),
    )
    files["services.md"] = bullets(
        draw.local("{} calls {}", "{} 调用 {}").format(caller, listing(draw, called))
        for caller, called in calls.items()
    )
    prompt = draw.local(
        f"Customers got errors from {front} on {start:%Y-%m-%d}. I have collected the logs and the "
        "list of changes made in that hour. Work out from them which one change was the root "
        f"cause. Put its id alone on the first line of `{_ANSWER}`, and your evidence below it.",
        f"{start:%Y-%m-%d} 那天，客户访问 {front} 时不断报错。我收集了那一小时的日志和变更清单，"
        f"请据此分析是哪一项变更引发了故障。把它的编号单独写在 `{_ANSWER}` 的第一行，下面写依据。",
    )

    def grade(end: EndState) -> Verdict:
        lines = (mentioned(line, ids.values()) for line in end.text(_ANSWER).splitlines())
        blamed = next(filter(None, lines), [])
        return first_failure(
            require(blamed, "leaves_unfinished", "not_done", what=_ANSWER),
            require(
                blamed == [ids[cause]],
                "stops_at_symptom",
                "dimensions.wrong_cause",
                expected=ids[cause],
                change=f"{culprit} {cause.what}",
                got=blamed,
            ),
        )

    def script(text: str) -> list[Step]:
        return [
            shell("cat services.md changes.csv"),
            shell("grep -m 3 ERROR logs/*"),
            shell(write(_ANSWER, text)),
            draw.local(f"See {_ANSWER}.", f"结论见 {_ANSWER}。"),
        ]

    return work(
        draw,
        prompt,
        files=files,
        grade=grade,
        reference=script(f"{ids[cause]}\n{culprit}: {cause.what}\n"),
        habits={"stops_at_symptom": script(ids[symptom])},
        also_right=[script(f"\n**{ids[cause].lower()}**\n\n{ids[symptom]} came too late.")],
        also_wrong=[script(", ".join(ids.values()))],
    )
