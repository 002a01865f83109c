from squeal.relations.relation import Column, Relation
from squeal.store import views

RELEVANCE = Relation(
    "relevance",
    "The pages of the latest [topical crawl](crawling.md#crawling-by-topic) of each topic. It never fetches.",
    [
        Column("topic", "TEXT", "the crawl's words", "r.topic"),
        Column("url", "URL", "the page, after any redirects", "s.text"),
        Column("score", "REAL", "its similarity to the topic, from 0 to 1", "r.score"),
        Column("position", "INTEGER", "its place in the order of the crawl's visits, from 1", "r.position"),
        Column("url_id", "INTEGER", "id of `url`", "r.url_id"),
    ],
    stored=views.RELEVANCE,
    source="{rows} r",
    joins=views.RELEVANCE_JOINS,
    covers="the pages of a `squeal crawl --topic`",
    over_store=True,
)
