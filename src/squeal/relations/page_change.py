from squeal.relations.relation import Column, Relation
from squeal.store.page_changes import PAGE_CHANGES

PAGE_CHANGE = Relation(
    "page_change",
    "Each time that a stored URL's status, title, canonical URL or noindex became another. It never fetches.",
    [
        Column("url", "URL", "the URL asked for"),
        Column("changed_at", "TEXT", "when the new value was first seen (UTC)"),
        Column("field", "TEXT", "status, title, canonical or noindex. A redirect has its own status, such as 301"),
        Column("old", "TEXT", "the value before; null if there was none"),
        Column("new", "TEXT", "the value from then on"),
    ],
    stored=PAGE_CHANGES,
    covers="pages that were fetched or imported more than once",
    over_store=True,
    unbound_order=2,
)
