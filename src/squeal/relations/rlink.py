from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from squeal.helpers import local
from squeal.helpers.helper import Backlink
from squeal.relations.helper_lookup import BACKWARDS, CONTRIBUTOR, HELPER, HelperLookup
from squeal.relations.relation import Column, Context, Relation, Request, Rows


def _fill(context: Context, request: Request) -> Rows:
    for (helper,), values in request.by_options().items():
        lookup = HelperLookup.from_helper(context, request, helper)
        found = list(lookup.links(request, values))
        lookup.report("backlinks", len(found))
        yield from _rows(context, found, request.columns)


def _stored(context: Context, columns: Collection[str]) -> Rows:
    found = [(local.NAME, link) for link in local.links(context.store, context.job.read_time, "any")]
    for targets, helper, links in context.outside.stored(context.job, "backlinks"):
        found += [(helper, link._replace(dest_url=targets[n % len(targets)])) for n, link in enumerate(links)]
    return _rows(context, found, columns)


def _rows(context: Context, found: list[tuple[str, Backlink]], columns: Collection[str]) -> Rows:
    rows = list(
        dict.fromkeys((link.dest_url, link.anchor, link.source_url, helper, link.contributor) for helper, link in found)
    )
    dests, anchors, sources = (
        context.ids((row[position] for row in rows), are_urls=position != 1) if column in columns else {}
        for position, column in enumerate(("dest_url_id", "anchor_value_id", "source_url_id"))
    )
    return [(*row[:3], dests.get(row[0]), anchors.get(row[1]), sources.get(row[2]), *row[3:]) for row in rows]


RLINK = Relation(
    "rlink",
    "Links that a helper claims to exist, or to have existed. Nothing is fetched to check the claim.",
    [
        Column("dest_url", "URL", "where the link leads; null if an outside helper only found its words"),
        Column("anchor", "TEXT", "its text, if the helper knows"),
        Column("source_url", "URL", "the page said to hold it"),
        Column("dest_url_id", "INTEGER", "id of `dest_url`"),
        Column("anchor_value_id", "INTEGER", "id of `anchor`"),
        Column("source_url_id", "INTEGER", "id of `source_url`"),
        Column("helper", "TEXT", "who says so; fix it with `=` to ask only that one"),
        CONTRIBUTOR,
    ],
    accesses=[replace(access, options=(HELPER,)) for access in BACKWARDS],
    fill=_fill,
    stored=_stored,
    unbound_order=0,
)
