"""The relations over the store's one table of strings: `urls` and `valstring`."""

from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape
from squeal.store import strings, views

BY_VALUE_ID = Access((Key("value_id"),))


def _urls(context: Context, request: Request) -> Rows:
    for value_id, url_id, url, is_url in strings.look_up(context.store, request.values):
        if is_url and (value_id == url_id or request.access == BY_VALUE_ID):
            yield url_id, value_id, 1 if value_id == url_id else 2, url


URLS = Relation(
    "urls",
    "Every URL that the store has met, fetched or not.",
    [
        Column("url_id", "INTEGER", "the URL's id"),
        Column("value_id", "INTEGER", "the id of its text in `valstring`"),
        Column("variant", "INTEGER", "1; 2 for an id from `INSERT INTO parse`, which shows only when asked for"),
        Column("url", "URL", "its text"),
    ],
    accesses=[Access((Key("url_id"),)), BY_VALUE_ID],
    fill=_urls,
    stored=views.URLS,
    over_store=True,
    unbound_order=2,
    is_untraceable=True,
)


def _strings(context: Context, request: Request) -> Rows:
    return [(value_id, text) for value_id, _, text, _ in strings.look_up(context.store, request.values)]


VALSTRING = Relation(
    "valstring",
    "Every string that has an id: URLs, anchors, headings and attribute values.",
    [
        Column("value_id", "INTEGER", "the id", "w.id"),
        Column("vcvalue", "TEXT", "the string, if under 256 characters", "iif(length(w.text) < 256, w.text)"),
        Column("textvalue", "TEXT", "the string, if longer", "iif(length(w.text) >= 256, w.text)"),
    ],
    accesses=[Access((Key("value_id"),))],
    fill=_strings,
    stored=views.STRINGS,
    shape=Shape("strings", ("id INTEGER PRIMARY KEY", "text TEXT")),
    over_store=True,
    unbound_order=2,
    is_untraceable=True,
)
