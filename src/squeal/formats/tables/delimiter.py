"""Works out what separates the cells of a text file.

`csv.Sniffer` will not do: it splits a list of URLs at their commas, and title rows mislead it.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, islice

from squeal.formats.tables.grid import PADDING, Unreadable
from squeal.formats.tables.shapes import is_url, names_urls

NONE = "\0"  # decoding lets no NUL through, so splitting at it leaves lines whole

# Ties go to the first: a comma is the likeliest to be part of a value.
_CANDIDATES = "\t;,|"
_BY_NAME = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": NONE}
_SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_ROWS = 200

Rows = Sequence[list[str]]


def parse_delimiter(given: str) -> str:
    delimiter = _BY_NAME.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise Unreadable(f"{given!r} cannot be a delimiter: give one character, tab or none")
    return delimiter


def guess_delimiter(text: str, notices: list[str]) -> str:
    samples = {candidate: _sample(text, candidate) for candidate in _CANDIDATES}
    for delimiter in sorted(samples, key=lambda candidate: _regularity(samples[candidate]), reverse=True):
        rows = samples[delimiter]
        if _is_table(rows, delimiter):
            return delimiter
        if _is_even(rows):
            notices.append(f"every line was split at {delimiter!r}; if that is part of the URLs, pass --delimiter none")
            return delimiter
    return NONE


def _sample(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=delimiter, skipinitialspace=True)
    rows = (row for row in reader if "".join(row).strip(PADDING) and not _is_comment(row))
    return list(islice(rows, _SAMPLE_ROWS))


def _is_comment(row: list[str]) -> bool:
    """A comment's commas say nothing about the table, but a header may read "#,url" or "# url,title"."""
    if not re.match(r"\s*#.", row[0]):
        return False
    names = [cell.strip("# ").lower() for cell in row]
    return not (len(names) > 1 and "url" in names and all(map(str.isidentifier, names)))


def _regularity(rows: Rows) -> tuple[float, int]:
    """The share of rows that split into the same number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 0))


def _is_table(rows: Rows, delimiter: str) -> bool:
    """Whether the rows show that `delimiter` parts cells, and does not just occur in some values."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return False
    start = rows.index(split[0])
    urls = list(dropwhile(lambda row: not is_url(row[0].strip(PADDING)), rows))
    if len(rows) - len(urls) <= start:
        # No header splits, so the data must speak for itself.
        clear = sum(not _may_be_one_url(row, delimiter) for row in urls if len(row) > 1)
        return 2 * clear >= len(urls) or (clear > 0 and (delimiter == "\t" or len(split) == len(urls)))
    if len(rows) == 1 or any(map(names_urls, split[0])):
        return True
    return len(split) > 1 and 2 * len(split) > len(rows) - start


def _may_be_one_url(row: list[str], delimiter: str) -> bool:
    if any(cell.startswith(("http://", "https://")) for cell in row[1:]) and "?" not in row[0]:
        return False
    return not re.search(r"\s", delimiter.join(row).partition(" #")[0].strip(" ")) and "/" in row[0]


def _is_even(rows: Rows) -> bool:
    """Whether all rows below any titles split alike, as the commas inside URLs seldom do."""
    table = list(dropwhile(lambda row: len(row) == 1 and not is_url(row[0]) and not names_urls(row[0]), rows))
    return len(table) > 1 and len(table[0]) > 1 and all(len(row) == len(table[0]) for row in table)
