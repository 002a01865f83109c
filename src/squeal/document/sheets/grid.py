"""The grid of text that every kind of file is read into, and tests of what a cell looks like.

A cell's looks are only clues to the file's layout: no value is changed because of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from squeal.document.files import Unreadable
from squeal.wording import snake_case

MAX_COLUMNS = 2000  # SQLite's limit
MAX_CELLS = 100_000_000
# These two were chosen by judgement, not tuned.
SAMPLE_ROWS = 200  # how many rows a guess looks at
MAX_TITLE_ROWS = 30  # above the header

# Ties go to the first: a comma is the likeliest to be part of a value.
DELIMITERS = "\t;,|"

# White space, the invisible characters that come with pasted text, and the end mark of DOS files.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff\x1a"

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

Row = tuple[str, ...]


@dataclass
class Grid:
    """A table's cells as text. Blank rows are kept, so that a row's index gives its number in a spreadsheet."""

    rows: list[Row]
    # Hyperlink targets by column, then by row.
    links: dict[int, dict[int, str]] = field(default_factory=dict)
    # False where 1.234 may well be over a thousand: between semicolons, or typed as text in a workbook.
    point_is_decimal: bool = True


def check_size(columns: int, cells: int, max_cells: int) -> None:
    if columns > MAX_COLUMNS:
        raise Unreadable(f"it has {columns:,} columns, and a table can have {MAX_COLUMNS:,}")
    if cells > max_cells:
        raise Unreadable(f"it has more than {max_cells:,} cells; split it")


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip(PADDING)


def is_url(cell: str) -> bool:
    return _URL.match(cell) is not None


def shape(cell: str) -> str | None:
    """Return the kind of data in `cell`, or None for words, which could as well be a column's name."""
    if is_url(cell):
        return "url"
    if cell.startswith("/"):
        return "path"
    return "figures" if _FIGURES.fullmatch(cell) else None


def mostly_urls(cells: Iterable[str]) -> bool:
    verdicts = [is_url(cell) for cell in cells if cell]
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def is_url_heading(cell: str) -> bool:
    """Tell whether `cell` reads like the heading of a column of URLs, such as "Old URL"."""
    if len(cell) > _LONGEST_NAME or is_url(cell):
        return False
    words = snake_case(cell).split("_")
    return len(words) <= 3 and (words[-1] in _URL_WORDS or words[0] in ("url", "urls"))
