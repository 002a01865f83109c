"""What a capture comes to once its body is parsed: the same as if that reply had just been fetched."""

from __future__ import annotations

from dataclasses import replace

from squeal.apps.archives.redirects import Response
from squeal.formats.archives.captures import Capture
from squeal.pages.parsers import Parsers
from squeal.pages.reading import read_into
from squeal.store.writer import Visit


async def outcomes_of(capture: Capture, parsers: Parsers, maxpage: int) -> list[Response]:
    reply, note = capture.reply, capture.note
    visit = Visit(reply.url, reply.url, capture.at, reply.verdict, reply.status, reply.error, reply.headers)
    visit.imported, next_url = True, reply.location
    if note and note.verdict != "ok":
        visit.verdict, visit.error, visit.size_limit = note.verdict, note.error, note.size_limit
    elif reply.verdict == "too_big":
        visit.size_limit = maxpage
    elif not reply.location and (reply.verdict == "ok" or reply.body):
        next_url = await read_into(visit, reply.body, parsers)
    if note is None or next_url:
        return [Response(visit, next_url)]
    # An exported visit has its chain with it, and stands for its first sighting and its last.
    times = sorted({capture.at, max(capture.at, note.checked_at)})
    return [
        Response(replace(visit, url=note.url, hops=note.hops, at=at, checked_at=min(at, note.checked_at)))
        for at in times
    ]
