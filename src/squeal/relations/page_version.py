from squeal.relations.page_set import timestamp
from squeal.relations.relation import READ_TIME, Column, Relation

PAGE_VERSION = Relation(
    "page_version",
    "Every good version of every stored page. It never fetches.",
    [
        Column("url", "URL", "the URL asked for", "s.text"),
        Column("fetched_at", "TEXT", "when this version was first seen (UTC)", timestamp("v.fetched_at")),
        Column("status", "INTEGER", "HTTP status", "v.status"),
        Column("md5", "TEXT", "MD5 of the body, in hex", "d.md5"),
        Column("title", "TEXT", "the title", "d.title"),
        Column("text", "TEXT", "the visible text", "squeal_text(v.document_id)"),
        Column("contents", "TEXT", "the decoded body", "squeal_contents(v.document_id)"),
        Column("url_id", "INTEGER", "id of `url`", "v.url_id"),
    ],
    stored=f"SELECT * FROM squeal_visit WHERE began_at = fetched_at AND began_at <= {READ_TIME}",
    source="{rows} v JOIN squeal_document d ON d.id = v.document_id",
    joins={"s": "JOIN squeal_string s ON s.id = v.url_id"},
    over_store=True,
    unbound_order=2,
)
