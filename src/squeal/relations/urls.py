from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store import strings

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
    stored="SELECT id AS url_id, id AS value_id, 1 AS variant, text AS url FROM squeal_string WHERE is_url",
    over_store=True,
    unbound_order=2,
)
