from squeal.relations.page_parts import BY_URL, PAGE_SET, fetch_replies
from squeal.relations.relation import Column, Relation
from squeal.store import views

REDIRECT = Relation(
    "redirect",
    "The hops from a URL to the page that it lands on. A meta refresh is a hop with the status of its page.",
    [
        Column("url", "URL", "the URL asked for"),
        Column("hop", "INTEGER", "order in the chain, from 1", "CAST(h.key + 1 AS INTEGER)"),
        Column("from_url", "URL", "the URL that redirected", "h.value ->> 0"),
        Column("status", "INTEGER", "its HTTP status", "CAST(h.value ->> 1 AS INTEGER)"),
        Column("to_url", "URL", "where it pointed", "h.value ->> 2"),
        Column("url_id", "INTEGER", "id of `url`"),
    ],
    accesses=[BY_URL],
    fill=fetch_replies,
    explains_failures=True,
    stored=views.ALL_PAGES,
    shape=PAGE_SET,
    source="{rows} w, json_each(w.hops) h",
)
