from collections.abc import Collection

from squeal.relations.relation import Column, Context, Relation, Rows


def _stored(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.derived import urls_of
    from squeal.store.ranks import Graph

    ranks = Graph(context.store, context.job).pagerank()
    return zip(map(urls_of(context.store, ranks.url_ids).get, ranks.url_ids), ranks.scores, strict=True)


PAGERANK = Relation(
    "pagerank",
    "How central each stored page is. It never fetches.",
    [Column("url", "URL", "the page"), Column("score", "REAL", "its PageRank, with spam discounted; all sum to 1")],
    stored=_stored,
    over_store=True,
)
