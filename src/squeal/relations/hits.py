from collections.abc import Collection

from squeal.relations.relation import Column, Context, Relation, Rows


def _stored(context: Context, _: Collection[str]) -> Rows:
    from squeal.store.derived import urls_of
    from squeal.store.ranks import Graph

    url_ids, hubs, authorities = Graph(context.store, context.job).hits()
    return zip(map(urls_of(context.store, url_ids).get, url_ids), hubs, authorities, strict=True)


HITS = Relation(
    "hits",
    "Each stored page as a hub and as an authority. It never fetches.",
    [
        Column("url", "URL", "the page"),
        Column("hub", "REAL", "how much it links to good authorities; all sum to 1"),
        Column("authority", "REAL", "how much good hubs link to it; all sum to 1"),
    ],
    stored=_stored,
    over_store=True,
)
