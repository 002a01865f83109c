"""Get pages: from the store where they are fresh, from the Web within the budget, and `skipped` beyond it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from squeal import urls
from squeal.net.addresses import PRIVATE_DENIED
from squeal.net.transport import OpenTransport, open_http
from squeal.pages.job import Job
from squeal.pages.logins_denied import why_denied
from squeal.settings import Settings
from squeal.store import strings, user_tables, visits
from squeal.store.database import Store
from squeal.store.visits import Page
from squeal.store.writer import Visit
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.pages.network import Network

RELATIVE_REFERENCE = "if it is relative to a page, resolve it with url(reference, base)"


class Pages:
    def __init__(self, store: Store, settings: Settings, open_transport: OpenTransport = open_http) -> None:
        self._open_transport = open_transport
        self._store = store
        self._settings = settings
        self._network: Network | None = None

    def network(self, job: Job) -> Network:
        if job.settings.maxpage != self._settings.maxpage:  # a program set the variable
            self.close()
            self._settings = job.settings
        if self._network is None:
            self._store.require_writable()
            from squeal.pages.network import Network  # slow to import, and not needed for stored pages

            self._network = Network(self._store, self._settings, self._open_transport)
        return self._network

    def close(self) -> None:
        if self._network:
            self._network.close()
            self._network = None

    def get(self, job: Job, wanted: Sequence[str]) -> list[Page]:
        """Return one page for each URL, in order."""
        if job.policy.stored_only:
            return [page for page, _ in visits.stored_pages(self._store, wanted, job.read_time).values()]
        if job.policy.refetch_imports:  # even those that the job has already used
            while job.state.imports_used:
                del job.state.pages[job.state.imports_used.pop()]
        if job.policy.auto_renders_all:  # likewise
            for url in wanted:
                job.state.pages.pop(url, None)
        due = self._reuse(job, [url for url in dict.fromkeys(wanted) if url not in job.state.pages])
        # A refused or disallowed URL costs no request, so its share of the budget goes round again.
        while due and job.policy.may_fetch and (most := job.fetches_left):
            unfinished = self._fetch(job, due[:most])
            due = self._reuse(job, unfinished + due[most:])
        job.skip(due)
        self._keep_unstored(job, [Visit(url, url, 0, "skipped", error=job.why_skipped) for url in due])
        return [job.state.pages[url] for url in wanted]

    def _reuse(self, job: Job, wanted: list[str]) -> list[str]:
        """Settle the URLs that need no request, and return the others, those never tried first."""
        latest = job.policy.shows_latest_attempt
        stored = visits.stored_pages(self._store, wanted, job.read_time, latest=latest) if wanted else {}
        if not latest:
            self._report_errors_passed_over(job, [page.visit_id for page, _ in stored.values() if page.visit_id])
        for page, age in stored.values():
            if job.may_reuse(page.addresses, age):
                job.state.pages[page.url] = page
                job.state.imports_used.update([page.url] * age.imported)
                job.tally.reused += 1
                job.tally.failed += page.verdict != "ok"
        unsettled = (url for url in wanted if url not in job.state.pages)
        refusals = {url: why for url in unsettled if (why := self._why_refused(job, url))}
        self._keep_unstored(job, [Visit(url, url, 0, "refused", error=why) for url, why in refusals.items()])
        job.tally.failed += len(refusals)
        due = [url for url in wanted if url not in job.state.pages]
        return sorted(due, key=lambda url: stored[url][1].checked_at if url in stored else 0)

    def _why_refused(self, job: Job, url: str) -> str | None:
        return why_refused(url) or _why_no_host(job, url) or why_denied(job, self._store, url)

    def _report_errors_passed_over(self, job: Job, visit_ids: list[int]) -> None:
        if errors := visit_ids and visits.errors_passed_over(self._store, job.read_time, visit_ids):
            (url, error), others = errors[0], len(errors) - 1
            more = f" and for {counted(others, 'other page')}" if others else ""
            job.notice(f"the last good version is shown for {url}{more}, as the latest attempt failed: {error}")

    def _fetch(self, job: Job, batch: list[str]) -> list[str]:
        """Visit these URLs, and return those that were cut off by the deadline."""
        unstored: list[Visit] = []
        visited: list[str] = []

        def done(visit: Visit, requested: bool) -> None:
            visited.append(visit.url)
            job.state.fetches += requested
            job.tally.waiting -= 1
            job.tally.fetched += requested
            job.tally.failed += visit.verdict not in ("ok", "skipped")
            if visit.verdict in ("refused", "skipped"):
                unstored.append(visit)
            if visit.verdict == "skipped":
                job.notice(f"{visit.error}, so pages there were not read (raise max-wait)")

        job.tally.waiting = len(batch)
        network = self.network(job)
        is_complete = network.run_until_time_is_up(job, lambda: network.visit_all(job, batch, done))
        job.tally.waiting = 0
        stored = visits.stored_pages(self._store, batch if is_complete else visited, job.read_time, latest=True)
        job.state.pages.update((url, page) for url, (page, _) in stored.items())
        self._keep_unstored(job, unstored)
        self._use_old_copies(job, [visit.url for visit in unstored if (visit.error or "").endswith(PRIVATE_DENIED)])
        user_tables.remember_hosts(self._store, user_tables.PAGES, job.written_hosts.used)
        # The last visits before a deadline are lost if another connection has the store locked.
        return [] if is_complete else [url for url in batch if url not in job.state.pages]

    def _use_old_copies(self, job: Job, refused: list[str]) -> None:
        """Answer with what the user stored of private hosts that this job may not reach, unless it must be new."""
        if not refused or job.settings.max_age == 0:
            return
        for url, (page, _) in visits.stored_pages(self._store, refused, job.read_time).items():
            if page.verdict == "ok":
                job.state.pages[url] = page
                job.tally.failed -= 1
                job.tally.reused += 1
                job.notice(f"stored pages of {urls.host(url)} were not refreshed, as it is at {PRIVATE_DENIED}")

    def _keep_unstored(self, job: Job, outcomes: Sequence[Visit]) -> None:
        """Give the job pages for outcomes that the store never keeps, such as `refused`."""
        if not outcomes:
            return
        # A URL that cannot be parsed has no normal form, and so still has its password.
        texts = {url: urls.without_password(url) for visit in outcomes for url in (visit.url, visit.final_url)}
        interned = strings.intern_all(self._store, dict.fromkeys(texts.values()), are_urls=True)
        ids = {url: interned[text] for url, text in texts.items()}
        for visit in outcomes:
            final_url_id, hops = (ids[visit.final_url], json.dumps(visit.hops)) if visit.hops else (None, None)
            job.state.pages[visit.url] = Page(
                ids[visit.url], visit.url, None, None, final_url_id, visit.verdict, visit.error, hops
            )


def why_refused(url: str) -> str | None:
    if urls.normalize(url, keep_route=True) != url:
        return f"not a URL; {RELATIVE_REFERENCE}" if urls.lacks_scheme(url) else "not a URL"
    return None if urls.is_http(url) else "not an HTTP or HTTPS URL"


def _why_no_host(job: Job, url: str) -> str | None:
    """Refuse a page's `shop/2.html`. A host without a dot is a private one, which only the user may name."""
    if job.typed_urls.may_be_folder(url) and not job.settings.allow_private:
        return None if urls.host(url) in job.written_hosts.all() else f"not a URL; {RELATIVE_REFERENCE}"
    return None
