"""The records of a page that lists things. This module is cheap to import: it needs no parser.

`candidates` finds repeated structure in a page's `blocks`, `regions` chooses the main list, and `selectors` describes
it. `alignment` matches the records' parts to each other, `columns` reads their `values`, `prices` and `labels`, and
`fields` names them.
"""

from __future__ import annotations

from typing import Any, NamedTuple


class Record(NamedTuple):
    """One item of a list."""

    text: str
    html: str
    link_url: str | None  # the page about it
    fields: dict[str, Any]  # has every field of the list: texts or None, but from JSON any of its values


class Listing(NamedTuple):
    """A list of records, with a selector that gives them."""

    selector: str
    records: list[Record]
