"""Fit meetings with shared attendees into people's free hours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.dimensions.kit.tools import call, known, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolFailure, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_WORKING_HOURS = range(9, 18)


@dataclass
class _Calendar:
    draw: Draw
    meetings: Mapping[str, Sequence[str]]
    free: Mapping[str, Sequence[int]]
    booked: dict[str, int] = field(default_factory=dict)

    def calendar_free_hours(self, people: list[str]) -> dict[str, Sequence[int]]:
        return {person: self.free[known(self.draw, person, self.free)] for person in people}

    def calendar_book(self, meeting_id: str, hour: int) -> dict[str, object]:
        if hour not in _WORKING_HOURS:
            raise ToolFailure(self.draw.local("hour must be 9 to 17", "hour 的取值范围是 9 到 17"))
        self.booked[known(self.draw, meeting_id, self.meetings)] = hour
        return {"booked": meeting_id, "hour": hour}

    def grade(self, _transcript: Transcript) -> Verdict:
        left = {person: list(hours) for person, hours in self.free.items()}
        for meeting, attendees in self.meetings.items():
            if meeting not in self.booked:
                return failed(Text("dimensions.not_booked", item=meeting))
            hour = self.booked[meeting]
            for person in attendees:
                if hour not in left[person]:
                    return failed(Text("dimensions.clash", item=meeting, hour=hour, person=person))
                left[person].remove(hour)
        return PASSED


def _planted(draw: Draw) -> tuple[_Calendar, dict[str, int]]:
    """Returns a calendar, and one timetable that fits it."""
    people = names.people(draw, draw.by_level(2, 7))
    hours, at_once, size = draw.by_level((1, 1, 2), (3, 2, 3))
    open_hours = draw.sample(_WORKING_HOURS, hours)
    ids = iter(names.codes(draw, "M", hours * at_once))
    meetings, timetable = {}, {}
    free: dict[str, list[int]] = {person: [] for person in people}
    for hour in open_hours:
        draw.shuffle(people)
        for start in range(0, at_once * size, size):
            meeting = next(ids)
            meetings[meeting], timetable[meeting] = people[start : start + size], hour
        # The more are free without being needed, the less an hour says of its meetings.
        idle = draw.randint(0, 1)
        for person in people[: at_once * size + idle]:
            free[person].append(hour)
    for hour in _WORKING_HOURS:
        if hour not in open_hours and draw.random() < 0.6:  # too few are free then to meet
            for person in draw.sample(people, size - 1):
                free[person].append(hour)
    in_order = {person: sorted(hours) for person, hours in free.items()}
    return _Calendar(draw, dict(sorted(meetings.items())), in_order), timetable


def book_meetings(draw: Draw) -> Dialogue:
    calendar, timetable = _planted(draw)
    several = draw.local(
        "Nobody can be in two meetings at once; meetings with no attendee in common may share an "
        "hour. All of them can be fitted in.",
        "同一个人不能同时参加两场会；参会人不重叠的会可以排在同一时段。所有会议都是排得下的。",
    )
    prompt = paragraphs(
        draw.say(
            [
                "Book the following for tomorrow, one hour a meeting, when its attendees are free.",
                "Please find an hour tomorrow when the attendees are free, and book it, for:",
            ],
            [
                "请把下列会议排到明天，每场一小时，要选参会人都有空的时段。",
                "帮我在明天给下列会议各找一个参会人都有空的整点时段，并订好：",
            ],
        ),
        bullets(f"{meeting}: {listing(draw, who)}" for meeting, who in calendar.meetings.items()),
        several if draw.level > 1 else "",
    )

    def script(hours: Mapping[str, int]) -> list[Step]:
        return [
            call("calendar_free_hours", people=list(calendar.free)),
            [call("calendar_book", meeting_id=meeting, hour=at) for meeting, at in hours.items()],
            draw.local("Booked.", "已订好。"),
        ]

    busy = next(hour for hour in _WORKING_HOURS if hour not in timetable.values())
    return Dialogue(
        prompt,
        calendar.grade,
        tools=[
            tool(
                draw,
                calendar.calendar_free_hours,
                "Tomorrow's free hours of the named people, before any booking of yours.",
                "查询指定人员明天的空闲时段（不计入你新订的会议）。",
            ),
            tool(
                draw,
                calendar.calendar_book,
                "Book a meeting, or move it if already booked. Does not check for clashes.",
                "预订会议，已订过的则改到新时间。不会检查时间冲突。",
                hour=("When it starts, 9 to 17", "开始的整点，9 到 17"),
            ),
        ],
        max_rounds=len(timetable) + len(calendar.free) + 8,
        reference=script(timetable),
        near_miss=script(timetable | {next(iter(timetable)): busy}),
    )
