"""Evidence from outside the store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from squeal.helpers import local, privacy
from squeal.helpers.helper import Backlink, Hit, Snapshot
from squeal.relations.relation import Context


def last_snapshots(context: Context, old_urls: Sequence[str]) -> dict[str, Snapshot]:
    answers = context.outside.snapshots(context.job, old_urls)
    good = [(snapshot, url) for url, _, snapshots in answers for snapshot in snapshots if snapshot.status == 200]
    return {url: snapshot for snapshot, url in sorted(good)}


def search_hits(context: Context, titles: Mapping[str, str], with_local: bool) -> list[Hit]:
    """The title of a page at a private address, or behind a password, is not sent out."""
    job, outside = context.job, context.outside
    services = outside.able(job, "search")
    public = [title for url, title in titles.items() if privacy.may_quote(url)]
    answers = outside.search(job, public, services) if services else []
    hits = [hit for _, _, found in answers for hit in found]
    for title in titles.values() if with_local else ():
        hits += [Hit(match.url, match.title) for match in local.search(context.store, job, title)[:10]]
    return hits


def old_links(context: Context, old_urls: Sequence[str]) -> list[Backlink]:
    """From the store, the lake and peers. Archives and titles need the searches, so peers get a quarter of them."""
    job = context.job
    links = local.links(context.store, job.read_time, local.TO_URL, old_urls)
    if "lake" in job.settings.helpers:
        answers = context.outside.backlinks(job, [(url,) for url in old_urls], ["lake"])
        links += [link for _, _, found in answers for link in found]
    if "peers" in job.settings.helpers and job.settings.uses_network:
        share = -(-max(0, job.settings.max_searches - job.state.searches) // 4)
        answers = context.outside.backlinks(job, [(url,) for url in old_urls[:share]], ["peers"])
        links += [link for _, _, found in answers for link in found]
    return links
