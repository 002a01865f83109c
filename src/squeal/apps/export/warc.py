"""Write the stored visits as a WARC file."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from datetime import date
from typing import IO

from squeal import urls
from squeal.apps.export.selection import site_root
from squeal.errors import ProgrammingError
from squeal.formats.archives.notes import Note
from squeal.formats.archives.writing import WarcWriter
from squeal.formats.times import microseconds
from squeal.relations.relation import Context
from squeal.settings import time_or_start_of_day
from squeal.store.bodies import load_document
from squeal.store.database import now
from squeal.store.history import PastVisit, all_visits
from squeal.store.renderings import received_body


def write_warc(
    context: Context, file: IO[bytes], compressed: bool, sites: Sequence[str], since: str | date | None, latest: bool
) -> int:
    """Write the visits that the options select, and return their number."""
    job, store, site = context.job, context.store, sites[-1] if sites else None
    root = None if site is None else site_root(site)
    if len(sites) > 1:
        job.notice("a WARC is written for one site, so only the last that was given counts")
    try:
        first = 0 if since is None else microseconds(time_or_start_of_day(since))
    except ValueError as error:
        raise ProgrammingError(f"since: {error}") from None
    writer, count = WarcWriter(file, compressed, now()), 0
    with closing(all_visits(store, first, job.read_time, latest)) as visits:
        for visit in visits:
            job.check_cancelled()
            if not root or urls.is_under(visit.url, root):
                body = load_document(store, visit.document_id).body if visit.document_id else None
                received = received_body(store, visit.document_id)  # None unless `body` is a rendering of it
                note = _note(visit, job.read_time)
                writer.write(visit.final_url, visit.began_at, note, body if received is None else received)
                if body and received is not None:
                    writer.write_rendering(visit.final_url, visit.began_at, body)
                count += 1
    if not count and not context.report_empty_store():
        pages = f"page of {urls.without_password(site)}" if site else "page"
        why = "is stored; export never fetches, so crawl it first" if since is None else f"is new since {since}"
        job.notice(f"no {pages} {why}")
    return count


def _note(visit: PastVisit, read_time: int) -> Note:
    # A check after the time of the export is not known yet, and one at the visit's end belongs to the next visit.
    is_known = visit.checked_at <= read_time and visit.checked_at < visit.ended_at
    outcome = visit.verdict, visit.status, visit.error, visit.size_limit, visit.headers, visit.hops
    return Note(visit.url, visit.checked_at if is_known else visit.began_at, *outcome)
