"""Reading the dates that people write, as ISO dates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from squeal.document.months import MONTHS

ORDERS = ("dmy", "mdy", "ymd")

_YEARS = range(1000, 2400)  # later ones are of another calendar, such as the Thai
# A year of two digits counts from 1930 in spreadsheets, and from 1969 in POSIX. Where they differ, it is unsure.
_FIRST_SHORT_YEARS = (1930, 1969)

_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|[ºo°e])?"
_MONTH = r"(?P<m>(?:[^\W\d_]|[\u0900-\u097f]){2,12})"  # `\w` lacks Devanagari's vowel signs
_YEAR = r"(?P<y>\d{4}|(?<=['’-])\d\d(?!:))(?!\d)"
_GAP = r"[\s.,/'’-]{0,4}"
_OF = rf"{_GAP}(?:(?:of|del?)\s)?"
_CLOCK = r"(?:\d\d:\d\d:\d\d\s(?:\w{3,4}\s|[+-]\d{4}\s)?)?"
_NO_NUMBER_BEFORE, _NO_NUMBER_AFTER = r"(?<!\d)(?<!\d[.,:/–-])", r"(?!\d|[./]\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_NO_NUMBER_BEFORE}(?P<y>\d{{4}})(?P<s>[/.-]) ?(?P<m>\d\d?)(?P=s) ?(?P<d>\d\d?){_NO_NUMBER_AFTER}",
        r"\A(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)(?:T?\d{4}|\Z)",  # 20240304
        r"(?<!\d)(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?)(?!\d)",
        r"(?<!\d)(?P<d>\d\d?) tháng (?P<m>\d\d?),? (?:năm )?(?P<y>\d{4})",
        rf"{_NO_NUMBER_BEFORE}{_DAY}{_OF}{_MONTH}{_OF}{_YEAR}",  # 4th of March, 2024
        rf"\b{_MONTH}{_GAP}{_DAY}(?!\d){_GAP}{_CLOCK}{_YEAR}",  # Mar 4, 2024
        rf"(?<!\d)(?P<y>\d{{4}})[./-] ?{_MONTH}[\s./-]{{1,2}}(?P<d>\d\d?)(?![\d:]|,? \d{{4}})",  # 2024. március 4.
    )
]
_RANGE_START = re.compile(r"(?<![\w:.])\d\d?(?:\.|st|nd|rd|th)? ?(?:[–&-]|to|and) ?\Z")  # of "3 - 5 March 2024"
_DAY_WITH_MONTH = re.compile(  # of "28 Feb - 3 March 2024"
    r"(?<![\w:.])(?:\d\d?(?:\.|st|nd|rd|th)? (\w+)\.?|(\w+)\.? \d\d?(?:st|nd|rd|th)?) ?(?:[–—&-]|to|and|until) ?\Z"
)
_HAS_YEAR = re.compile(r"\d\d").search
_NUMBERS = re.compile(rf"{_NO_NUMBER_BEFORE}(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_NO_NUMBER_AFTER}")


class Mention(NamedTuple):
    """A date in a text. It has several readings when its century or the order of its numbers is unknown."""

    start: int
    end: int
    readings: frozenset[str]

    @property
    def iso(self) -> str | None:
        return min(self.readings) if len(self.readings) == 1 else None


def parse_date(text: str, order: str | None = None) -> str | None:
    """Return the one date in `text`, or None if it has none, several, or one that can be read in two ways.

    `order`, one of `ORDERS`, says how to read a date that is all numbers and does not start with a full year.

    >>> parse_date("Posted on 4th March 2024 at 10:30"), parse_date("03/04/2024"), parse_date("03/04/2024", "dmy")
    ('2024-03-04', None, '2024-04-03')
    """
    text = " ".join(text.split())
    mentions = find_dates(text, order)
    if mentions and _starts_range(text[: mentions[0].start]):
        return None
    found = {mention.iso for mention in mentions}
    return found.pop() if len(found) == 1 else None


def find_dates(text: str, order: str | None = None) -> list[Mention]:
    """Return the dates in `text`, from left to right. Of two that overlap, the first is kept."""
    kept: list[Mention] = []
    if not _HAS_YEAR(text):
        return kept
    for mention in sorted(_mentions(text, order), key=lambda mention: mention.start):
        if mention.readings and (not kept or mention.start >= kept[-1].end):
            kept.append(mention)
    return kept


def _starts_range(before: str) -> bool:
    """Return whether the text before a date makes that date the end of a range."""
    if (start := _DAY_WITH_MONTH.search(before)) and (start[1] or start[2]).lower() in MONTHS:
        return True
    return _RANGE_START.search(before) is not None


def _mentions(text: str, order: str | None) -> Iterator[Mention]:
    for form in _FORMS:
        for match in form.finditer(text):
            yield Mention(*match.span(), frozenset(_iso(match["y"], match["m"], match["d"])))
    for match in _NUMBERS.finditer(text):
        numbers = match.group(1, 3, 4)
        orders = [order] if order else ORDERS
        if not order and match[2] == "." and len(match[4]) == 4 and int(match[3]) <= 12:
            orders = ["dmy"]  # the countries that write dots put the day first
        parts = (dict(zip(letters, numbers, strict=True)) for letters in orders)
        yield Mention(*match.span(), frozenset(iso for part in parts for iso in _iso(part["y"], part["m"], part["d"])))


def _iso(year: str, month: str, day: str) -> Iterator[str]:
    """Yield the dates that these parts may mean, if the calendar has them."""
    years = {first + (int(year) - first) % 100 for first in _FIRST_SHORT_YEARS} if len(year) == 2 else {int(year)}
    month_number = int(month) if month.isdecimal() else MONTHS.get(month.lower())
    for full_year in years:
        if month_number and full_year in _YEARS:
            try:
                yield date(full_year, month_number, int(day)).isoformat()
            except ValueError:
                continue
