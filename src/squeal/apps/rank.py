"""The most central stored pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from squeal.errors import DataError, ProgrammingError
from squeal.pages.addresses import page_address
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

METHODS = ("pagerank", "hubs", "authorities")


class RankedPage(NamedTuple):
    rank: int
    url: str
    score: float


def rank(context: Context, method: str, starts: Sequence[str], limit: int | None) -> list[RankedPage]:
    if starts and method != "pagerank":
        raise ProgrammingError(f"only pagerank can start from given pages, not {method}")
    corpus = context.corpus
    if method == "pagerank":
        url_ids, scores, _ = corpus.pagerank({_landing_id(context, corpus, url) for url in starts})
    else:
        url_ids, hubs, authorities = corpus.hits()
        scores = hubs if method == "hubs" else authorities
    if not url_ids and not context.report_empty_store():
        context.job.notice("none of the stored pages works any more, so there is nothing to rank")
    url_of = corpus.urls_of(url_ids)
    best = sorted((-score, url_of[url_id]) for url_id, score in zip(url_ids, scores, strict=True))[:limit]
    return [RankedPage(place, url, -negated) for place, (negated, url) in enumerate(best, 1)]


def _landing_id(context: Context, corpus: Corpus, typed: str) -> int:
    url = page_address(context.store, context.job.policy, typed) or typed
    for page in corpus.outcomes([url]).values():
        if page.verdict == "ok" and page.final_url_id:
            return page.final_url_id
    raise DataError(f"cannot rank from {url}: no good copy of it is stored")
