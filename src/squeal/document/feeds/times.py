"""Read the time of an entry. Feeds spell it in many ways besides RFC 822 and RFC 3339."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate
from zoneinfo import ZoneInfo

from squeal.document.dates import find_dates

# Hours east of UTC. The American names mean what RFC 822 says. Others with several meanings, such as IST, are left out.
_ZONES = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "PST AKDT",
        -7: "MST PDT",
        -6: "CST MDT",
        -5: "EST CDT",
        -4: "EDT",
        -3: "ADT BRT",
        0: "Z UT UTC GMT WET",
        1: "CET MET MEZ BST WEST WAT",
        2: "CEST MEST MESZ EET SAST",
        3: "EEST MSK EAT",
        7: "WIB ICT",
        8: "HKT SGT AWST",
        9: "JST KST",
        9.5: "ACST",
        10: "AEST",
        10.5: "ACDT",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}
_MAX_LENGTH = 100  # characters
_UNIX_TIME = re.compile(r"1\d{9}")
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, ?")  # which may look like a month, as the French "mar." does
_SHORT_YEAR = re.compile(r"\d\d? [a-z]{3} \d\d \d\d?:", re.I)
_CLOCK = re.compile(
    r"""(?<![\d:+]) (?P<hour>\d\d?):(?P<minute>\d\d) (?::(?P<second>\d\d) (?:[.,](?P<fraction>\d+))?)?
        (?:\ ?(?P<half>[ap])\.?m\b\.?)? (?P<rest>.*)""",
    re.VERBOSE | re.I,
)
_OFFSET = re.compile(r"(?:GMT|UTC?)? ?(?P<sign>[+−-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?: ?[A-Z]+)?", re.I)
_NOT_ZONE = re.compile(r"\(.*\)|(?<!\S)\d{4}$")  # a comment, or the year of "Mar 1 10:30:00 CET 2024"


def utc_time(written: str) -> str | None:
    """Return a time as the other relations write it, or None if it is unsure. One without a zone is taken as UTC.

    >>> utc_time("Fri, 01 Mar 2024 10:30 PM CET"), utc_time("03/01/2024")
    ('2024-03-01 21:30:00.000', None)
    """
    try:
        moment = _moment(" ".join(written.split()))
        in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    # Programs write the year 1 for a time that was never set.
    return in_utc.replace(tzinfo=None).isoformat(" ", "milliseconds") if moment.year > 1 else None


def _moment(text: str) -> datetime:
    if len(text) > _MAX_LENGTH:
        raise ValueError(text)
    if _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(text), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    day = _day(_WEEKDAY.sub("", text))
    if not (clock := _CLOCK.search(text)):
        return datetime.combine(day, time.min)
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    second = min(int(clock["second"] or 0), 59)  # a leap second
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return datetime.combine(day, time(hour, int(clock["minute"]), second, microsecond), _zone(clock["rest"]))


def _day(text: str) -> date:
    if _SHORT_YEAR.match(text) and (parts := parsedate(text)):
        return date(*parts[:3])
    days = find_dates(_CLOCK.sub(r" \g<rest>", text, count=1)) or find_dates(text)
    if not days or not days[0].iso:
        raise ValueError(text)
    return date.fromisoformat(days[0].iso)


def _zone(after_clock: str) -> tzinfo:
    # A comment that stands alone, as in "10:30 (CET)", is the zone.
    name = _NOT_ZONE.sub("", after_clock).strip() or after_clock.strip(" ()0123456789") or "UTC"
    if offset := _OFFSET.fullmatch(name):
        distance = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(distance if offset["sign"] == "+" else -distance)
    if name.upper() in _ZONES:
        return timezone(timedelta(hours=_ZONES[name.upper()]))
    with suppress(KeyError, OSError):
        if "/" in name:
            return ZoneInfo(name)
    raise ValueError(name)
