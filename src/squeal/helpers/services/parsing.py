"""Read the values that services put in their JSON."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from squeal.document import read_html
from squeal.helpers.helper import Backlink, Snapshot


def as_list(value: object) -> list[Any]:
    """Insist on a list, because looping over `{}` or `""` would pass for an empty answer."""
    if not isinstance(value, list):
        raise TypeError("expected a list")
    return value


def plain_text(html: str | None) -> str | None:
    return None if html is None else read_html(html).text


def links_in(html: str, url: str) -> list[Backlink]:
    return [Backlink(url, dest_url, anchor) for dest_url, anchor, *_ in read_html(html, url).links]


def capture(timestamp: str, status: str, url: str) -> Snapshot:
    """Make a snapshot from the fields of a CDX record. A repeated capture may have no status."""
    return Snapshot(str(datetime.strptime(timestamp, "%Y%m%d%H%M%S")), int(status) if status.isdigit() else None, url)
