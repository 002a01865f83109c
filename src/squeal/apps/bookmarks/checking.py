"""Find out what has become of each bookmarked page."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from squeal import urls
from squeal.apps.bookmarks import describe_skipped
from squeal.apps.bookmarks.importing import collection_of, read_sources
from squeal.apps.bookmarks.repairing import is_checkable
from squeal.apps.health import DEAD, Diagnosis, Health, health_of
from squeal.apps.moved.finder import with_new_addresses
from squeal.helpers import local, privacy
from squeal.mining.soft_404 import is_home_page
from squeal.relations.relation import Context
from squeal.store.bookmarks import RELATION, Bookmark
from squeal.store.history import status_of

_OWN_SITE = 0.5  # the confidence in a redirect to another site's home page; by judgement


def collection_to_check(
    context: Context, paths: Sequence[Path], browser: str | None, encoding: str | None, owner: str
) -> list[Bookmark]:
    """Return the entries of the files or the browser, or else the owner's. Their hosts count as written."""
    job = context.job
    if not paths and not browser:
        job.written_hosts.add(tables=[RELATION])
        bookmarks = collection_of(context.store, owner)
    else:
        parsed = read_sources(paths, browser, encoding)
        job.state.notices += parsed.notices + describe_skipped(parsed.skipped)
        job.written_hosts.add(hosts=(urls.host(bookmark.url) for bookmark in parsed.entries))
        bookmarks = parsed.entries
    job.typed_urls.add(bookmark.href for bookmark in bookmarks)
    return bookmarks


def diagnose_bookmarks(context: Context, bookmarks: Sequence[Bookmark], ask_helpers: bool) -> dict[str, Diagnosis]:
    job, settings = context.job, context.job.settings
    wanted = list(dict.fromkeys(bookmark.url for bookmark in bookmarks if is_checkable(bookmark)))
    # The collection bounds the fetches, so only a budget that the user gave holds.
    budget = sys.maxsize if settings.max_fetches is None else settings.max_fetches
    context = context.using(max_age=settings.max_age or 0, max_fetches=budget)
    with nullcontext() if settings.uses_network else job.optional():
        diagnoses = {health.url: _diagnose(context, health) for health in health_of(context, wanted)}
    hints = {bookmark.url: bookmark.title for bookmark in reversed(bookmarks) if bookmark.title}
    withheld = {bookmark.url for bookmark in bookmarks if bookmark.is_private or not ask_helpers}
    lost = {url: diagnosis for url, diagnosis in diagnoses.items() if diagnosis.verdict in (*DEAD, "moved")}
    private = {url: lost.pop(url) for url in list(lost) if url in withheld}
    diagnoses |= with_new_addresses(context.using(helpers=local.only(settings)), private, hints)
    return diagnoses | with_new_addresses(context, lost, hints)


def _diagnose(context: Context, health: Health) -> Diagnosis:
    """Judge more cautiously than `health`: a laptop is often away from the network on which a bookmark works."""
    if health.verdict == "gone":
        page = context.job.state.pages[health.url]
        status = status_of(context.store, page.visit_id)
        if page.verdict == "error" or (status is None and not privacy.is_public(health.url)):
            return Diagnosis("unknown", health.reason)
    if health.verdict == "moved" and not health.moved_to and _leads_to_another_home(health):
        # A project may have got a site of its own, or been bought and closed. Only the user can tell.
        reason = f"{health.reason}, the home page of another site"
        return Diagnosis("moved", reason, health.final_url, _OWN_SITE)
    return Diagnosis(health.verdict, health.reason)


def _leads_to_another_home(health: Health) -> bool:
    target = health.final_url
    return target is not None and is_home_page(target) and urls.site(target) != urls.site(health.url)
