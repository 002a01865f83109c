"""Stored visits as a WARC file."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import closing
from datetime import date
from typing import IO

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.formats.archives.captures import microseconds
from squeal.formats.archives.notes import Note
from squeal.formats.archives.writing import WarcWriter
from squeal.relations.relation import Context
from squeal.settings import start
from squeal.store.bodies import load_document
from squeal.store.database import now

_VISITS = """
SELECT s.text, f.text, v.began_at, v.document_id, v.headers, v.hops,
    iif(v.checked_at <= :read_time AND v.checked_at < v.ended_at, v.checked_at, v.began_at),
    v.verdict, v.status, v.error, v.size_limit
FROM squeal_visit v CROSS JOIN squeal_string s ON s.id = v.url_id CROSS JOIN squeal_string f ON f.id = v.final_url_id
WHERE v.began_at BETWEEN :since AND :read_time AND v.ended_at > iif(:latest, :read_time, v.began_at)
ORDER BY v.began_at, v.id"""


def write_warc(
    context: Context, file: IO[bytes], compressed: bool, site: str | None, since: str | date | None, latest: bool
) -> int:
    """Returns the number of visits."""
    job, store = context.job, context.store
    is_wanted = _site_test(site)
    limits = {"read_time": job.read_time, "since": 0 if since is None else _start_of(since), "latest": latest}
    writer, count = WarcWriter(file, compressed, now()), 0
    with closing(store.db.execute(_VISITS, limits)) as visits:
        for url, final_url, at, document_id, headers, hops, checked_at, verdict, status, error, size_limit in visits:
            job.check_cancelled()
            if is_wanted(url):
                headers, hops = json.loads(headers or "{}"), json.loads(hops or "[]")
                note = Note(url, checked_at, verdict, status, error, size_limit, headers, hops)
                writer.write(final_url, at, note, load_document(store, document_id).body if document_id else None)
                count += 1
    return count


def _site_test(site: str | None) -> Callable[[str], bool]:
    if site is None:
        return lambda url: True
    if not urls.is_http(root := urls.normalize(site) or ""):
        raise ProgrammingError(f"site: expected a host such as example.org, not {site!r}")
    return lambda url: urls.is_under(url, root)


def _start_of(since: str | date) -> int:
    try:
        return microseconds(start(since))
    except ValueError as error:
        raise ProgrammingError(f"since: {error}") from None
