from squeal.relations.relation import READ_TIME, Column, Relation

RELEVANCE = Relation(
    "relevance",
    "The pages of the latest [topical crawl](topical.md) of each topic. It never fetches.",
    [
        Column("topic", "TEXT", "the crawl's words", "r.topic"),
        Column("url", "URL", "the page, after any redirects", "s.text"),
        Column("score", "REAL", "its similarity to the topic, from 0 to 1", "r.score"),
        Column("position", "INTEGER", "its place in the order of the crawl's visits, from 1", "r.position"),
        Column("url_id", "INTEGER", "id of `url`", "r.url_id"),
    ],
    stored="SELECT * FROM squeal_relevance scored WHERE EXISTS "
    f"(SELECT 1 FROM squeal_visit WHERE url_id = scored.url_id AND began_at <= {READ_TIME})",
    source="{rows} r",
    joins={"s": "JOIN squeal_string s ON s.id = r.url_id"},
    over_store=True,
)
