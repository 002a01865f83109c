"""Decide which of the URLs that were asked about have to be looked for, and under which spelling."""

from __future__ import annotations

from collections.abc import Sequence

from squeal import urls
from squeal.apps.health import DEAD, WORKING, Health, health_of
from squeal.apps.moved.history import History, histories
from squeal.mining.soft_404 import probe_for
from squeal.relations.relation import Context
from squeal.store.history import status_of

_FORBIDDEN = 403


def refetch(context: Context, old_urls: Sequence[str]) -> None:
    """Fetch the URLs anew: whoever asks where a page went has just seen it fail, whatever the store saw earlier."""
    context.using(max_age=context.job.settings.max_age or 0).fetch(old_urls)


def is_missing(context: Context, health: Health) -> bool:
    """Tell whether a URL is dead, or is refused just as a made-up one is, on a site that is open otherwise.

    Object stores say 403 for a file that they do not have.
    """
    if health.verdict != "blocked":
        return health.verdict in DEAD
    return (
        _is_forbidden(context, health.url)
        and health_of(context, [urls.origin(health.url) + "/"])[0].verdict in WORKING
        and _is_forbidden(context, probe_for(health.url))
    )


def stored_spellings(context: Context, missing: Sequence[Health]) -> dict[str, Health]:
    """Return each missing URL's health, or that of another missing spelling if only that one has an old copy."""
    found = {health.url: health for health in missing}
    with_copy = _with_copy(histories(context, found))
    others = {url: _spellings(url) for url in found if url not in with_copy}
    with_copy = _with_copy(histories(context, {other for spellings in others.values() for other in spellings}))
    chosen = {url: other for url, spellings in others.items() for other in reversed(spellings) if other in with_copy}
    refetch(context, list(chosen.values()))
    for url, health in zip(chosen, health_of(context, list(chosen.values())), strict=True):
        if is_missing(context, health) or health.moved_to:
            found[url] = health
    return found


def doubtful_redirects(context: Context, healths: Sequence[Health]) -> dict[str, Health]:
    """Return the former pages that redirect to another page of their time. That may be a section, or a stopgap."""
    targets = {health.url: health.moved_to for health in healths if health.moved_to}
    known = histories(context, [*targets, *targets.values()])
    with_copy = _with_copy(known)
    doubtful = {
        url
        for url, target in targets.items()
        if {url, target} <= with_copy and _stood_beside(known[target], known[url])
    }
    return {health.url: health for health in healths if health.url in doubtful}


def _stood_beside(target: History, old: History) -> bool:
    first, last = target.versions[0], old.versions[-1]
    died_at = min((time for time in old.changes if time > last.last_seen), default=last.last_seen)
    # The target of a redirect is stored just before the redirect is.
    return first.title != last.title and first.first_seen - last.last_seen < (died_at - last.last_seen) / 2


def _is_forbidden(context: Context, url: str) -> bool:
    (page,) = context.fetch([url])
    return status_of(context.store, page.visit_id) == _FORBIDDEN


def _with_copy(known: dict[str, History]) -> set[str]:
    return {url for url, history in known.items() if history.versions}


def _spellings(url: str) -> list[str]:
    has_only_tracking = "?" not in urls.page_key(url)
    return urls.spellings(url.partition("?")[0] if has_only_tracking else url)
