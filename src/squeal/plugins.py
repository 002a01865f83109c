"""What a plug-in imports, and how installed ones are found. docs/python.md#plug-ins has an example."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import entry_points
from typing import Any

from squeal.document import Document
from squeal.errors import OperationalError
from squeal.helpers.helper import Backlink, Helper, HelperFailed, Hit, Rate, Session, Snapshot, Unanswerable
from squeal.planner.signature import Access, Key
from squeal.relations import page_parts
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.wording import counted

__all__ = [
    "Access",
    "Backlink",
    "Column",
    "Context",
    "Helper",
    "HelperFailed",
    "Hit",
    "Key",
    "Rate",
    "Relation",
    "Request",
    "Session",
    "Snapshot",
    "Unanswerable",
    "page_part",
]


def page_part(name: str, meaning: str, columns: Sequence[Column], read: Callable[[Any], Rows]) -> Relation:
    """Return a relation of `url` and `columns`, where `read(document)` gives the rows of one page, without the URL.

    It fetches the pages that a statement binds, or else reads those that are stored. `read` may run on every core,
    or on Spark, so it should depend on nothing but the document.
    """
    return page_parts.page_part(name, meaning, columns, partial(_checked_rows, name, len(columns), read))


def _checked_rows(name: str, width: int, read: Callable[[Any], Rows], document: Document) -> Rows:
    """Return a plug-in's rows. Its faults are reported with its name and the page."""
    try:
        rows = [tuple(row) for row in read(document)]
    except Exception as error:
        raise OperationalError(f"the plug-in {name} failed on {document.url}: {error!r}") from error
    for row in rows:
        if len(row) != width or not all(isinstance(value, str | int | float | bytes | None) for value in row):
            wanted = f"{counted(width, 'value')} of text, numbers or None"
            raise OperationalError(f"the plug-in {name} gave {repr(row)[:80]} for {document.url}; a row is {wanted}")
    return rows


@dataclass
class Plugins:
    relations: list[Relation] = field(default_factory=list)
    helpers: list[type[Helper]] = field(default_factory=list)


@cache
def find_plugins() -> Plugins:
    """Load the installed plug-ins. A broken one gets a warning: it must not keep the user from their store."""
    found = Plugins()
    installed = entry_points()
    for entry in (*installed.select(group="squeal.relations"), *installed.select(group="squeal.helpers")):
        try:
            loaded = entry.load()
            if entry.group == "squeal.relations" and isinstance(loaded, Relation):
                found.relations.append(loaded)
            elif entry.group == "squeal.helpers" and issubclass(loaded, Helper):
                found.helpers.append(loaded)
            else:
                raise TypeError(f"it does not belong in {entry.group}")
        except Exception as error:
            logging.getLogger("squeal").warning("the plug-in %s is left out: %s", entry.value, error)
    return found
