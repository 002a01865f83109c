"""What a capture comes to once its body is parsed: the same as if that reply had just been fetched."""

from __future__ import annotations

from dataclasses import replace

from squeal.apps.archives.redirects import Response
from squeal.formats.archives.captures import Capture
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.store.writer import Visit


async def outcomes_of(capture: Capture, parsers: Parsers, maxpage: int) -> list[Response]:
    reply, note = capture.reply, capture.note
    if note and note.verdict != "ok":
        visit = Visit(reply.url, reply.url, capture.at, note.verdict, reply.status, note.error, reply.headers)
        visit.size_limit, next_url = note.size_limit, reply.location
    else:
        visit, next_url = await outcome_of(reply, capture.at, parsers, maxpage)
    visit.imported = True
    if note is None or next_url:
        return [Response(visit, next_url)]
    # An exported visit has its chain with it, and stands for its first sighting and its last.
    times = sorted({capture.at, max(capture.at, note.checked_at)})
    return [
        Response(replace(visit, url=note.url, hops=note.hops, at=at, checked_at=min(at, note.checked_at)))
        for at in times
    ]
