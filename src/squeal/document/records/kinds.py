"""What a short text looks like: a price, a date, a number, or none of these."""

from __future__ import annotations

import re
from functools import lru_cache

from squeal.document.dates import find_dates
from squeal.document.numbers import is_currency, read_numeral

_AGO = re.compile(r"\d+ \w+ ago")
_TIME_OF_DAY = 16  # characters that may stand beside a date
_UNITS = re.compile(r"[^\W\d]+|[^\w.,]")


def kind_of(text: str) -> str:
    """Return "price", "date", "number" or "text"."""
    if len(text) > 50 or not any(map(str.isdigit, text)):
        return "price" if text == "Free" else "text"
    return _kind_with_digits(text)


# A list's values are asked about column by column, several times over, so a cache that holds only some never hits.
@lru_cache(maxsize=65_536)
def _kind_with_digits(text: str) -> str:
    if _AGO.fullmatch(text) or any(
        date.start <= 5 and len(text) - date.end <= _TIME_OF_DAY for date in find_dates(text)
    ):
        return "date"
    if (numeral := read_numeral(text.removeprefix("From ").removeprefix("from "))) is None:
        return "text"
    units = [unit for unit in (numeral.before, numeral.after) if unit not in ("", "%")]
    return "number" if not units else "price" if all(map(is_currency, units)) else "text"


def is_price(text: str) -> bool:
    """Return whether the whole of a text is one price."""
    return kind_of(text) == "price"


@lru_cache(maxsize=4096)
def has_currency(text: str) -> bool:
    """Return whether a text could be part of a price, which is quick enough to ask of all of a page's short texts.

    A sign may stand alone, because the amount is often styled apart.
    """
    return (len(text) == 1 or any(map(str.isdecimal, text))) and any(map(is_currency, _UNITS.findall(text)))
