"""Say what each record means: a capture of a URL, something to skip, or mere bookkeeping."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from squeal import urls
from squeal.formats.archives import notes
from squeal.formats.archives.records import Damage, Record
from squeal.formats.archives.responses import add_body, split_response
from squeal.formats.times import microseconds
from squeal.net.replies import Reply
from squeal.net.statuses import covers_whole_body


class Original(NamedTuple):
    """A revisit record's reference to the capture that has its body."""

    digest: str | None
    url: str
    at: int | None
    not_modified: bool  # the server said so, of whichever copy the crawler had


@dataclass(slots=True)
class Capture:
    reply: Reply
    at: int
    digest: str | None = None
    original: Original | None = None
    note: notes.Note | None = None
    rendering: bytes | None = None  # what a browser made of the page


class Skipped(NamedTuple):
    reason: str


def read_captures(
    records: Iterable[Record | Damage], maxpage: int, latest: int
) -> Iterator[Capture | Skipped | Damage]:
    """Yield what each record means. A capture dated after `latest` is skipped: it would hide fetches until then."""
    before = current = None
    for after in chain(records, [None]):
        if isinstance(current, Damage):
            yield current
        elif current and any(_is_other_method(neighbour, current) for neighbour in (before, after)):
            yield Skipped("not the answer to a GET")
        elif current and not _renders(current, before) and (meaning := _interpret(current, maxpage, latest)):
            if isinstance(meaning, Capture) and isinstance(after, Record) and _renders(after, current):
                meaning.rendering = after.block
            yield meaning
        before, current = current, after


def is_wat(record: Record) -> bool:
    return record.kind == "metadata" and "json" in record.fields.get("content-type", "")


def digest_of(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def _renders(record: Record, response: Record | Damage | None) -> bool:
    """Tell whether a record holds the rendered page of the response before it, as in our own exports."""
    return (
        record.kind == "conversion"
        and record.is_whole
        and record.fields.get(notes.FIELD.lower()) == notes.RENDERING
        and isinstance(response, Record)
        and record.fields.get("warc-refers-to") == response.fields.get("warc-record-id")
    )


def _is_other_method(request: Record | Damage | None, response: Record) -> bool:
    if not isinstance(request, Record) or request.kind != "request" or response.kind not in ("response", "revisit"):
        return False
    return request.block.startswith((b"POST ", b"HEAD ", b"OPTIONS ", b"PUT ", b"PATCH ", b"DELETE ")) and any(
        one.fields.get("warc-concurrent-to", 0) == other.fields.get("warc-record-id")
        for one, other in ((request, response), (response, request))
    )


def _interpret(record: Record, maxpage: int, latest: int) -> Capture | Skipped | None:
    fields = record.fields
    noted = fields.get(notes.FIELD.lower())
    if record.kind == "conversion":
        return Skipped("extracted text, as in a WET file")
    if is_wat(record):
        return Skipped("metadata about a page, as in a WAT file, which `squeal cluster import` reads")
    if record.kind == "continuation" or "warc-segment-number" in fields:
        return Skipped("split into segments")
    note = notes.read_note(noted) if noted else None
    if noted == notes.HOP or (record.kind not in ("response", "resource", "revisit") and not note):
        return None
    url, at = target_url(fields.get("warc-target-uri", "")), capture_time(fields.get("warc-date", ""))
    if url is None or not (note or urls.is_http(url)):
        return Skipped("not of an HTTP or HTTPS URL")
    if at is None or max(at, note.checked_at if note else 0) > latest:
        return Skipped("with a date that is missing, invalid or in the future")
    if note:
        url = urls.with_route(url, note.final_route)
        return _from_note(record, url, at, note, maxpage)
    if record.kind == "resource":
        headers = {"content-type": fields["content-type"]} if "content-type" in fields else {}
        return _from_response(record, Reply(url, "ok", 200, headers), record.block, at, maxpage)
    reply, payload = split_response(url, record.block) or (Reply(url, "ok"), b"")
    if reply.status == 304 or (record.kind == "revisit" and reply.verdict == "ok" and not reply.location):
        return _from_revisit(record, reply, at)
    if reply.status is None and reply.verdict == "ok":
        return Skipped("without an HTTP response")
    if reply.status == 206 and not covers_whole_body(reply.headers):
        return Skipped("only a range of a body")
    return _from_response(record, reply, payload, at, maxpage)


def _from_response(record: Record, reply: Reply, payload: bytes, at: int, maxpage: int) -> Capture:
    is_page = reply.verdict == "ok" and not reply.location
    if is_page and (why := record.fields.get("warc-truncated")):
        reply.verdict = "too_big" if why == "length" else "error"
        reply.error = f"the archive holds only the start of the body ({why[:40]})"
    else:
        add_body(reply, payload, record.is_whole, maxpage)
    if not is_page:
        return Capture(reply, at)
    return Capture(reply, at, (record.fields.get("warc-payload-digest") or digest_of(payload)).lower())


def _from_revisit(record: Record, reply: Reply, at: int) -> Capture:
    fields = record.fields
    not_modified = reply.status == 304 or fields.get("warc-profile", "").endswith("server-not-modified")
    if "warc-etag" in fields:
        reply.headers.setdefault("etag", fields["warc-etag"])
    original = Original(
        None if not_modified else fields.get("warc-payload-digest", "").lower(),
        target_url(fields.get("warc-refers-to-target-uri", "")) or reply.url,
        capture_time(fields.get("warc-refers-to-date", "")),
        not_modified,
    )
    return Capture(reply, at, original=original)


def _from_note(record: Record, url: str, at: int, note: notes.Note, maxpage: int) -> Capture | Skipped:
    reply = Reply(url, "ok", note.status)
    if note.verdict == "ok":
        if not (response := split_response(url, record.block)):
            return Skipped("without an HTTP response")
        add_body(reply, response[1], record.is_whole, maxpage)
    reply.headers = note.headers
    return Capture(reply, at, note=note)


def target_url(field: str) -> str | None:
    target = field.removeprefix("<").removesuffix(">")  # WARC 1.0's grammar asked for brackets, and wget obeys
    return urls.normalize(target) if re.match(r"[A-Za-z][\w+.-]*:", target) else None


def capture_time(field: str) -> int | None:
    field += {4: "-01-01", 7: "-01"}.get(len(field), "")  # WARC 1.1 allows a year or a month alone
    try:
        at = microseconds(datetime.fromisoformat(re.sub(r"^([0-9]{8})([0-9]{6})$", r"\1T\2", field)))
    except ValueError:
        return None
    return at if at >= 0 else None
