from squeal.relations.relation import Column, Relation
from squeal.store import views

PAGE_VERSION = Relation(
    "page_version",
    "Every good version of every stored page. It never fetches.",
    [
        Column("url", "URL", "the URL asked for", "s.text"),
        Column("fetched_at", "TEXT", "when this version was first seen (UTC)", views.timestamp("v.fetched_at")),
        Column("status", "INTEGER", "HTTP status", "v.status"),
        Column("md5", "TEXT", "MD5 of the body, in hex", "d.md5"),
        Column("title", "TEXT", "the title", "d.title"),
        Column("text", "TEXT", "the visible text", "squeal_text(v.document_id)"),
        Column("contents", "TEXT", "the decoded body", "squeal_contents(v.document_id)"),
        Column("url_id", "INTEGER", "id of `url`", "v.url_id"),
    ],
    stored=views.VERSIONS,
    source=views.VERSION_SOURCE,
    joins=views.VERSION_JOINS,
    has_old_versions=True,
    covers="pages that were fetched or imported before",
    over_store=True,
    unbound_order=2,
)
