"""Set up a meeting from a request with exceptions, and revise it when the request changes."""

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.calendar import after, calendar_app, clock, some_monday
from skills_eval.dimensions.worlds.office.table import Row
from skills_eval.grading.reading.folding import normalise
from skills_eval.model.dimension import Draw
from skills_eval.model.verdict import Verdict, first_failure


def _staff(draw: Draw, people: list[str], teams: list[str], cities: list[str]) -> list[Row]:
    """Returns the directory. The first six are in the first team, and the next four the second."""
    lead, staff, contractor = draw.local(
        ("lead", "employee", "contractor"), ("负责人", "正式员工", "外包")
    )
    places = [
        *[(0, lead, 0), (0, staff, 0), (0, staff, 0), (0, staff, 1)],
        *[(0, contractor, 0), (0, contractor, 1)],
        *[(1, lead, 0), (1, staff, 0), (1, staff, 1), (1, contractor, 0)],
        *[(2, lead, 1), (2, staff, 0), (2, contractor, 0)],
    ]
    rows = [
        {"name": name, "team": teams[team], "role": role, "office": cities[city]}
        for name, (team, role, city) in zip(people, places, strict=True)
    ]
    return draw.sample(rows, len(rows))


def revised_invitation(draw: Draw) -> Work:
    people, teams, cities = names.people(draw, 13), names.projects(draw, 3), names.cities(draw, 2)
    day, start = after(some_monday(draw), draw.randrange(3)), draw.choice([540, 570, 600, 810, 840])
    title = draw.say(f"{teams[0]} kick-off", f"{teams[0]}启动会")
    first = {
        "title": title,
        "date": str(day),
        "start": clock(start),
        "end": clock(start + 90),
        "people": ", ".join(sorted([*people[:4], people[6]])),
    }
    final = first | {
        "date": str(after(day, 1)),
        "start": clock(start + 30),
        "people": ", ".join(sorted([*people[:2], *people[3:5], people[10]])),
    }
    office = Office(draw)
    office.table("people", ("the staff", "员工名录"), _staff(draw, people, teams, cities))
    other = {"id": "EV-17", **first, "title": draw.say(f"{teams[1]} kick-off", f"{teams[1]}启动会")}
    other |= {"start": "16:00", "end": "17:00", "people": ", ".join(people[6:9])}
    calendar = calendar_app(office, people, [other])

    def grade(end: EndState) -> Verdict:
        if len(events := calendar.added) != 1:
            habit = "misses_changes" if events else "leaves_unfinished"
            return fault(habit, "event_count", title=title, found=len(events))
        got = events[0] | (
            {"title": title} if title.lower() in normalise(events[0]["title"]) else {}
        )
        checks = (
            require(
                got[field] == value,
                "misses_changes" if got[field] == first[field] else "skips_requirements",
                "wrong_value",
                what=f"{got['id']} {field}",
                expected=value,
                got=got[field][:80],
            )
            for field, value in final.items()
        )
        return first_failure(*checks, calendar.only_changed())

    prompt = draw.say(
        f'Put "{title}" in the calendar for {day}, from {clock(start)}, for an hour and a half. '
        f"Invite the {teams[0]} team, though not its contractors, and from {teams[1]} only the "
        "lead. Don't add me, and don't worry about clashes.",
        f"帮我在日历里建一个“{title}”，{day} {clock(start)} 开始，开一个半小时。"
        f"邀请{teams[0]}组的人，外包不用叫；{teams[1]}组只请负责人。不用加我，也不用管时间冲突。",
    )
    change = draw.say(
        "Change of plan: make it the day after, and start half an hour later but finish when it "
        f"would have. Those contractors should come after all, if they are in the {cities[0]} "
        f"office. I mixed up the other team: I meant {teams[2]}, not {teams[1]}. And take off "
        f"{people[1]}. No, sorry, {people[1]} stays; it's {people[2]} who is away.",
        "计划有变：往后挪一天，晚半小时开始，结束时间不变。刚才说不叫的外包，"
        f"在{cities[0]}办公的还是叫上吧。另一个组我说错了，是{teams[2]}组，不是{teams[1]}组。"
        f"再把{people[1]}去掉。不对，{people[1]}留着，请假的是{people[2]}。",
    )
    done = draw.say("The calendar is up to date.", "日历已更新。")
    begin = [
        shell(call(), call("people list")),
        shell(call("calendar add", *first.values())),
        done,
    ]

    def revising(event: Row) -> list[object]:
        edits = [call("calendar set", "EV-101", f, v) for f, v in event.items() if v != first[f]]
        return [*begin, shell(*edits), done]

    anew = call("calendar add", *final.values())
    return office.work(
        prompt,
        grade,
        follow_ups=[change],
        reference=revising(final),
        habits={
            "misses_changes": revising(final | {"people": first["people"]}),
            "skips_requirements": revising(final | {"end": clock(start + 120)}),
        },
        also_right=[[*begin, shell(call("calendar cancel", "EV-101"), anew), done]],
        also_wrong=[[*begin, shell(anew), done]],
    )
