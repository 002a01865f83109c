from squeal.relations.page_set import BY_SOURCE, LANDED_PAGES, PAGE_SET, fetch_pages
from squeal.relations.relation import Column, Relation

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
    stored=LANDED_PAGES,
    shape=PAGE_SET,
    source="{rows} w JOIN squeal_resource r ON r.document_id = w.document_id",
    joins={"u": "JOIN squeal_string u ON u.id = r.url_id"},
    unbound_order=0,
)
