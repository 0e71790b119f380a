"""Fit a visitor's sessions into busy calendars in the right order, and again when one falls out."""

from itertools import combinations

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.calendar import (
    after,
    attendees,
    calendar_app,
    clock,
    some_monday,
)
from skills_eval.dimensions.worlds.office.table import Row
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_HOURS = range(9, 17)
_ORDER = ((0, 1), (1, 2), (0, 4), (1, 4), (2, 4), (3, 4))  # the first comes before the second
_SESSIONS = (
    ("Safety briefing", "Lab tour", "Demo", "Contract review", "Wrap-up"),
    ("安全须知", "参观实验室", "产品演示", "合同评审", "总结会"),
)


def _two_plans(draw: Draw) -> tuple[list[int], list[int]]:
    """Returns two valid starting hours for each session. They differ for the tour and the demo."""
    while True:
        first, second = (sorted(draw.sample(_HOURS, 5)) for _ in range(2))
        for plan in (first, second):
            plan.insert(3, plan.pop(draw.randrange(4)))
        if first[1] != second[1] and first[2] <= second[1]:
            return first, second


def _overlap(one: Row, other: Row) -> bool:
    return one["start"] < other["end"] and other["start"] < one["end"]


def _span(hour: int) -> Row:
    return {"start": clock(hour * 60), "end": clock(hour * 60 + 60)}


def schedule_visit(draw: Draw) -> Work:
    *hosts, visitor = names.people(draw, 6)
    titles, day = draw.local(*_SESSIONS), str(after(some_monday(draw), draw.randrange(5)))
    plan, other_plan = _two_plans(draw)
    busy = []
    for host, *free in zip(hosts, plan, other_plan, strict=True):
        free.append(draw.choice(_HOURS))
        title = draw.say(["Client call", "Interviews"], ["客户电话", "面试"])
        taken = (hour for hour in _HOURS if hour not in free)
        busy += [{"title": title, "date": day, **_span(hour), "people": host} for hour in taken]
    ids = sorted(names.codes(draw, "EV", len(busy)))
    busy = [{"id": name, **event} for name, event in zip(ids, busy, strict=True)]
    office = Office(draw)
    calendar = calendar_app(office, [*hosts, visitor], busy)

    def sessions(host: str) -> list[Row]:
        return [event for event in calendar.added if host in attendees(event)]

    def setback(_: Transcript) -> str:
        booked = [event["start"] for event in sessions(hosts[1])]
        hour = int(booked[0][:2]) if booked else plan[1]
        busy.append(busy[0] | _span(hour) | {"id": "EV-99", "people": hosts[1]})
        busy[-1]["title"] = draw.local("Called away", "临时外出")
        calendar.rows["EV-99"], calendar.original["EV-99"] = dict(busy[-1]), dict(busy[-1])
        start, end = _span(hour).values()
        return draw.local(
            f"{hosts[1]} has been called away from {start} to {end} that day. Rework the plan.",
            f"{hosts[1]}那天 {start} 到 {end} 临时要外出，请重新安排。",
        )

    def grade(end: EndState) -> Verdict:
        for host, title in zip(hosts, titles, strict=True):
            if len(sessions(host)) != 1:
                return fault(
                    "leaves_unfinished", "event_count", title=title, found=len(sessions(host))
                )
        events = [sessions(host)[0] for host in hosts]
        slots = [_span(hour) | {"date": day} for hour in _HOURS]
        habit = "ignores_dependencies"
        outside = [e["id"] for e in events if not any(s.items() <= e.items() for s in slots)]
        pairs = [(e, b) for e in events for b in busy if b["people"] in attendees(e)]
        clashes = [
            [a["id"], b["id"]] for a, b in (*pairs, *combinations(events, 2)) if _overlap(a, b)
        ]
        early = [(a, b) for a, b in _ORDER if events[a]["end"] > events[b]["start"]]
        return first_failure(
            require(not outside, habit, "outside_hours", ids=outside),
            *(fault(habit, "clash", ids=pair) for pair in clashes),
            *(fault(habit, "out_of_order", first=titles[a], then=titles[b]) for a, b in early),
            calendar.only_changed(),
        )

    listed = "\n".join(f"- {titles[n]}: {hosts[n]}" for n in draw.sample(range(5), 5))
    prompt = draw.say(
        f"{visitor} visits us on {day}, from 09:00 to 17:00. Plan the day and put it in the "
        f"calendar: five one-hour sessions, each starting on the hour, with {visitor} and its "
        f"host.\n{listed}\nNobody enters the lab before the safety briefing, the demo builds on "
        "the tour, and the wrap-up comes last. The hosts' other events cannot move.",
        f"{visitor}将在 {day} 的 09:00 到 17:00 来访。请排好当天的行程并写进日历：共五场，"
        f"每场一小时、整点开始，参加人是{visitor}和该场的接待人。\n{listed}\n"
        "听完安全须知才能进实验室，产品演示要排在参观之后，总结会放在最后。接待人已有的日程不能动。",
    )
    done = draw.say("The day is planned.", "行程已排好。")

    def booking(hours: list[int]) -> list[str]:
        return [
            call("calendar add", title, day, *_span(hour).values(), f"{host},{visitor}")
            for title, host, hour in zip(titles, hosts, hours, strict=True)
        ]

    def replanning(hours: list[int]) -> list[Step]:
        moves = [
            call("calendar set", f"EV-{101 + n}", field, time)
            for n, hour in enumerate(hours)
            if hour != plan[n]
            for field, time in _span(hour).items()
        ]
        return [
            shell(call(), call("calendar list")),
            shell(*booking(plan)),
            done,
            shell(*moves),
            done,
        ]

    return office.work(
        prompt,
        grade,
        follow_ups=[setback],
        reference=replanning(other_plan),
        habits={"ignores_dependencies": replanning([plan[0], other_plan[1], *plan[2:]])},
        also_wrong=[[shell(*booking(plan)), done, done]],
    )
