from collections.abc import Collection

from squeal.relations.relation import Column, Context, Relation, Rows


def _stored(context: Context, _: Collection[str]) -> Rows:
    pairs = context.corpus.duplicates()
    return [row for one, other, *rest in pairs for row in ((one, other, *rest), (other, one, *rest))]


NEAR_DUPLICATE = Relation(
    "near_duplicate",
    "Pairs of stored pages with nearly the same main text, in both orders. Among more than 100 alike pages, "
    "only enough pairs to join them are promised. It never fetches.",
    [
        Column("url", "URL", "a page"),
        Column("other_url", "URL", "one like it"),
        Column("similarity", "REAL", "the Jaccard similarity of their 5-word shingles, 0.8 or more"),
        Column("cluster", "INTEGER", "shared by all pages that a chain of pairs joins"),
    ],
    stored=_stored,
    covers="stored pages",
    over_store=True,
)
