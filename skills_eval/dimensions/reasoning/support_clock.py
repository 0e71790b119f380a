"""Convert a time, or count a ticket's minutes in offices in different time zones."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs, table
from skills_eval.dimensions.kit.names import codes, people
from skills_eval.grading.reading.answers import Clock, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

# Minutes east of UTC. None of these cities changes its clocks.
_ZONES = (
    ("Bogota", "波哥大", -300),
    ("Sao Paulo", "圣保罗", -180),
    ("Lagos", "拉各斯", 60),
    ("Nairobi", "内罗毕", 180),
    ("Dubai", "迪拜", 240),
    ("Bangkok", "曼谷", 420),
    ("Shanghai", "上海", 480),
    ("Tokyo", "东京", 540),
)
_DAY = 24 * 60


@dataclass(frozen=True, slots=True)
class _Office:
    """Times are minutes since the midnight that begins day 0, a Monday."""

    name: str
    offset: int
    opens: int
    closes: int
    holiday: int

    def working_minutes(self, start: int, end: int) -> int:
        """Returns the working minutes between two times in UTC."""
        start, end = start + self.offset, end + self.offset
        return sum(
            max(0, min(end, day * _DAY + self.closes) - max(start, day * _DAY + self.opens))
            for day in range(start // _DAY, end // _DAY + 1)
            if day % 7 < 5 and day != self.holiday
        )


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _utc(offset: int) -> str:
    return f"UTC{offset // 60:+}"


def _day(draw: Draw, monday: date, day: int) -> str:
    when = monday + timedelta(day)
    weekday = draw.local("Mon Tue Wed Thu Fri Sat Sun", "周一 周二 周三 周四 周五 周六 周日")
    return f"{when.isoformat()} {weekday.split()[when.weekday()]}"


def _one_call(draw: Draw) -> Dialogue:
    first = draw.randrange(1, len(_ZONES) - 2)
    west, east = _ZONES[first], _ZONES[first + draw.randint(1, 2)]
    here, there, (name,) = draw.local(*west[:2]), draw.local(*east[:2]), people(draw, 1)
    hours, start = (east[2] - west[2]) // 60, draw.randrange(8 * 60, 16 * 60, 15)
    question = draw.local(
        f"A call with {name} starts at {_clock(start)} in {here}. {there} is {hours} "
        f"hour{'s' * (hours > 1)} ahead of {here}. What time does it start in {there}?",
        f"和{name}的电话会议在{here}时间 {_clock(start)} 开始。"
        f"{there}的时间比{here}快 {hours} 小时。"
        f"会议开始时是{there}时间几点？",
    )
    answer = Clock(
        (datetime.combine(date.min, time()) + timedelta(hours=hours, minutes=start)).time()
    )
    return ask(draw, question, answer, draw.local("the 24-hour time", "时间（24 小时制）"))


def _offices(draw: Draw) -> list[_Office]:
    offices = []
    for en, zh, offset in draw.sample(_ZONES, 2):
        # The unused draws stay, as stored runs pair only while the later ones are the same.
        opens, _ = draw.randrange(450, 600, 30), draw.randrange(705, 780, 15)
        closes, _ = draw.randrange(990, 1140, 30), draw.randrange(3)
        offices.append(_Office(draw.local(en, zh), offset, opens, closes, draw.randint(1, 4)))
    return offices


def _history(draw: Draw, offices: list[_Office]) -> tuple[list[tuple[int, str]], list[int]]:
    """Returns the events, timed in UTC, and the minutes that each office is charged."""
    times = [draw.randrange(_DAY // 2, _DAY, 30)]
    for _ in range(3):
        times.append(times[-1] + draw.randrange(900, 2400, 30))
    owner, charged = offices[0], dict.fromkeys(offices, 0)
    events = [
        (times[0], draw.local(f"opened, assigned to {owner.name}", f"创建，分给{owner.name}"))
    ]
    for start, end in pairwise(times):
        charged[owner] += owner.working_minutes(start, end)
        if end == times[-1]:
            words = draw.local("closed", "关闭")
        else:
            owner = draw.choice([office for office in offices if office != owner])
            words = draw.local(f"handed to {owner.name}", f"转给{owner.name}")
        events.append((end, words))
    return events, list(charged.values())


def _charged_minutes(draw: Draw) -> Dialogue:
    offices, (ticket,) = _offices(draw), codes(draw, "TKT", 1)
    monday = date(2025, 1, 6) + timedelta(weeks=draw.randrange(100))
    events, charged = _history(draw, offices)
    log = []
    for moment, words in events:
        zone = draw.choice(offices)
        day, minutes = divmod(moment + zone.offset, _DAY)
        stamp = f"{_day(draw, monday, day)} {_clock(minutes)} {zone.name}"
        log.append(stamp + draw.local(" time: ", "时间：") + words)
    rows = [
        (
            office.name,
            _utc(office.offset),
            f"{_clock(office.opens)}-{_clock(office.closes)}",
            _day(draw, monday, office.holiday),
        )
        for office in offices
    ]
    question = paragraphs(
        draw.local(
            "An office is charged for every minute that it holds a ticket during its own working "
            "hours, Monday to Friday in its local time, except on its holiday.",
            "工单在哪个办事处手上，就按该办事处当地的工作时间计时：周一至周五上班，当地假日不计。",
        ),
        table(
            draw.local(
                ("office", "zone", "hours", "holiday"), ("办事处", "时区", "工作时间", "假日")
            ),
            rows,
        ),
        draw.local(f"History of {ticket}:\n", f"工单 {ticket} 的流转记录：\n") + bullets(log),
        draw.local("How many minutes is each office charged?", "各办事处分别计时多少分钟？"),
    )
    order = listing(draw, (office.name for office in offices))
    form = draw.local(f"the minutes for {order}, in that order", f"{order}的分钟数（按此顺序）")
    return ask(draw, question, Numbers(charged), form)


def support_clock(draw: Draw) -> Dialogue:
    return draw.by_level(_one_call, _charged_minutes)(draw)
