"""Write visits as WARC 1.1, whose dates have the microseconds that tell close versions apart."""

from __future__ import annotations

import gzip
import re
import uuid
from collections.abc import Mapping
from http.client import responses
from typing import IO

from squeal import urls
from squeal.formats.archives import notes
from squeal.formats.archives.captures import digest_of
from squeal.formats.times import iso_time
from squeal.version import __version__

_TRANSFER_HEADERS = ("content-encoding", "transfer-encoding", "content-length", "content-md5", "content-digest")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


class WarcWriter:
    def __init__(self, file: IO[bytes], compressed: bool, at: int) -> None:
        self._file = file
        self._compressed = compressed
        about = _lines({"software": f"Squeal/{__version__}", "format": "WARC File Format 1.1"})
        self._record("warcinfo", at, {"Content-Type": "application/warc-fields"}, about)

    def write(self, final_url: str, at: int, note: notes.Note, body: bytes | None) -> None:
        for source, status, target in note.hops:
            headers = {"location": target} if status >= 300 else {"refresh": f"0; url={target}"}
            self._response(source, at, status, headers, None, notes.HOP)
        ends_in_a_hop = note.hops and note.hops[-1][2] != final_url  # as a loop does
        if note.status is None or ends_in_a_hop:
            fields = {
                "WARC-Target-URI": final_url,
                notes.FIELD: note.as_field(),
                "Content-Type": "application/warc-fields",
            }
            self._record("metadata", at, fields, _lines({"error": note.error or ""}))
        else:
            self._response(final_url, at, note.status, note.headers, body, note.as_field())

    def write_rendering(self, url: str, at: int, html: bytes) -> None:
        """Write what a browser made of the last response. It is a `conversion`, as no server sent these bytes."""
        fields = {"WARC-Target-URI": url, "WARC-Refers-To": self._last_id, "Content-Type": "text/html; charset=utf-8"}
        self._record("conversion", at, fields | {notes.FIELD: notes.RENDERING}, html)

    def _response(
        self, url: str, at: int, status: int, headers: Mapping[str, str], body: bytes | None, noted: str
    ) -> None:
        payload = body or b""
        kept = {
            name: value
            for name, value in headers.items()
            if name not in _TRANSFER_HEADERS and _HEADER_NAME.fullmatch(name)
        }
        head = f"HTTP/1.1 {status} {responses.get(status, '')}\r\n".encode()
        head += _lines(kept | {"content-length": str(len(payload))})
        fields = {
            "WARC-Target-URI": url,
            "WARC-Payload-Digest": digest_of(payload),
            **({"WARC-Truncated": "unspecified"} if body is None else {}),  # only good pages have their bodies kept
            notes.FIELD: noted,
            "Content-Type": "application/http; msgtype=response",
        }
        self._record("response", at, fields, head + b"\r\n" + payload)

    def _record(self, kind: str, at: int, fields: Mapping[str, str], block: bytes) -> None:
        if "WARC-Target-URI" in fields:  # a route was never part of the request; the note has it
            fields = {**fields, "WARC-Target-URI": urls.without_route(fields["WARC-Target-URI"])}
        self._last_id = f"<{uuid.uuid4().urn}>"
        head = {
            "WARC-Type": kind,
            "WARC-Record-ID": self._last_id,
            "WARC-Date": iso_time(at),
            **fields,
            "WARC-Block-Digest": digest_of(block),
            "Content-Length": str(len(block)),
        }
        record = b"WARC/1.1\r\n%b\r\n%b\r\n\r\n" % (_lines(head), block)
        self._file.write(gzip.compress(record, 6, mtime=0) if self._compressed else record)


def _lines(fields: Mapping[str, str]) -> bytes:
    return "".join(f"{name}: {_CONTROLS.sub(' ', value)}\r\n" for name, value in fields.items()).encode()
