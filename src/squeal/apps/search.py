"""The `search` command: pages by their words, from the store and from the outside helpers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from squeal.helpers import local
from squeal.helpers.words import snippet
from squeal.mining.interleaving import interleave
from squeal.relations.helper_lookup import HelperLookup
from squeal.relations.relation import Context
from squeal.store.bodies import load_document
from squeal.store.search_index import IndexablePage
from squeal.wording import counted


class SearchResult(NamedTuple):
    rank: int
    url: str
    title: str | None
    snippet: str | None
    helper: str


def search(context: Context, words: str, limit: int) -> list[SearchResult]:
    """Return the best result of each helper, then the second of each and so on, and each page once."""
    lookup = HelperLookup(context, local.NAME in context.job.settings.helpers, None)
    by_helper = [list(_local_results(context, words, limit))] if lookup.asks_local else []
    for helper, hits in groupby(sorted(lookup.search(words), key=lambda claim: claim[0]), lambda claim: claim[0]):
        by_helper.append([SearchResult(0, hit.url, hit.title, hit.snippet, helper) for _, hit in hits])
    lookup.report("search", sum(map(len, by_helper)))
    by_url: dict[str, SearchResult] = {}
    for result in interleave(by_helper):
        by_url.setdefault(result.url, result._replace(rank=len(by_url) + 1))
    return list(by_url.values())[:limit]


def _local_results(context: Context, words: str, limit: int) -> Iterator[SearchResult]:
    for page in _local_pages(context, words, limit):
        text = load_document(context.store, page.document_id).main_text if page.document_id else None
        yield SearchResult(0, page.url, page.title, snippet(text, words), local.NAME)


def _local_pages(context: Context, words: str, limit: int) -> list[IndexablePage]:
    store, job = context.store, context.job
    if (pages := local.search(store, job, words, limit, with_frames=False)) or context.report_empty_store():
        return pages
    pages = local.search_most(store, job, words, limit)
    instead = "; these have most of the words" if pages else ""
    job.notice(f"no stored page has all of “{words}”{instead}")
    if framed := local.matches(store, job, words):
        job.notice(f"counting menus and footers, {counted(len(framed), 'page')} would match; rcontains counts those")
    return pages
