"""Whether a URL works, in the terms of someone who has to decide what to do about a link."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from squeal import urls
from squeal.mining.soft_404 import (
    Landing,
    is_home_page,
    is_login_page,
    is_probe,
    may_be_error_title,
    probe_for,
    why_soft_404,
)
from squeal.planner.signature import Access, Key
from squeal.relations.page_set import timestamp
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store import strings
from squeal.store.bodies import describe
from squeal.store.visits import Page, pages_where

DEAD = ("gone", "soft_404")

_DAYS_UNTIL_GONE = 14  # of failing at every check
_CHECKS_UNTIL_GONE = 4
_PERMANENT = (200, 301, 308)  # 200 is a meta refresh

# The run of failures that leads up to a visit: when it began, and how many days it has been seen to last.
_FAILING = f"""
SELECT {timestamp("min(v.began_at)")}, (max(v.checked_at) - min(v.began_at)) / 86400e6, sum(v.checks),
    min(v.verdict = 'error')
FROM squeal_visit latest JOIN squeal_visit v ON v.url_id = latest.url_id AND v.began_at <= latest.began_at
WHERE latest.id = ?1 AND (v.id = ?1 OR v.began_at > coalesce((
    SELECT max(began_at) FROM squeal_visit WHERE url_id = v.url_id AND verdict = 'ok' AND began_at <= latest.began_at
), 0))
"""


class Health(NamedTuple):
    url: str
    verdict: str  # alive, moved, gone, soft_404, blocked or unknown
    reason: str
    failing_since: str | None
    final_url: str | None


def health_of(context: Context, wanted: Sequence[str]) -> list[Health]:
    """One for each URL, in order. Imported pages are fetched again: they say nothing about today."""
    context = context.using(refetch_imports=True)
    pages = context.fetch(wanted)
    probe_urls = dict.fromkeys(probe_for(page.url) for page in pages if page.document_id and not is_home_page(page.url))
    probes = {probe.url: probe for probe in context.fetch(list(probe_urls))}
    return [_judge(context, page, probes.get(probe_for(page.url)) if page.document_id else None) for page in pages]


def _judge(context: Context, page: Page, probe: Page | None) -> Health:
    final_url = strings.text_of(context.store, page.final_url_id)
    verdict, reason = _verdict(context, page, probe, final_url or page.url)
    since = None
    if verdict not in ("alive", "moved") and page.visit_id:
        ((since, days, checks, only_errors),) = context.store.rows(_FAILING, (page.visit_id,))
        if only_errors and days >= _DAYS_UNTIL_GONE and checks >= _CHECKS_UNTIL_GONE:
            verdict, reason = "gone", f"it has failed at all {checks} checks in {days:.0f} days: {reason}"
    return Health(page.url, verdict, reason, since, final_url)


def _verdict(context: Context, page: Page, probe: Page | None, final_url: str) -> tuple[str, str]:
    if page.verdict not in ("ok", "too_big"):
        verdict = {"gone": "gone", "blocked": "blocked", "disallowed": "blocked"}.get(page.verdict, "unknown")
        return verdict, page.error or page.verdict
    if final_url != page.url and is_login_page(final_url) and not is_login_page(page.url):
        return "blocked", f"it asks for a login at {final_url}"
    if page.document_id:
        context.job.check_cancelled()
        probed = _landing(context, probe, with_text=True) if probe and probe.document_id else None
        if reason := why_soft_404(_landing(context, page, with_text=bool(probed)), probed):
            if not page.hops and describe(context.store, page.document_id).needs_javascript:
                return "unknown", "the site answers every URL with the same page, which needs JavaScript"
            return "soft_404", reason
    if final_url == page.url:
        return "alive", "it answers"
    if all(status in _PERMANENT for _, status, _ in json.loads(page.hops or "[]")):
        return "moved", f"it redirects permanently to {final_url}"
    return "alive", f"it redirects for now to {final_url}"


def _landing(context: Context, page: Page, with_text: bool) -> Landing:
    title = describe(context.store, page.document_id).title or ""
    needs_text = with_text or may_be_error_title(title)
    text = context.store.value("SELECT squeal_text(?)", (page.document_id,)) if needs_text else ""
    final_url = strings.text_of(context.store, page.final_url_id) or page.url
    return Landing(page.url, final_url, len(json.loads(page.hops or "[]")), title, text or "")


def _stored(context: Context, _: object) -> Rows:
    pages = {page.url: page for page in pages_where(context.store, context.job.read_time, "NOT v.imported", ())}
    real = (page for page in pages.values() if urls.is_http(page.url) and not is_probe(page.url))
    return [_judge(context, page, pages.get(probe_for(page.url))) for page in real]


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
    one_row_per_key=True,
)
