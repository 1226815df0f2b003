"""Dates as people write them. Each becomes a number of days since 1 January 1970."""

import re
from datetime import UTC, datetime, timedelta

from dtml.datasets.grid import Cell

MONTHS = "january february march april may june july august september october november december"
MONTH = {word: n for n, name in enumerate(MONTHS.split(), 1) for word in (name, name[:3])} | {"sept": 9}
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?\s?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
DAY, NAME, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
SPELLINGS = [
    re.compile(spelling + TIME, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark){YEAR}",
        rf"(?!\d\.\d\d?\.\d\d$)(?P<first>\d\d?)\. ?(?P<next>\d\d?)\. ?{YEAR}",  # 1.2.10 is a version
        rf"{DAY}[- ]{NAME},?[- ]{YEAR}",
        rf"{NAME} {DAY},? {YEAR}",
    )
]


def read_date(cell: Cell, day_first: bool) -> float | None:
    """Days since 1970, with the time as a fraction. A time with a zone is moved to UTC.

    >>> read_date("02/01/1970", True), read_date("02/01/1970", False), read_date("1 Jan 1970 6:00 pm", True)
    (1.0, 31.0, 0.75)
    """
    moment = read_moment(cell, day_first)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400 if moment else None


def read_moment(cell: Cell, day_first: bool) -> datetime | None:
    match = next(filter(None, (spelling.fullmatch(str(cell)) for spelling in SPELLINGS)), None)
    if match is None:
        return None
    part = match.groupdict("")
    if "first" in part:
        part["day"], part["month"] = (part["first"], part["next"])[:: 1 if day_first else -1]
    year, hour = int(part["year"]), int(part["hour"] or 0)
    if len(part["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    if part["half"]:
        hour = hour % 12 + 12 * (part["half"].lower() == "pm")
    try:
        month = MONTH.get(part["month"].lower()) or int(part["month"])
        zone = datetime.fromisoformat(f"2000-01-01T00{part['zone'].upper().replace('UTC', 'Z')}").tzinfo
        moment = datetime(year, month, int(part["day"]), hour, int(part["minute"] or 0), tzinfo=zone)
        return moment + timedelta(seconds=float(part["second"] or 0))
    except (ValueError, OverflowError):
        return None


def is_date(cell: Cell) -> bool:
    return read_date(cell, True) is not None or read_date(cell, False) is not None
