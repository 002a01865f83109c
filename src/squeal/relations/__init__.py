"""The built-in tables."""

from importlib import import_module

from squeal.relations.relation import Relation

# Every `Relation` that one of these modules holds is built in. The docs list them in this order.
_MODULES = (
    "page",
    "link",
    "redirect",
    "error_body",
    "resource",
    "request",
    "element",
    "cell",
    "record",
    "aligned_record",
    "table_row",
    "article",
    "section",
    "metadata",
    "hreflang",
    "entity",
    "pagination",
    "feed_entry",
    "sitemap",
    "tags",
    "outline",
    "parse",
    "rcontains",
    "rlink",
    "snapshot",
    "page_version",
    "page_change",
    "ranks",
    "relevance",
    "near_duplicate",
    "bookmark",
    "strings",
)

_members = (member for name in _MODULES for member in vars(import_module(f"{__name__}.{name}")).values())
RELATIONS = tuple({member.name: member for member in _members if isinstance(member, Relation)}.values())
