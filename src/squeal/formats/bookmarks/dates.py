"""The ways in which bookmark files write a time."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FROM_1601 = 11_644_473_600 * 10**6
_YEAR_3000 = 32_503_680_000 * 10**6
_NUMBER = re.compile(r"(-?\d{1,20})(?:\.\d*)?", re.ASCII)
_SPELLINGS: tuple[Callable[[str], datetime], ...] = (
    lambda text: datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text).removesuffix(" UTC")),
    lambda text: datetime.strptime(text, "%d/%b/%Y:%H:%M:%S %z"),
    parsedate_to_datetime,
)


def parse_time(value: object) -> int | None:
    """Microseconds since 1970, or None if the value says that there is no time. Raises ValueError.

    A number's size tells its unit: no bookmark was made before 1973 or after 3000.

    >>> {parse_time(value) for value in (1600000000, "1600000000000", 13244473600000000, "2020-09-13T12:26:40Z")}
    {1600000000000000}
    """
    text = "" if value is None else str(value).strip()
    if number := _NUMBER.fullmatch(text or "0"):
        return _from_number(int(number[1]))
    for parse in _SPELLINGS:
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            time = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)
            if time < _YEAR_3000:
                return time if time > 0 else None
    raise ValueError(text)


def iso_time(time: int) -> str:
    return (_EPOCH + timedelta(microseconds=time)).isoformat().replace("+00:00", "Z")


def _from_number(number: int) -> int | None:
    if number <= 0:
        return None
    if _FROM_1601 < number < _YEAR_3000:
        return number - _FROM_1601  # Chrome's
    for time in (number * 10**6, number * 1000, number, number // 1000):
        if 10**14 <= time < _YEAR_3000:
            return time
    raise ValueError(number)
