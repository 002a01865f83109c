"""What is known of a dead URL before the search: its last copy, its title, and the pages that linked to it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from squeal.apps.health import Health
from squeal.apps.moved.history import History, Version, histories
from squeal.formats.times import microseconds
from squeal.helpers import local
from squeal.helpers.helper import Backlink, Snapshot
from squeal.pages.policy import DEFAULT_MAX_AGE
from squeal.relations.relation import Context
from squeal.store.bodies import describe

CRAWL_MICROSECONDS = 86_400_000_000  # a day, which is as long as a crawl is taken to last


@dataclass(frozen=True)
class DeadUrl:
    url: str
    title: str  # its own, or else the hint, or else what links called it
    hint: str
    version: Version | None  # the last good copy
    referrers: Collection[str]


def describe_dead(context: Context, failing: Sequence[Health], hints: Mapping[str, str]) -> dict[str, DeadUrl]:
    old_urls = [health.url for health in failing]
    known = histories(context, old_urls)
    versions = {health.url: version for health in failing if (version := _last_good(health, known.get(health.url)))}
    versions |= _archived_versions(context, [url for url in old_urls if url not in versions])
    referrers: defaultdict[str | None, set[str]] = defaultdict(set)
    anchors: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for source, dest, anchor, *_ in _backlinks(context, old_urls):
        referrers[dest].add(source)
        anchors[dest].update([anchor] if anchor else [])
    dead = {}
    for url in old_urls:
        version, hint = versions.get(url), hints.get(url, "")
        usual_anchor = max(sorted(anchors[url]), key=anchors[url].__getitem__, default="")
        title = (version and version.title) or hint or usual_anchor
        dead[url] = DeadUrl(url, title, hint, version, referrers[url] - {url})
    return dead


def with_stale_pages_expired(context: Context, dead: Collection[DeadUrl]) -> Context:
    """Return a context in which a page that was stored while one of the dead URLs still worked is not fresh.

    A site that has lost a page since it was crawled has probably changed elsewhere too. A given `max-age` wins.
    """
    known = histories(context, [one.url for one in dead])
    deaths = [_died_by(one.version, known[one.url]) for one in dead if one.version and one.url in known]
    age = max(0, context.job.policy.command_began - max(deaths, default=0)) / 1e6
    return context.using(max_age=age) if context.job.settings.max_age is None and age < DEFAULT_MAX_AGE else context


def _died_by(version: Version, history: History) -> int:
    """Return when the page was first seen dead. If that was much later, a day after it was last seen alive."""
    return min(
        [version.last_seen + CRAWL_MICROSECONDS, *(time for time in history.changes if time > version.last_seen)]
    )


def _last_good(health: Health, history: History | None) -> Version | None:
    """Return the last real version. A soft 404 is stored as one more version, perhaps several times."""
    versions = history.versions if history else []
    if history and not history.has_left and health.verdict == "soft_404":
        versions = [version for version in versions if version.title != versions[-1].title]
    return versions[-1] if versions else None


def last_snapshots(context: Context, old_urls: Sequence[str]) -> dict[str, Snapshot]:
    """Return each URL's last good copy. An archive that cannot show its copies would only use up the searches."""
    answers = context.outside.snapshots(context.job, old_urls, as_pages=True)
    good = [(snapshot, url) for url, _, snapshots in answers for snapshot in snapshots if snapshot.status == 200]
    return {url: snapshot for snapshot, url in sorted(good)}


def _archived_versions(context: Context, old_urls: Sequence[str]) -> dict[str, Version]:
    snapshots = last_snapshots(context, old_urls)
    pages = context.fetch([snapshot.snapshot_url for snapshot in snapshots.values()])
    document_ids = {page.url: page.document_id for page in pages}
    versions = {}
    for url, snapshot in snapshots.items():
        if document_id := document_ids.get(snapshot.snapshot_url):
            seen = microseconds(datetime.fromisoformat(snapshot.captured_at))
            versions[url] = Version(document_id, describe(context.store, document_id).title or "", seen, seen)
    return versions


def _backlinks(context: Context, old_urls: Sequence[str]) -> list[Backlink]:
    """Ask the store, the lake and peers. Archives and titles need the searches, so peers get a quarter of them."""
    job, targets = context.job, [(url,) for url in old_urls]
    answers = context.outside.backlinks(job, targets, ["lake"]) if "lake" in job.settings.helpers else []
    if "peers" in job.settings.helpers and job.settings.uses_network:
        share = math.ceil(max(0, job.settings.max_searches - job.state.searches) / 4)
        answers += context.outside.backlinks(job, targets[:share], ["peers"])
    stored = local.links(context.store, job.read_time, "dest_url", old_urls)
    return stored + [link for _, _, links in answers for link in links]
