from collections.abc import Collection

from squeal.relations.relation import Column, Context, Relation, Rows


def _stored(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.ranks import Graph

    return Graph(context.store, context.job).spam_signals()


SPAM_SIGNAL = Relation(
    "spam_signal",
    "Stored pages that `pagerank` and local search discount. It never fetches.",
    [
        Column("url", "URL", "the page"),
        Column("kind", "TEXT", "link_exchange or hidden_text"),
        Column("reason", "TEXT", "the evidence"),
    ],
    stored=_stored,
    over_store=True,
)
