"""Find pages like given ones. The work is in `finder`, which is loaded only when it is needed."""

from __future__ import annotations

from typing import NamedTuple

from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows

SOCIAL_METHODS = ("givealink", "prestige", "centrality", "novelty", "personal")
METHODS = ("default", "basic", "sibs", "cocitation", "companion", "text", *SOCIAL_METHODS)
BY_TEXT = ("default", "text")
BY_LINKS = tuple(method for method in METHODS if method != "text")
ROWS = 100  # for a seed in SQL, and the most that filters look at


class SimilarPage(NamedTuple):
    rank: int
    url: str
    score: float
    reason: str


class Variations(NamedTuple):
    """Ways to narrow or regroup any method's answer. The first three are from Spertus (1998)."""

    keyword: str | None = None
    by_host: bool = False
    link_back: bool = False
    other_sites: bool = False


def _fill(context: Context, request: Request) -> Rows:
    from squeal.apps.similar.finder import similar_to_each

    for (method,), seed_urls in request.by_options().items():
        for seed_url, pages in similar_to_each(context, seed_urls, method, ask_outside=not request.stays_local):
            yield from ((seed_url, method or METHODS[0], *page) for page in pages)


SIMILAR = Relation(
    "similar",
    f"Up to {ROWS} pages like the seed, by who cites them beside it and by their words.",
    [
        Column("seed_url", "URL", "the page to start from"),
        Column("method", "TEXT", f"fix it with `=` to choose one of {', '.join(METHODS)}"),
        Column("rank", "INTEGER", "1 for the most alike"),
        Column("url", "URL", "the similar page, which may never have been fetched"),
        Column("score", "REAL", "on the method's own scale"),
        Column("reason", "TEXT", "who cites it beside the seed and under which heading, and the words they share"),
    ],
    accesses=[Access((Key("seed_url"),), options=(Key("method", kind="value"),))],
    fill=_fill,
    explains_failures=True,
)
