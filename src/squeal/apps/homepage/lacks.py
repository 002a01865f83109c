"""What a search for home pages lacked, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from squeal.apps.homepage import HomePage, Question
from squeal.apps.homepage.gathering import Gatherer, Search
from squeal.apps.homepage.left_out import LeftOut
from squeal.helpers import local
from squeal.relations.relation import Context

_FOR_BACKLINKS = "`squeal crawl` or `squeal import` pages that would link there, such as a staff list"


def what_was_lacking(
    context: Context,
    searches: Mapping[Question, Search],
    answers: Mapping[Question, list[HomePage]],
    gatherer: Gatherer,
    left_out: LeftOut,
    services: Sequence[str],
) -> Iterator[str]:
    job = context.job
    if job.policy.dry_run:
        return
    if job.policy.may_fetch and not job.fetches_left:
        yield "the search for home pages stopped at the budget of fetches (raise max-fetches, or run again to go on)"
    if unfit := [question for question, pages in answers.items() if pages and _misses_the_hint(pages)]:
        yield f"no page found for {unfit[0].name} fits the hint" + f", nor for {len(unfit) - 1:,} more" * (
            len(unfit) > 1
        )
    missing = [search for question, search in searches.items() if not answers[question]]
    uses_links = "anchor" not in left_out.kinds
    if not missing:
        if uses_links and not any(search.links for search in searches.values()):
            yield f"no backlinks with the name were found; for a surer answer, {_FOR_BACKLINKS}"
        return
    if len(searches) == 1:
        yield f"no home page found for {missing[0].name.typed}: {_why_none(missing[0], gatherer, uses_links)}"
    else:
        yield f"no home page found for {len(missing):,} of {len(searches):,} names; `squeal homepage NAME` says why"
    if local.NAME not in job.settings.helpers:
        yield "the store was not searched: add local to helpers"
    elif uses_links and not all(search.links for search in missing):
        yield f"for backlinks, {_FOR_BACKLINKS}"
    if not job.settings.uses_network:
        yield "Squeal is offline, so no outside search helper was asked and no page was fetched"
        return
    yield f"the search helpers asked were {', '.join(services)}" if services else "no outside search helper was asked"
    if suggestion := context.outside.suggestion(job, "search"):
        yield suggestion


def _misses_the_hint(pages: Sequence[HomePage]) -> bool:
    fits = [reason.points for page in pages for reason in page.reasons if reason.kind == "hint"]
    return bool(fits) and not any(fits)


def _why_none(search: Search, gatherer: Gatherer, uses_links: bool) -> str:
    if dead := [url for url in gatherer.dead_leads(search) if any(link.dest_url == url for link in search.links)]:
        return f"{dead[0]} was linked by that name, but does not answer (try `squeal moved` on it)"
    if search.links:
        return "links have the name, but none leads to a live page that seems to be their own"
    links = "no backlink has the name in its text" if uses_links else "backlinks were left out"
    pages = "no page that was looked at seems to be their own" if search.leads else "nothing else led to a page"
    return f"{links}, and {pages}"
