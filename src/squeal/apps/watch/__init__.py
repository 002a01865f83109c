"""Rerun a query against fresh pages, and report the rows that were added, removed or changed.

`run.py` does one run. It has `answering.py` get the rows, `failures.py` judge the pages that could not be read,
`comparing.py` find the changes, and `delivery.py` send them on.
"""

from squeal.relations.relation import Column, Relation
from squeal.store import watches

WATCH = Relation(
    "watch",
    "The queries that are [watched](watching.md). It never fetches.",
    [
        Column("name", "TEXT", "as given, or made from the query, its parameters and its key"),
        Column("query", "TEXT", "the SQL of its last run"),
        Column("parameters", "TEXT", "their values, as JSON"),
        Column("key", "TEXT", "the columns that identify a row, with commas between them"),
        Column("row_count", "INTEGER", "rows in its baseline"),
        Column("changes", "INTEGER", "rows in its history"),
        Column("undelivered", "INTEGER", "changes that wait for a webhook"),
        Column("checked_at", "TEXT", "when it last ran (UTC)"),
        Column("failure", "TEXT", "what went wrong then; null if nothing did"),
    ],
    stored=watches.WATCHES,
    covers="the queries that `squeal watch` has run",
    over_store=True,
    is_personal=True,
    is_untraceable=True,
)

WATCH_CHANGE = Relation(
    "watch_change",
    "Every change that a [watch](watching.md) has reported. It never fetches.",
    [
        Column("watch", "TEXT", "the watch's name"),
        Column("seen_at", "TEXT", "the time of the run that saw it (UTC)"),
        Column("change", "TEXT", "added, removed or changed"),
        Column("key", "TEXT", "the key's columns, as a JSON object"),
        Column("new_row", "TEXT", "the row as a JSON object; null if it was removed"),
        Column("old_row", "TEXT", "the row as it was before; null if it was added"),
        Column("id", "INTEGER", "rises with each change"),
    ],
    stored=watches.CHANGES,
    covers="the changes that `squeal watch` has seen",
    over_store=True,
    is_personal=True,
    is_untraceable=True,
)
