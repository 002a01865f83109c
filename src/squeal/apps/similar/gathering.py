"""Fetch the seeds, and the pages that outside helpers say cite them or resemble them."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.helpers import privacy
from squeal.relations.relation import Context
from squeal.store.bodies import describe
from squeal.store.derived import urls_of
from squeal.store.visits import landing_of


def gather(context: Context, seed_urls: Sequence[str], by_links: bool, by_text: bool, ask_outside: bool) -> None:
    job, outside = context.job, context.outside
    with job.optional():
        seeds = context.fetch(seed_urls)
        if not ask_outside:
            return
        landings = urls_of(context.store, [page.final_url_id for page in seeds if page.final_url_id])
        named = dict.fromkeys([*seed_urls, *landings.values()])
        found = []
        if by_links:
            answers = outside.backlinks(job, [(url,) for url in named])
            found += [link.source_url for _, _, links in answers for link in links]
        if by_text and not found and outside.able(job, "search"):
            quotable = [page for page in seeds if privacy.may_quote(page.url, landing_of(context.store, page))]
            titles = [title for page in quotable if (title := describe(context.store, page.document_id).title)]
            found += [hit.url for _, _, hits in outside.search(job, titles) for hit in hits[:20]]
        context.fetch(list(dict.fromkeys(found)))
