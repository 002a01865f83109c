"""Evidence from outside the store. It is optional, so doing without it never makes an answer partial."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from squeal.helpers import local, privacy
from squeal.helpers.helper import Hit, Snapshot
from squeal.pages.job import Job
from squeal.relations.relation import Context


@contextmanager
def optional(job: Job) -> Iterator[None]:
    skipped, failures, known = job.skipped.copy(), len(job.failures), set(job.pages)
    try:
        yield
    finally:
        job.skipped = skipped
        for failure in job.failures[failures:]:
            job.notice(failure)
        del job.failures[failures:]
        # Forgotten, so that they are reported if the statement turns out to need them.
        for url in [url for url, page in job.pages.items() if page.verdict == "skipped" and url not in known]:
            del job.pages[url]


def last_snapshots(context: Context, old_urls: Sequence[str]) -> dict[str, Snapshot]:
    answers = context.outside.snapshots(context.job, old_urls)
    good = [(snapshot, url) for url, _, snapshots in answers for snapshot in snapshots if snapshot.status == 200]
    return {url: snapshot for snapshot, url in sorted(good)}


def search_hits(context: Context, titles: Mapping[str, str], with_local: bool) -> list[Hit]:
    """The title of a page at a private address is not sent out."""
    job, outside = context.job, context.outside
    services = [name for name in outside.able(job, "search") if name != local.NAME]
    public = [title for url, title in titles.items() if privacy.is_public(url)]
    answers = outside.search(job, public, services) if services else []
    hits = [hit for _, _, found in answers for hit in found]
    for title in titles.values() if with_local else ():
        hits += [Hit(match.url, match.title) for match in local.search(context.store, job, title)[:10]]
    return hits
