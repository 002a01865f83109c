"""Find where a dead page lives now. The work is in `finder`, which is loaded only when it is needed."""

from __future__ import annotations

from squeal.apps.moved.results import Move, MoveFinding
from squeal.helpers import local
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows

__all__ = ["DEFAULT", "METHODS", "MOVED", "Move", "MoveFinding"]

DEFAULT = "default"  # all the methods together
METHODS = ("redirect", "climb", "referrers", "title", "text", "sitemap", "search", "rewrite")


def _fill(context: Context, request: Request) -> Rows:
    from squeal.apps.moved.finder import find_moved

    if request.stays_local:
        context = context.using(helpers=local.only(context.job.settings))
    for (hint, method), old_urls in request.by_options().items():
        hints = dict.fromkeys(old_urls, str(hint or ""))
        for old_url, moves in find_moved(context, old_urls, hints, method).items():
            for rank, move in enumerate(moves, 1):
                yield old_url, hint, method or DEFAULT, rank, move.url, move.confidence, move.reason


MOVED = Relation(
    "moved",
    "Where a dead or redirected URL's page is now. There is no row when the evidence is not clear.",
    [
        Column("old_url", "URL", "the address that it had"),
        Column("hint", "TEXT", "words of its title, if you know them; fix it with `=`"),
        Column("method", "TEXT", f"fix it with `=` to use one technique alone: {', '.join(METHODS)}"),
        Column("rank", "INTEGER", "1 for the best answer"),
        Column("url", "URL", "the new address, which was checked to be live"),
        Column("confidence", "REAL", "up to 1; of the answers at 0.9 or more, nine in ten should be right"),
        Column("reason", "TEXT", "the evidence"),
    ],
    accesses=[Access((Key("old_url"),), options=(Key("hint", kind="value"), Key("method", kind="value")))],
    fill=_fill,
    explains_failures=True,
)
