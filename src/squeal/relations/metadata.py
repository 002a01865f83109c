from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column

METADATA = page_part(
    "metadata",
    "What a page says about itself.",
    [
        Column("source", "TEXT", "meta, opengraph, json-ld or pdf"),
        Column("key", "TEXT", "such as `description`, `og:title` or `author.name`"),
        Column("value", "TEXT", "the value"),
    ],
    lambda document: document.metadata(),
    part="metadata",
    with_url_id=True,
)
