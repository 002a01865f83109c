from __future__ import annotations

from squeal.helpers.outside import Snapshots
from squeal.planner.signature import Access, Key
from squeal.relations.helper_lookup import HelperLookup
from squeal.relations.relation import Column, Context, Relation, Request, Rows


def _fill(context: Context, request: Request) -> Rows:
    for (archive,), urls in request.by_options().items():
        names = () if request.stays_local else archive and [archive]
        rows = list(_rows(context.outside.snapshots(context.job, urls, names)))
        HelperLookup(context, False, names).report("snapshots", len(rows))
        yield from rows


def _rows(answers: Snapshots) -> Rows:
    return [(url, archive, *snapshot) for url, archive, snapshots in answers for snapshot in snapshots]


SNAPSHOT = Relation(
    "snapshot",
    "Copies of a URL in web archives: up to `tolinks` from each, spread over its history.",
    [
        Column("url", "URL", "the original"),
        Column("archive", "TEXT", "the helper that has the copy; fix it with `=` to ask only that one"),
        Column("captured_at", "TEXT", "when it was made (UTC)"),
        Column("status", "INTEGER", "the HTTP status at that time"),
        Column("snapshot_url", "URL", "where the copy is"),
    ],
    accesses=[Access((Key("url"),), options=(Key("archive", kind="value"),), first_hand=False)],
    fill=_fill,
    stored=lambda context, _: _rows(context.outside.stored(context.job, "snapshots")),
)
