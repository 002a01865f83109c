"""Recognise sites that make up URLs without end."""

from __future__ import annotations

import re
from collections import Counter

MAX_URL_LENGTH = 2000
MAX_SEGMENTS = 30
MAX_REPEATED_SEGMENT = 3
MAX_REPEATED_PARAMETER = 2  # the same name with the same value
MAX_PARAMETERS = 20
# Pages in a row that lead nowhere but to the next like them. Plain numbered pages may well be a long book.
MAX_STREAK_OF_QUERIES = 100
MAX_STREAK = 2000

_NUMBER = re.compile(r"-?\d+")
_VALUE = re.compile(r"=[^&]*")
_DATED = re.compile(r"calendar|\b\d{4}[-/](?:0?[1-9]|1[0-2])\b", re.IGNORECASE)


def trap_in(url: str) -> str | None:
    """What the URL itself gives away."""
    if len(url) > MAX_URL_LENGTH:
        return "overlong URLs"
    address, _, query = url.partition("?")
    segments = address.split("/")[3:]
    if len(segments) > MAX_SEGMENTS or _most_repeated(segments) > MAX_REPEATED_SEGMENT:
        return "a path that keeps growing"
    parameters = (query or segments[-1]).split("&")
    if len(parameters) > MAX_PARAMETERS or _most_repeated(parameters) > MAX_REPEATED_PARAMETER:
        return "parameters that keep growing"
    return None


def trap_in_streak(url: str, streak: int) -> str | None:
    is_generated = "?" in url or _DATED.search(url)
    return "an endless series" if streak > (MAX_STREAK_OF_QUERIES if is_generated else MAX_STREAK) else None


def shape(url: str) -> str:
    """What the pages of one series share."""
    return _NUMBER.sub("0", _VALUE.sub("=", url))


def _most_repeated(parts: list[str]) -> int:
    return 1 if len(set(parts)) == len(parts) else max(Counter(parts).values())
