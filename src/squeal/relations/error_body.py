from functools import partial

from squeal.relations.page_parts import BY_URL, PAGE_SET, URL_COLUMNS, fetch_replies
from squeal.relations.relation import Column, Relation
from squeal.store import views

ERROR_BODY = Relation(
    "error_body",
    'What a server said along with a 4xx status. The "not found" pages of sites, and bot walls, are not kept.',
    [
        *URL_COLUMNS,
        Column("status", "INTEGER", "HTTP status", "v.status"),
        Column("content_type", "TEXT", "media type", "squeal_media_type(v.headers ->> 'content-type')"),
        Column("contents", "TEXT", "the first 64 kB of the body", "v.error_body"),
    ],
    accesses=[BY_URL],
    fill=partial(fetch_replies, statuses=range(400, 500)),
    explains_failures=True,
    stored=views.ALL_PAGES,
    shape=PAGE_SET,
    source=views.ERROR_BODY_SOURCE,
)
