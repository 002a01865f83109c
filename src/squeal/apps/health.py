"""Whether a URL works, in the terms of someone who has to decide what to do about a link."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.mining import soft_404
from squeal.mining.soft_404 import Response, is_home_page, is_login_page, is_probe, probe_for, why_soft_404
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store import strings
from squeal.store.bodies import describe, load_document
from squeal.store.database import Store
from squeal.store.history import failure_run
from squeal.store.visits import Page, all_pages, landing_of, redirected_to

WORKING = ("alive", "moved")
DEAD = ("gone", "soft_404")

# A URL whose host gives no sign of life is gone after this long. Both are chosen by judgement, not tuned.
_DAYS_UNTIL_GONE = 14
_CHECKS_UNTIL_GONE = 4
_REDIRECTS_COMPARED = 100
_PERMANENT = (200, 301, 308)  # 200 is a meta refresh


class Health(NamedTuple):
    url: str
    verdict: str  # alive, moved, gone, soft_404, blocked or unknown
    reason: str
    failing_since: str | None
    final_url: str | None

    @property
    def moved_to(self) -> str | None:
        """The end of a permanent redirect, if that can be the same page."""
        is_move = self.verdict == "moved" and self.final_url and soft_404.may_be_move(self.url, self.final_url)
        return self.final_url if is_move else None


class Diagnosis(NamedTuple):
    """What a check of links or bookmarks says about one destination, with a repair if it has one."""

    verdict: str
    reason: str
    new_address: str | None = None
    confidence: float | None = None


def check_min_confidence(value: float) -> None:
    if not 0 <= value <= 1:
        raise ProgrammingError("min-confidence must be between 0 and 1")


def health_of(context: Context, wanted: Sequence[str]) -> list[Health]:
    """Return the health of each URL, in order. Imported pages are fetched again: they say nothing about today."""
    context = context.using(refetch_imports=True)
    pages = context.fetch(wanted)
    probed = (page.url for page in pages if page.document_id and not is_home_page(page.url) and "#" not in page.url)
    probe_urls = dict.fromkeys(map(probe_for, probed))
    return list(_judge(context, pages, context.fetch(list(probe_urls))))


def _stored(context: Context, _: object) -> Rows:
    pages = all_pages(context.store, context.job.read_time, live=True)
    return list(_judge(context, [page for page in pages if urls.is_http(page.url) and not is_probe(page.url)], pages))


def _judge(context: Context, pages: Iterable[Page], probes: Iterable[Page]) -> Iterator[Health]:
    store, answered = context.store, {probe.url: probe for probe in probes if probe.document_id}

    @lru_cache(maxsize=256)  # the pages of a directory share a probe
    def probe_response(url: str) -> Response | None:
        return _response(store, answered[url], with_text=True) if url in answered else None

    @lru_cache(maxsize=256)
    def redirected(final_url: str) -> list[str]:
        return redirected_to(store, context.job.read_time, [final_url])[:_REDIRECTS_COMPARED]

    for page in pages:
        context.job.check_cancelled()
        final_url, since = strings.text_of(store, page.final_url_id), None
        probe = probe_response(probe_for(page.url)) if page.document_id else None
        verdict, reason = _verdict(store, page, probe, final_url or page.url)
        if verdict in WORKING and final_url and _leads_to_another_page(store, page, final_url):
            why = soft_404.why_catch_all(_landing(store, page), redirected(final_url))
            verdict, reason = ("soft_404", why) if why else (verdict, reason)
        if verdict not in WORKING and page.visit_id:
            since, days, checks = failure_run(store, page.visit_id)
            if days >= _DAYS_UNTIL_GONE and checks >= _CHECKS_UNTIL_GONE:
                verdict, reason = "gone", f"it has failed at all {checks} checks in {days:.0f} days: {reason}"
        yield Health(page.url, verdict, reason, since, final_url)


def is_hidden_email(url: str) -> bool:
    """Tell whether this is an email address that Cloudflare has disguised, and that its script restores."""
    return "/cdn-cgi/l/email-protection" in url


def _leads_to_another_page(store: Store, page: Page, final_url: str) -> bool:
    if not page.document_id or is_home_page(page.url) or soft_404.keeps_name(page.url, final_url):
        return False
    return not describe(store, page.document_id).needs_javascript


def _verdict(store: Store, page: Page, probe: Response | None, final_url: str) -> tuple[str, str]:
    if is_hidden_email(page.url):
        return "alive", "a script turns it into an email address"
    if page.verdict not in ("ok", "too_big"):
        verdict = {"gone": "gone", "blocked": "blocked", "disallowed": "blocked"}.get(page.verdict, "unknown")
        return verdict, page.error or page.verdict
    if final_url != page.url and is_login_page(final_url) and not is_login_page(page.url):
        return "blocked", f"it asks for a login at {final_url}"
    if page.document_id and (reason := why_soft_404(_response(store, page, with_text=bool(probe)), probe)):
        if describe(store, page.document_id).needs_javascript:  # a shell looks the same at every address
            if not page.hops:
                return "unknown", "the site answers every URL with the same page, which needs JavaScript"
            if reason == soft_404.SAME_AS_PROBE and soft_404.keeps_name(page.url, final_url):
                return "alive", f"it answers at {final_url}, with a page that needs JavaScript"
        return "soft_404", reason
    if final_url == page.url:
        return "alive", "it answers"
    if all(status in _PERMANENT for _, status, _ in json.loads(page.hops or "[]")):
        return "moved", f"it redirects permanently to {final_url}"
    return "alive", f"it redirects for now to {final_url}"


def _landing(store: Store, page: Page) -> Response:
    """Return a page with just its main text, since a short notice is long with a site's menus around it."""
    assert page.document_id
    return _response(store, page, with_text=False)._replace(text=load_document(store, page.document_id).main_text)


def _response(store: Store, page: Page, with_text: bool) -> Response:
    title = describe(store, page.document_id).title or ""
    needs_text = with_text or "#" in page.url or soft_404.may_be_error_title(title)
    text = load_document(store, page.document_id).text if page.document_id and needs_text else ""
    return Response(page.url, landing_of(store, page), len(json.loads(page.hops or "[]")), title, text or "")


HEALTH = Relation(
    "health",
    "Whether a URL works today. A bot wall, a rate limit, robots.txt or one time-out is never called dead.",
    [
        Column("url", "URL", "the URL"),
        Column("verdict", "TEXT", "alive, moved, gone, soft_404, blocked or unknown"),
        Column("reason", "TEXT", "why"),
        Column("failing_since", "TEXT", "the first of the checks in a row that it has failed (UTC)"),
        Column("final_url", "URL", "where its redirects end"),
    ],
    accesses=[Access((Key("url"),))],
    fill=lambda context, request: health_of(context, request.values),
    stored=_stored,
    explains_failures=True,
    one_row_per_key=True,
)
