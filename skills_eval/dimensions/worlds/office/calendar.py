"""The calendar app, and the dates of the office."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from skills_eval.dimensions.worlds.office.apps import Office
from skills_eval.dimensions.worlds.office.table import AppError, Parser, Row, Table, key, one_of
from skills_eval.grading.reading.folding import normalise
from skills_eval.model.dimension import Draw

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def some_monday(draw: Draw) -> date:
    return date(2031, 1, 6) + timedelta(weeks=draw.randrange(44))


def after(day: date, days: int) -> date:
    return day + timedelta(days)


def clock(minutes: int) -> str:
    """Returns minutes since midnight as HH:MM."""
    return f"{minutes // 60:02}:{minutes % 60:02}"


def mentions_date(text: str, day: date) -> bool:
    """Returns whether the text has the day and month, in any usual English or Chinese form."""
    d, m = f"0?{day.day}", f"0?{day.month}"
    month = rf"{_MONTHS.split()[day.month - 1]}[a-z]*\.?"
    forms = (
        rf"{m} ?[-/.月] ?{d}",
        rf"{d}[/.]{m}",
        rf"{month} (?:the )?{d}",
        rf"{d}(?:st|nd|rd|th)? (?:of )?{month}",
    )
    return bool(re.search(rf"(?<!\d)(?:{'|'.join(forms)})(?!\d)", normalise(text)))


def _formatted(layout: str, example: str) -> Parser:
    def parse(value: str) -> str:
        try:
            return datetime.strptime(value.strip(), layout).strftime(layout)
        except ValueError:
            raise AppError(f"{value!r}: {example}") from None

    return parse


def attendees(event: Row) -> set[str]:
    return set(event["people"].split(", "))


def calendar_app(office: Office, staff: Sequence[str], events: Iterable[Row]) -> Table:
    """Adds a calendar. An event has an id, title, date, start, end and people."""
    draw = office.draw
    person = one_of(draw, staff)
    time = _formatted("%H:%M", draw.local("write a time as HH:MM", "时间请写成 HH:MM"))
    fields: dict[str, Parser] = {
        "title": str.strip,
        "date": _formatted("%Y-%m-%d", draw.local("write YYYY-MM-DD", "日期请写成 YYYY-MM-DD")),
        "start": time,
        "end": time,
        "people": lambda names: ", ".join(sorted(set(map(person, re.split("[,，、]", names))))),
    }
    table = office.table("calendar", ("everyone's events", "所有人的日程"), events, fields=fields)

    def add(title: str, day: str, start: str, end: str, people: str) -> str:
        values = zip(fields.items(), (title, day, start, end, people), strict=True)
        return table.show(table.add("EV", **{n: parse(value) for (n, parse), value in values}))

    def cancel(name: str) -> str:
        del table.rows[key(table.row(name))]
        return draw.local(f"Cancelled {name}.", f"已取消 {name}。")

    office.command(
        "calendar add TITLE YYYY-MM-DD START END PEOPLE",
        add,
        "Adds an event, without checking for clashes. Times are HH:MM; PEOPLE is NAME,NAME.",
        "新建日程，不检查冲突。时间写成 HH:MM；PEOPLE 是用逗号分隔的姓名。",
    )
    office.command("calendar cancel ID", cancel, "Removes an event.", "取消一个日程。")
    return table
