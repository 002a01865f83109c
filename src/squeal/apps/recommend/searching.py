"""Ask search helpers about each folder's keywords. Only words leave the machine, and only those of public pages."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.apps.recommend.shelf import Shelf
from squeal.apps.recommend.tastes import Taste
from squeal.helpers import privacy
from squeal.mining.profiles import ContentProfile
from squeal.mining.turns import in_turns
from squeal.relations.relation import Context

_KEYWORDS = 20
_WORDS = 2  # in a query, all of which a helper demands
_QUERIES = 5  # for a folder in a cycle


def search(context: Context, tastes: Sequence[Taste], cycle: int) -> list[list[str]]:
    """The URLs that each helper gave for each query."""
    job = context.job
    helpers = context.outside.able(job, "search")
    if not helpers:
        job.notice(context.outside.suggestion(job, "search") or "no outside helper that searches is turned on")
        return []
    shelf = Shelf(context)
    queries = in_turns(_queries(shelf, taste) for taste in tastes)
    if not queries:
        job.notice("no helper was asked: keywords come only from bookmarks that are public and have been fetched")
        return []
    share = min(max(1, job.settings.max_searches // len(helpers)), _QUERIES * len(tastes))
    start = (cycle - 1) * share % len(queries)  # each cycle goes on where the last stopped
    answers = context.outside.search(job, [*queries[start:], *queries[:start]][:share])
    return [[hit.url for hit in hits] for _, _, hits in answers]


def _queries(shelf: Shelf, taste: Taste) -> list[str]:
    texts = shelf.texts
    rows = shelf.rows([url for url in taste.liked if url not in taste.private and privacy.may_quote(url)])
    rows = [row for row in rows if privacy.may_quote(texts.pages[row].url)]  # after redirects
    keywords = [shelf.words(row)[term] for term, row in ContentProfile(texts.space, rows, []).keywords(_KEYWORDS)]
    return [" ".join(keywords[start : start + _WORDS]) for start in range(0, len(keywords), _WORDS)]
