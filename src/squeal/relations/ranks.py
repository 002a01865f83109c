"""The relations that the link graph of the stored pages gives."""

from collections.abc import Collection, Sequence

from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store.visits import urls_of


def _pagerank(context: Context, _: Collection[str]) -> Rows:
    ranks = context.corpus.pagerank()
    return _by_url(context, ranks.url_ids, ranks.scores)


def _by_url(context: Context, url_ids: Sequence[int], *scores: Sequence[float]) -> Rows:
    return zip(map(urls_of(context.store, url_ids).get, url_ids), *scores, strict=True)


PAGERANK = Relation(
    "pagerank",
    "How central each stored page is. It never fetches.",
    [Column("url", "URL", "the page"), Column("score", "REAL", "its PageRank, with spam discounted; all sum to 1")],
    stored=_pagerank,
    covers="stored pages",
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
    stored=lambda context, _: _by_url(context, *context.corpus.hits()),
    covers="stored pages",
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
    stored=lambda context, _: context.corpus.spam_signals(),
    covers="stored pages",
    over_store=True,
)
