"""The pages that sites list in their sitemaps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from squeal import urls
from squeal.formats.sitemaps import Sitemap, read_sitemap
from squeal.mining.soft_404 import is_login_page
from squeal.net.cookies import Cookies
from squeal.net.redirects import follow
from squeal.net.replies import Reply
from squeal.pages.job import Job
from squeal.pages.logins_denied import why_denied
from squeal.pages.masking import SECRET_IN_REDIRECT, mask_for
from squeal.pages.pages import Pages
from squeal.store import sitemaps as stored
from squeal.store.database import Store
from squeal.store.visits import NOT_SIGNED_IN

if TYPE_CHECKING:
    from squeal.net.client import Client

_MAX_BYTES = 52_428_800  # the protocol's limit
_MAX_REDIRECTS = 5
_MAX_LEVELS = 6  # the root, four of indexes (the protocol allows one), and the lists of pages
_AT_ONCE = 32  # files held in memory
_FEW_AT_ONCE = 4

_NAMES_A_SITEMAP = re.compile(r"\.xml(\.gz)?$|sitemap[^/]*\.txt$", re.IGNORECASE)


def start_of(site: str) -> str:
    """Return where the list for `site` begins: the file itself if it is a sitemap, else the site's root."""
    return site if _NAMES_A_SITEMAP.search(site.partition("?")[0]) else f"{urls.origin(site)}/"


class Sitemaps:
    """A reader of sitemaps for one job. A site's root counts as one more index, of those that its robots.txt names."""

    def __init__(self, store: Store, pages: Pages, job: Job, optional: bool = False) -> None:
        """A sitemap that cannot be read makes the job partial, unless `optional` is set."""
        self._optional = optional
        self._store = store
        self._pages = pages
        self._job = job
        self._read: dict[str, Sitemap] = {}

    def listed(self, sites: Sequence[str], enough: int | None = None) -> dict[str, dict[str, str | None]]:
        """Return each site's pages with their `lastmod`. No more files are read once they list `enough`."""
        files = {site: [start_of(site)] if urls.is_http(site) else [] for site in sites}
        for _ in range(_MAX_LEVELS):
            unread = list(dict.fromkeys(url for listed in files.values() for url in listed if url not in self._read))
            for start in range(0, len(unread), size := _AT_ONCE if enough is None else _FEW_AT_ONCE):
                if enough is not None and sum(len(sitemap.pages) for sitemap in self._read.values()) >= enough:
                    self._read |= dict.fromkeys(unread[start:], Sitemap([], [], None))
                    break
                self._get(unread[start : start + size])
            for site, listed in files.items():
                inside = (url for file in listed for url in self._read[file].sitemaps)
                files[site] = list(dict.fromkeys([*listed, *inside]))
        for url in {url for listed in files.values() for url in listed} - self._read.keys():
            self._take(url, Sitemap([], [], f"not read: sitemap indexes nest over {_MAX_LEVELS - 2} deep"))
        return {
            site: dict(page for file in listed for page in self._read[file].pages) for site, listed in files.items()
        }

    def _get(self, files: list[str]) -> None:
        job, due = self._job, []
        for url in files:
            found = stored.load(self._store, url, job.read_time)
            if found and (job.policy.stored_only or job.may_reuse([url], found[0])):
                self._take(url, Sitemap(*found[1]))
            else:
                self._read[url] = Sitemap([], [], None)
                due += [] if job.policy.stored_only else [url]
        allowed = job.fetches_left if job.policy.may_fetch else 0
        job.skip(due[allowed:])
        if due[:allowed]:
            self._fetch(due[:allowed])

    def _fetch(self, files: list[str]) -> None:
        import asyncio

        network = self._pages.network(self._job)
        outcomes: dict[str, Sitemap | str] = {}

        async def download(url: str) -> None:
            outcomes[url] = await self._download(network.client, url)

        async def download_all() -> None:
            async with network.visiting(self._job):  # which stores the robots.txt files
                await asyncio.gather(*map(download, files))

        network.run_until_time_is_up(self._job, download_all)
        for url in files:
            if (outcome := outcomes.get(url)) is None:
                self._job.skip([url])
            elif isinstance(outcome, str):
                report = self._job.notice if self._optional else self._job.mark_partial
                report(f"the sitemap {url} could not be read: {outcome}")
            else:
                stored.save(self._store, url, outcome, self._job.credentials.at(url).digest)
                self._take(url, outcome)

    async def _download(self, client: Client, url: str) -> Sitemap | str:
        """Return the sitemap, or the reason why it cannot be had for now."""
        job = self._job
        if why := why_denied(job, self._store, url, is_sitemap=True):
            return why
        if url == f"{urls.origin(url)}/":
            listed = await client.sitemaps(url, may_be_private=job.written_hosts.allow)
            if isinstance(listed, Reply):
                return listed.error or listed.verdict
            return Sitemap([], listed or [f"{url}sitemap.xml"], None)
        job.state.fetches += 1
        job.tally.fetched += not self._optional
        via: list[str] = []

        async def request(target: str) -> Reply:
            access = job.credentials.at(target, via)
            via.append(target)
            reply = await client.get(
                job.typed_urls.with_password(target),
                may_be_private=job.written_hosts.allow,
                headers=access.headers(),
                cookies=Cookies(lambda _: access.jars),
                first_bytes=_MAX_BYTES,
            )
            mask = mask_for(self._job, url, access)
            reply = mask.reply(reply)
            if reply.location and mask.has_marked(reply.location):
                return replace(reply, verdict="error", error=SECRET_IN_REDIRECT, location=None)
            return reply

        reply, chain = await follow(url, request, limit=_MAX_REDIRECTS)
        if chain.error:
            return "too many redirects"
        if chain.hops and is_login_page(chain.url) and job.credentials.at(url).signs_in:
            return f"a redirect to a sign-in page{NOT_SIGNED_IN}"
        if reply.verdict in ("gone", "disallowed"):
            return Sitemap([], [], reply.error)
        return read_sitemap(reply.body, chain.url) if reply.verdict == "ok" else reply.error or reply.verdict

    def _take(self, url: str, sitemap: Sitemap) -> None:
        self._read[url] = sitemap
        if sitemap.problem and not self._optional and self._job.settings.require_ok:
            self._job.report_page(url, sitemap.problem)
        elif sitemap.problem and (sitemap.pages or not self._optional):
            self._job.notice(f"sitemap {url}: {sitemap.problem}")
