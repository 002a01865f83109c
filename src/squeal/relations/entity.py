from typing import Any, NamedTuple

from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column


class Entity(NamedTuple):
    """A thing that a page describes for machines: a row of `entity`, with its JSON read."""

    source: str
    type: str | None
    data: dict[str, Any]


ENTITY = page_part(
    "entity",
    "Each thing that a page describes for machines, such as a product. One inside another stays in that one's `data`.",
    [
        Column("source", "TEXT", "json-ld, microdata or rdfa"),
        Column("type", "TEXT", "without its vocabulary: `Product`. A thing of several types has a row for each"),
        Column("data", "TEXT", "JSON in the shape of JSON-LD; a property with several values is an array"),
    ],
    lambda document: document.entities(),
    part="entities",
)
