from squeal.relations.page_parts import BY_SOURCE, PAGE_SET, fetch_pages
from squeal.relations.relation import Column, Relation
from squeal.store import views

RESOURCE = Relation(
    "resource",
    "The files that a page loads. They are listed, not fetched; join `page` to check them.",
    [
        Column("source_url", "URL", "the page", "w.url"),
        Column("url", "URL", "the file", "u.text"),
        Column("kind", "TEXT", "image, script, style, frame or media", "r.kind"),
        Column("source_url_id", "INTEGER", "id of `source_url`", "w.url_id"),
        Column("url_id", "INTEGER", "id of `url`", "r.url_id"),
    ],
    accesses=[BY_SOURCE],
    fill=fetch_pages,
    stored=views.LANDED_PAGES,
    shape=PAGE_SET,
    source=views.RESOURCE_SOURCE,
    joins=views.RESOURCE_JOINS,
    part="tree",
    unbound_order=0,
)
