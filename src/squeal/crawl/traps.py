"""Recognise spider traps: sites that make up URLs without end. The limits were chosen by judgement, not tuned."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from datetime import date

MAX_URL_LENGTH = 2000
MAX_SEGMENTS = 30
MAX_REPEATED_SEGMENT = 3
MAX_REPEATED_PARAMETER = 2  # the same name with the same value
MAX_PARAMETERS = 20
# Pages in a row that lead nowhere but to the next like them. Plain numbered pages may well be a long book.
MAX_STREAK_OF_CALENDARS = 100
MAX_STREAK_OF_QUERIES = 500
MAX_STREAK = 2000

_NUMBER = re.compile(r"-?\d+")
_VALUE = re.compile(r"=[^&]*")
_DATED = re.compile(r"\b((?:19|20)\d\d)[-/](?:0?[1-9]|1[0-2])\b")
_SESSION = re.compile(r"[?&;](?:sid|\w*sess(?:ion)?_?id)=[^&;?]{8,}", re.IGNORECASE)
_CALENDAR = re.compile(r"calendar|[?&](?:year|month|week|day|date)=", re.IGNORECASE)


def trap_in(url: str) -> str | None:
    """Name the trap that a URL alone gives away, if any."""
    if len(url) > MAX_URL_LENGTH:
        return "overlong URLs"
    address, _, query = url.partition("?")
    segments = address.split("/")[3:]
    if (
        len(segments) > MAX_SEGMENTS
        or _most_repeated([part for part in segments if not part.isdecimal()]) > MAX_REPEATED_SEGMENT
    ):
        return "a path that keeps growing"
    parameters = (query or segments[-1]).split("&")
    if len(parameters) > MAX_PARAMETERS or _most_repeated(parameters) > MAX_REPEATED_PARAMETER:
        return "parameters that keep growing"
    return None


def trap_in_streak(url: str, streak: int) -> str | None:
    """Name the trap, if any, given how many pages in a row have led only to URLs of their own shape."""
    if streak <= MAX_STREAK_OF_CALENDARS:
        return None
    is_endless = is_calendar(url) or streak > (MAX_STREAK_OF_QUERIES if "?" in url else MAX_STREAK)
    return "an endless series" if is_endless else None


def is_calendar(url: str) -> bool:
    """Tell whether a URL names a calendar, or has a date at which nothing can have been published."""
    dated = _DATED.search(url)
    return bool(_CALENDAR.search(url) or (dated and not 1990 <= int(dated[1]) <= date.today().year))


def without_session(url: str) -> str:
    return _SESSION.sub("", url) if "=" in url else url


def fingerprint(digest: bytes, directory: str | None) -> int:
    """Hash a body with its directory, to notice a site that answers every path with the same page."""
    return zlib.crc32((directory or "").encode()) << 24 | int.from_bytes(digest[:3])


def shape(url: str) -> str:
    """Return a URL without its numbers and parameter values, which is what the pages of one series share."""
    return _NUMBER.sub("0", _VALUE.sub("=", url))


def _most_repeated(parts: list[str]) -> int:
    return 1 if len(set(parts)) == len(parts) else max(Counter(parts).values())
