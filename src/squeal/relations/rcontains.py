from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import groupby

from squeal.helpers import local
from squeal.helpers.outside import Hits
from squeal.planner.signature import Access, Key
from squeal.relations.helper_lookup import CONTRIBUTOR, HELPER, HelperLookup, words_of
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape

_Found = tuple[str, str | None, str | None, str | None, int | None]  # url, title, snippet, contributor, document


def _fill(context: Context, request: Request) -> Rows:
    for key, helper in request.keys:
        value, words = (key.strip("%"), words_of(key)) if request.access.keys[0].by_pattern else (key, key)
        lookup = HelperLookup.from_helper(context, request, helper)
        matches = local.search(context.store, context.job, words) if lookup.asks_local else []
        found = [(page.url, page.title, None, None, page.document_id) for page in matches]
        rows = [*_rows(context, request.columns, value, local.NAME, found)]
        for name, hits in groupby(lookup.search(words), key=lambda claim: claim[0]):
            rows += _rows(context, request.columns, value, name, ((*hit, None) for _, hit in hits))
        lookup.report("search", len(rows))
        if lookup.asks_local and not rows and request.is_literal and not context.report_empty_store():
            context.job.notice(f"no stored page has all of “{words}”")
        yield from rows


def _stored(context: Context, columns: Collection[str]) -> Rows:
    stored: Hits = context.outside.stored(context.job, "search")
    for value, helper, hits in stored:
        yield from _rows(context, columns, value, helper, ((*hit, None) for hit in hits))


def _rows(context: Context, columns: Collection[str], value: str, helper: str, found: Iterable[_Found]) -> Rows:
    found = list(found)
    ids = context.ids((result[0] for result in found), are_urls=True) if "url_id" in columns else {}
    value_id = context.ids([value], are_urls=False)[value] if "value_id" in columns else None
    return [(value, value_id, helper, rank, ids.get(result[0]), *result) for rank, result in enumerate(found, 1)]


RCONTAINS = Relation(
    "rcontains",
    "Pages that a helper claims to have some words. Nothing is fetched to check the claim.",
    [
        Column("value", "TEXT", 'the words, all required; "quotes" make a phrase'),
        Column("url", "URL", "the page"),
        Column("url_id", "INTEGER", "its id"),
        Column("helper", "TEXT", "who says so; fix it with `=` to ask only that one"),
        Column("rank", "INTEGER", "place in that helper's results, from 1"),
        Column("title", "TEXT", "the page's title, if known"),
        Column(
            "snippet",
            "TEXT",
            "a passage with the words",
            "coalesce(w.snippet, squeal_snippet(squeal_text(w.document_id), w.value))",
        ),
        Column("value_id", "INTEGER", "id of `value`"),
        CONTRIBUTOR,
    ],
    accesses=[
        Access((Key("value", "value_id", "value"),), options=(HELPER,), first_hand=False),
        Access((Key("value", kind="value", by_pattern=True),), options=(HELPER,), first_hand=False),
    ],
    fill=_fill,
    stored=_stored,
    shape=Shape(
        "rcontains",
        (
            "value TEXT",
            "value_id INTEGER",
            "helper TEXT",
            "rank INTEGER",
            "url_id INTEGER",
            "url TEXT",
            "title TEXT",
            "snippet TEXT",
            "contributor TEXT",
            "document_id INTEGER",
        ),
        indexed=("value", "url"),
    ),
)
