"""Work out each contract's notice deadline, through a chain of dates that build on each other."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import Sheet
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.dimensions.worlds.exports import companies
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step

_SHEET = Sheet("deadlines.csv", ("contract", "post_by"))
_DAY = timedelta(1)
_CONTRACT = (
    """# Service contract {id} with {party}

Signed: {signed}

1. The first term begins on working day {lead} after signing, not counting the day of signing.
2. The first term lasts {first} months. (A month that begins on 10 March ends on 9 April.)
3. On the day after a term ends, a further term of {renewal} months begins, unless notice was given.
4. To end the contract with a term, notice must arrive by the date {notice} calendar days before
   that term's last day.
""",
    """# 服务合同 {id}（对方：{party}）

签订日期：{signed}

1. 首个合同期从签订后的第 {lead} 个工作日开始，签订当天不计。
2. 首个合同期为 {first} 个月（例如从 3 月 10 日起算，一个月到 4 月 9 日结束）。
3. 如未发出解约通知，每期结束的次日自动续约，每次续 {renewal} 个月。
4. 要在某一期期满时解约，通知最迟须在该期最后一天往前数 {notice} 个自然日的那一天送达。
""",
)


class _Contract(NamedTuple):
    id: str
    party: str
    signed: date
    lead: int
    first: int
    renewal: int
    notice: int


def _working_day(day: date, count: int, holidays: Sequence[date]) -> date:
    """Returns the working day that lies `count` of them after the day, or before if negative."""
    for _ in range(abs(count)):
        day += _DAY if count > 0 else -_DAY
        while day.weekday() > 4 or day in holidays:
            day += _DAY if count > 0 else -_DAY
    return day


def _post_by(contract: _Contract, today: date, transit: int, holidays: Sequence[date]) -> date:
    """Returns the first deadline for posting that has not passed."""
    start, months = _working_day(contract.signed, contract.lead, holidays), contract.first
    while True:
        years, month = divmod(start.month - 1 + months, 12)
        last_day = date(start.year + years, month + 1, start.day) - _DAY
        due = last_day - timedelta(contract.notice)
        arrival = _working_day(due + _DAY, -1, holidays)
        if (posting := _working_day(arrival, -transit, holidays)) >= today:
            return posting
        months += contract.renewal


def contract_deadlines(draw: Draw) -> Work:
    today, transit = date(2026, draw.randint(1, 12), draw.randint(1, 28)), draw.randint(2, 4)
    contracts = [
        _Contract(
            code,
            party,
            # Early in the month, so that every month has the day on which a term begins.
            date(draw.randint(2024, 2025), draw.randint(1, 12), draw.randint(1, 9)),
            lead=draw.randint(3, 7),
            first=draw.choice([6, 12, 18, 24]),
            renewal=draw.choice([3, 6, 12]),
            notice=draw.choice([30, 45, 60, 90]),
        )
        for code, party in zip(names.codes(draw, "K", 6), companies(draw, 3), strict=True)
    ]

    def deadlines(holidays: Sequence[date], transit: int = transit) -> dict[str, date]:
        return {each.id: _post_by(each, today, transit, holidays) for each in contracts}

    # Holidays fall where they matter: just after a signing, and while a letter is on its way.
    holidays = [_working_day(each.signed, 2, ()) for each in draw.sample(contracts, 3)]
    holidays += [
        _working_day(day, 1, ()) for day in draw.sample([*deadlines(holidays).values()], 3)
    ]
    expected = deadlines(holidays)
    files = {
        f"contracts/{c.id}.md": draw.local(*_CONTRACT).format(**c._asdict()) for c in contracts
    }
    files["holidays.txt"] = "".join(f"{day}\n" for day in sorted(set(holidays)))
    prompt = draw.local(
        f"Take today to be {today}. I want to end each contract in `contracts/` as early as is "
        "still possible. Work out, for each, the last day on which I can post the notice "
        "(YYYY-MM-DD; today still counts). Letters are posted on working days only, and arrive on "
        f"working day {transit} after posting. Working days are Monday to Friday, except the dates "
        "in `holidays.txt`. ",
        f"假设今天是 {today}。`contracts/` 里的每份合同，我都想在还来得及的最早一期期满时解约。"
        "请逐份推算最晚哪一天寄出解约通知（格式 YYYY-MM-DD，今天寄也算来得及）。"
        f"信只能在工作日寄出，寄出后的第 {transit} 个工作日送达。"
        "工作日是周一至周五，`holidays.txt` 里的日期除外，没有调休。",
    )

    def script(days: Mapping[str, object]) -> list[Step]:
        return [shell("cat contracts/* holidays.txt"), *_SHEET.handing_in(draw, days.items())]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=files,
        grade=lambda end: _SHEET.grade(end, expected, "skips_steps"),
        reference=script(expected),
        habits={"skips_steps": script(deadlines(holidays, transit=0))},
        also_right=[
            script({f"{k}.md": f"{d.year}/{d.month}/{d.day}" for k, d in expected.items()})
        ],
    )
