"""Find where a dead page lives now. The work is in `finder`, which is loaded only when it is needed."""

from __future__ import annotations

from squeal.apps.moved.results import Move, MoveFinding
from squeal.helpers import local
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows

__all__ = ["DEFAULT", "METHODS", "MOVED", "SUCCESSOR", "Move", "MoveFinding"]

DEFAULT = "default"  # all the methods together
METHODS = ("redirect", "climb", "referrers", "title", "text", "sitemap", "search", "rewrite")


def _within_reach(context: Context, request: Request) -> Context:
    return context.using(helpers=local.only(context.job.settings)) if request.stays_local else context


def _successors(context: Context, request: Request) -> Rows:
    from squeal.apps.moved.finder import find_with_guesses

    context = _within_reach(context, request)
    for (hint,), old_urls in request.by_options().items():
        for found in find_with_guesses(context, old_urls, dict.fromkeys(old_urls, str(hint or ""))):
            for rank, move in enumerate(found.moves or found.guesses, 1):
                yield move.old_url, hint, rank, move.url, move.fragment, bool(found.moves), move.confidence, move.reason


def _moves(context: Context, request: Request) -> Rows:
    from squeal.apps.moved.finder import find_moved

    context = _within_reach(context, request)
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
    fill=_moves,
    explains_failures=True,
)

SUCCESSOR = Relation(
    "successor",
    "The answer of `moved` with its section, or else up to three guesses at where a dead URL's page is now.",
    [
        Column("old_url", "URL", "the address that it had"),
        Column("hint", "TEXT", "words of its title, if you know them; fix it with `=`"),
        Column("rank", "INTEGER", "1 for the likeliest"),
        Column("url", "URL", "a page that was checked to be live"),
        Column("fragment", "TEXT", "the id of the section that it became, without the #; null for a whole page"),
        Column("sure", "INTEGER", "1 for an answer, 0 for a guess"),
        Column("confidence", "REAL", "up to 1"),
        Column("reason", "TEXT", "the evidence"),
    ],
    accesses=[Access((Key("old_url"),), options=(Key("hint", kind="value"),))],
    fill=_successors,
    explains_failures=True,
)
