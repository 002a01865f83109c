"""What a cell looks like. These are clues to a file's layout; no value is changed because of them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from squeal.formats.names import snake_case

_URL = re.compile(
    r"""[a-z][a-z0-9+.-]{0,30}:// | mailto:
    | (?://)? (?: localhost | \d{1,3}(?:\.\d{1,3}){3}
              | (?:[\w-]{1,63}\.){1,10} (?!(?:url|uri|href)$) [^\W\d_]{2,24}   # page.url names a column
              ) (?::\d+)? (?:[/?\#]|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FIGURES = re.compile(r"[-+$€£(]*\.?\d[\d\s.,:/'TZ+-]*+[%$€£)]?")
_URL_WORDS = {"url", "uri", "href", "link", "address", "website", "site", "domain", "page"}
_LONGEST_NAME = 40


def is_url(cell: str) -> bool:
    return _URL.match(cell) is not None


def shape(cell: str) -> str | None:
    """The kind of data in `cell`, or None for words, which could as well be a column's name."""
    if is_url(cell):
        return "url"
    if cell.startswith("/"):
        return "path"
    return "figures" if _FIGURES.fullmatch(cell) else None


def mostly_urls(cells: Iterable[str]) -> bool:
    verdicts = [is_url(cell) for cell in cells if cell]
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def names_urls(cell: str) -> bool:
    """Whether `cell` reads like the heading of a column of URLs, such as "Old URL"."""
    if len(cell) > _LONGEST_NAME or is_url(cell):
        return False
    words = snake_case(cell).split("_")
    return len(words) <= 3 and (words[-1] in _URL_WORDS or words[0] in ("url", "urls"))
