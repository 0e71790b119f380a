"""Count, or minimise, a ticket's minutes as it passes between offices in different time zones."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs, table
from skills_eval.dimensions.kit.names import codes, people
from skills_eval.dimensions.reasoning.relay import earliest_end, end_by_moving
from skills_eval.grading.reading.answers import Clock, Number, Numbers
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
    ("Mumbai", "孟买", 330),
    ("Kathmandu", "加德满都", 345),
    ("Honolulu", "檀香山", -600),
    ("Phoenix", "菲尼克斯", -420),
    ("Accra", "阿克拉", 0),
    ("Karachi", "卡拉奇", 300),
    ("Brisbane", "布里斯班", 600),
)
_WHOLE_HOURS = _ZONES[:8]
_DAY = 24 * 60
_TICK = 5  # minutes; every time and duration is a multiple


@dataclass(frozen=True, slots=True)
class _Office:
    """Times are minutes since the midnight that begins day 0, a Monday."""

    name: str
    offset: int
    shifts: tuple[tuple[int, int], ...]
    holiday: int

    def working_minutes(self, start: int, end: int) -> int:
        """Between two times in UTC."""
        start, end = start + self.offset, end + self.offset
        return sum(
            max(0, min(end, day * _DAY + closes) - max(start, day * _DAY + opens))
            for day in range(start // _DAY, end // _DAY + 1)
            if day % 7 < 5 and day != self.holiday
            for opens, closes in self.shifts
        )

    def done_at(self, start: int, minutes: int) -> int:
        """When work taken up at `start` ends, both in UTC, in a week without days off."""
        day, now = divmod(start + self.offset, _DAY)
        while True:
            for opens, closes in self.shifts:
                begins = max(now, opens)
                if begins + minutes <= closes:
                    return day * _DAY + begins + minutes - self.offset
                minutes -= max(0, closes - begins)
            day, now = day + 1, 0


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _utc(offset: int) -> str:
    hours, minutes = divmod(abs(offset), 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours}" + (f":{minutes}" if minutes else "")


def _day(draw: Draw, monday: date, day: int) -> str:
    when = monday + timedelta(day)
    weekday = draw.local("Mon Tue Wed Thu Fri Sat Sun", "周一 周二 周三 周四 周五 周六 周日")
    return f"{when.isoformat()} {weekday.split()[when.weekday()]}"


def _one_call(draw: Draw) -> Dialogue:
    first = draw.randrange(1, len(_WHOLE_HOURS) - 2)
    west, east = _WHOLE_HOURS[first], _WHOLE_HOURS[first + draw.randint(1, 2)]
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
    for en, zh, offset in (
        draw.sample(_ZONES, len(_ZONES)) if draw.level == 3 else draw.sample(_WHOLE_HOURS, 2)
    ):
        opens, lunch = draw.randrange(450, 600, 30), draw.randrange(705, 780, 15)
        closes = draw.randrange(990, 1140, 30)
        halves = ((opens, lunch), (lunch + draw.choice([45, 60, 90]), closes))
        shifts = halves if draw.level == 3 else ((opens, closes),)
        offices.append(_Office(draw.local(en, zh), offset, shifts, draw.randint(1, 4)))
    return offices


def _hours(draw: Draw, office: _Office) -> str:
    return listing(draw, (f"{_clock(opens)}-{_clock(closes)}" for opens, closes in office.shifts))


def _hard_round(draw: Draw) -> tuple[dict[_Office, int], int, int]:
    """Reviews, their start and the fewest minutes, which rearranging an order does not find."""
    while True:
        work = {office: draw.randrange(120, 400, _TICK) for office in _offices(draw)}
        steps = [
            [(office.done_at(now, minutes) - now) // _TICK for now in range(0, _DAY, _TICK)]
            for office, minutes in work.items()
        ]
        start = draw.randrange(360 // _TICK)
        end = earliest_end(steps, start)
        # Were every review as quick as it can be, adding up would give the answer.
        if end - start > sum(map(min, steps)) and all(
            end_by_moving(draw.sample(steps, len(steps)), start) > end for _ in range(6)
        ):
            return work, start * _TICK, (end - start) * _TICK


def _quickest_round(draw: Draw) -> Dialogue:
    work, start, fewest = _hard_round(draw)
    question = paragraphs(
        draw.local(
            f"A change request is ready at {_clock(start)} UTC. Each of these offices must review "
            "it once, one office at a time, in any order. An office works on it only during its "
            "own hours (local time, every day) and keeps it, over breaks and nights, until its "
            "review is done. Handing it on takes no time.",
            f"一份变更申请在 UTC {_clock(start)} 提交，下列办事处都要各审一次，顺序不限，"
            "但同一时间只能由一处审。各处只在自己的工作时间（当地时间，每天如此）内审核，"
            "遇到午休或下班就暂停，审完才能转出。转交不花时间。",
        ),
        table(
            draw.local(
                ("office", "zone", "hours", "review (minutes)"),
                ("办事处", "时区", "工作时间", "审核用时（分钟）"),
            ),
            [(o.name, _utc(o.offset), _hours(draw, o), minutes) for o, minutes in work.items()],
        ),
        draw.local(
            "With the best order, how many minutes pass until the last review is done?",
            "按最优顺序流转，从提交到全部审完最少要经过多少分钟？",
        ),
    )
    return ask(draw, question, Number(fewest), draw.local("the minutes", "分钟数"))


def _history(draw: Draw, offices: list[_Office]) -> tuple[list[tuple[int, str]], list[int]]:
    """The events, timed in UTC, and the minutes that each office is charged."""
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
            _hours(draw, office),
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
    return draw.by_level(_one_call, _charged_minutes, _quickest_round)(draw)
