"""The relations that the link graph of the stored pages gives."""

from collections.abc import Collection

from squeal.relations.relation import Column, Context, Relation, Rows


def _pagerank(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.derived import urls_of
    from squeal.store.ranks import Graph

    ranks = Graph(context.store, context.job).pagerank()
    return zip(map(urls_of(context.store, ranks.url_ids).get, ranks.url_ids), ranks.scores, strict=True)


def _hits(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.derived import urls_of
    from squeal.store.ranks import Graph

    url_ids, hubs, authorities = Graph(context.store, context.job).hits()
    return zip(map(urls_of(context.store, url_ids).get, url_ids), hubs, authorities, strict=True)


def _spam(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.ranks import Graph

    return Graph(context.store, context.job).spam_signals()


PAGERANK = Relation(
    "pagerank",
    "How central each stored page is. It never fetches.",
    [Column("url", "URL", "the page"), Column("score", "REAL", "its PageRank, with spam discounted; all sum to 1")],
    stored=_pagerank,
    over_store=True,
)

HITS = Relation(
    "hits",
    "Each stored page as a hub and as an authority. It never fetches.",
    [
        Column("url", "URL", "the page"),
        Column("hub", "REAL", "how much it links to good authorities; all sum to 1"),
        Column("authority", "REAL", "how much good hubs link to it; all sum to 1"),
    ],
    stored=_hits,
    over_store=True,
)

SPAM_SIGNAL = Relation(
    "spam_signal",
    "Stored pages that `pagerank` and local search discount. It never fetches.",
    [
        Column("url", "URL", "the page"),
        Column("kind", "TEXT", "link_exchange or hidden_text"),
        Column("reason", "TEXT", "the evidence"),
    ],
    stored=_spam,
    over_store=True,
)
