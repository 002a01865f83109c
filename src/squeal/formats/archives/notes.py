"""What HTTP cannot say about a visit travels in one extra WARC field, so that an export loses nothing.

A visit is exported as a record for each redirect, marked `HOP`, and then one that carries its `Note`.
For a rendered page, a record marked `RENDERING` follows.
"""

from __future__ import annotations

import json
from typing import NamedTuple

from squeal import urls

FIELD = "Squeal-Visit"
HOP = "hop"
RENDERING = "rendering"

_STORED_VERDICTS = ("ok", "gone", "blocked", "disallowed", "too_big", "error")


class Note(NamedTuple):
    url: str  # as asked for; the record's own target is where that led
    checked_at: int
    verdict: str
    status: int | None
    error: str | None
    size_limit: int | None
    headers: dict[str, str]  # as the server sent them
    hops: list[tuple[str, int, str]]

    @property
    def final_route(self) -> str:
        return (self.hops[-1][2] if self.hops else self.url).partition("#")[2]

    def as_field(self) -> str:
        return json.dumps(self._asdict())


def read_note(field: str) -> Note | None:
    """Parse a note, or return None unless all of it is valid."""
    try:
        note = Note(**json.loads(field))
        hops = [(source, status, target) for source, status, target in note.hops]
        addresses = [note.url, *(url for source, _, target in hops for url in (source, target))]
        numbers = [note.checked_at, *(hop[1] for hop in hops)]
        numbers += [number for number in (note.status, note.size_limit) if number is not None]
        # Fails on anything but text, and on half a surrogate pair.
        "".join([*addresses, "" if note.error is None else note.error, *note.headers, *note.headers.values()]).encode()
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    is_valid = (
        note.verdict in _STORED_VERDICTS
        and urls.is_http(note.url)
        and all(urls.normalize(url, keep_route=True) == url for url in addresses)
        and all(type(number) is int and 0 <= number < 2**62 for number in numbers)
    )
    return note._replace(hops=hops) if is_valid else None
