"""Read the values that services put in their JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from squeal.document import read_html
from squeal.helpers.helper import Backlink, Session, Snapshot
from squeal.wording import counted


def as_list(value: object) -> list[Any]:
    """Insist on a list, because looping over `{}` or `""` would pass for an empty answer."""
    if not isinstance(value, list):
        raise TypeError("expected a list")
    return value


def plain_text(html: str | None) -> str | None:
    return None if html is None else read_html(html).text


def links_in(html: str, url: str) -> list[Backlink]:
    return [Backlink(url, dest_url, anchor, excerpt=html) for dest_url, anchor, *_ in read_html(html, url).links]


def capture(timestamp: str, status: str, url: str) -> Snapshot:
    """Make a snapshot from the fields of a CDX record. A repeated capture may have no status."""
    if len(timestamp) != 14:  # `strptime` would make some other time of it
        raise ValueError(f"{timestamp!r} is not a time")
    return Snapshot(str(datetime.strptime(timestamp, "%Y%m%d%H%M%S")), int(status) if status.isdigit() else None, url)


def read_captures(
    session: Session, url: str, records: Sequence[Any], read: Callable[[Any], Snapshot]
) -> list[Snapshot]:
    """Read an index's records. A damaged one stays in it for good, so it must not hide the others."""
    captures, errors = [], []
    for record in records:
        try:
            captures.append(read(record))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            errors.append(error)
    if errors and not captures:
        raise errors[0]
    if errors:
        session.notice(f"{counted(len(errors), 'malformed record')} of {url} left out")
    return captures
