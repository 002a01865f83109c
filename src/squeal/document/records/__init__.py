"""The records of a page that lists things. This module is cheap to import: it needs no parser.

`candidates` finds repeated structure in a page's `blocks`, `regions` chooses the main list, and `selectors` describes
it. `alignment` matches the records' parts to each other, `columns` reads their values, and `fields` names them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Record(NamedTuple):
    """One item of a list."""

    text: str
    html: str
    link_url: str | None  # the page about it
    fields: dict[str, str | None]  # has every field of the list


class Field(NamedTuple):
    """A field of a list's records, and where it stands in the HTML of each."""

    name: str
    selector: str | None  # None if no selector gives exactly the field
    attribute: str | None  # None for the element's text
    is_url: bool


@dataclass
class Listing:
    """A list of records, with a selector that gives them."""

    selector: str
    records: list[Record]
    describe_fields: Callable[[], list[Field]]

    @cached_property
    def fields(self) -> list[Field]:
        """Few callers need the fields' selectors, so they are worked out on demand."""
        return self.describe_fields()
