from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Relation

URLS = Relation(
    "urls",
    "Every URL that the store has met, fetched or not.",
    [
        Column("url_id", "INTEGER", "the URL's id", "s.id"),
        Column("value_id", "INTEGER", "the id of its text in `valstring`", "s.id"),
        Column("variant", "INTEGER", "always 1", "1"),
        Column("url", "URL", "its text", "s.text"),
    ],
    accesses=[Access((Key("url_id"),)), Access((Key("value_id"),))],
    source="squeal_string s",
    where="s.is_url",
    unbound_order=2,
)
