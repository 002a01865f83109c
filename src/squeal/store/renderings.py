"""What is kept about a rendered page besides its document: the bytes received, and what its scripts loaded."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.browser.interface import Loaded, PageWarning, Steps
from squeal.document.problems import Kind
from squeal.store import bodies
from squeal.store.bodies import PackedBody
from squeal.store.compression import decompress
from squeal.store.database import Store, as_json


class RenderedFrom(NamedTuple):
    received: PackedBody
    steps: str  # as `steps_text` gives them
    requests: Sequence[tuple[Loaded, PackedBody | None]]
    warnings: Sequence[PageWarning]
    was_shell: bool
    digest: bytes  # of all that, but not of the requests' URLs, in which scripts put the time


def steps_text(steps: Steps) -> str:
    return json.dumps(steps)


def pack(
    received: PackedBody, was_shell: bool, steps: Steps, loaded: Sequence[Loaded], warnings: Sequence[PageWarning]
) -> RenderedFrom:
    import hashlib

    requests = [(each._replace(body=None), None if each.body is None else bodies.pack(each.body)) for each in loaded]
    parts = [received.sha256, steps_text(steps).encode(), *sorted(body.sha256 for _, body in requests if body)]
    digest = hashlib.sha256(b"".join([*parts, json.dumps(sorted(warnings)).encode()])).digest()
    return RenderedFrom(received, steps_text(steps), requests, warnings, was_shell, digest)


def write(store: Store, url: str, document_id: int, source: RenderedFrom) -> None:
    """Make a new document a rendered one. The caller holds the write lock."""
    warnings = json.dumps(source.warnings) if source.warnings else None
    store.rows(
        "UPDATE squeal_document SET received_body_id = ?, steps = ?, rendering_digest = ?, rendering_warnings = ? "
        "WHERE id = ?",
        (bodies.keep(store, source.received), source.steps, source.digest, warnings, document_id),
    )
    if source.was_shell:
        store.rows("INSERT OR IGNORE INTO squeal_scripted_site VALUES (?)", (urls.origin(url),))
    for position, (request, body) in enumerate(source.requests, 1):
        outcome = request.status, request.content_type, body and bodies.keep(store, body), request.error
        store.rows(
            "INSERT INTO squeal_request VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (document_id, position, urls.without_password(request.url), request.method, *outcome),
        )


def received_body(store: Store, document_id: int | None) -> bytes | None:
    """Return the bytes that the server sent for a rendered document, or None for any other."""
    sql = "SELECT b.zstd FROM squeal_document d JOIN squeal_body b ON b.id = d.received_body_id WHERE d.id = ?"
    compressed = store.value(sql, (document_id,))
    return None if compressed is None else decompress(compressed)


def is_rendered(store: Store, document_id: int | None) -> bool:
    return bool(store.value("SELECT steps IS NOT NULL FROM squeal_document WHERE id = ?", (document_id,)))


def warnings_among(store: Store, document_ids: Iterable[int | None]) -> dict[int, list[PageWarning]]:
    """Return the reasons why each document may lack something, for those whose rendering had any."""
    sql = """SELECT d.id, d.rendering_warnings FROM json_each(?) j JOIN squeal_document d ON d.id = j.value
        WHERE d.rendering_warnings IS NOT NULL"""
    return {
        document_id: [PageWarning(cause, Kind(kind)) for cause, kind in json.loads(text)]
        for document_id, text in store.rows(sql, (as_json(document_ids),))
    }


def requests_of(store: Store, document_id: int | None) -> Iterator[Loaded]:
    sql = """SELECT r.url, r.method, r.status, r.content_type, b.zstd, r.error FROM squeal_request r
        LEFT JOIN squeal_body b ON b.id = r.body_id WHERE r.document_id = ? ORDER BY r.position"""
    for request in map(Loaded._make, store.rows(sql, (document_id,))):
        yield request._replace(body=request.body and decompress(request.body))


def has_rendered_shell(store: Store, origin: str) -> bool:
    return bool(store.value("SELECT 1 FROM squeal_scripted_site WHERE origin = ?", (origin,)))
