"""What a page states about its article for machines: JSON-LD, microdata and <meta> elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from squeal import urls
from squeal.document import metadata
from squeal.document.decoding import Tree, live_elements
from squeal.document.json_ld import json_ld, nodes, unescaped
from squeal.document.visible import collapse, label

_WRITING = re.compile(r"(?:Article|Posting|Blog|Report|Review|Recipe|HowTo|Question|Episode)$")
_SITE = re.compile(r"(?:WebSite|Organization)$")
_OTHERS_WORK = ", ".join(f"[itemtype$='/{kind}']" for kind in ("Comment", "Answer", "Review", "ListItem"))


class Stated:
    """The statements of one page. A `writing` is an item such as an article or a post, rather than a page or a shop."""

    def __init__(self, tree: Tree, url: str) -> None:
        self._tree, self._url = tree, url
        self._meta: dict[str, list[str]] = {}
        values = []
        for element in live_elements(tree, ("meta", "script")):
            if element.tag == "script":
                values.append(json_ld(element))
            elif not element.attr("itemprop") or element.attr("name") or element.attr("property"):  # not microdata
                for _, key, value in metadata.meta_statements(element):
                    if value:
                        self._meta.setdefault(key, []).append(value)
        self._items = list(_top_items(values))
        self._by_id = {item["@id"]: item for item in self._items if isinstance(item.get("@id"), str)}
        self.writings = self.items(_WRITING)
        self.meta_keys = self._meta.keys()

    @cached_property
    def site_names(self) -> set[str]:
        """The names by which the site goes, each as `squeeze` gives it."""
        names = [
            *self.meta("og:site_name"),
            *self.meta("application-name"),
            *self.values(self.items(_SITE), "name"),
            *self.values(self.writings, "publisher"),
        ]
        for address in (self._url, *self.meta("og:url")):
            if domain := (url := urls.normalize(address)) and urls.site(url):
                names += [domain, domain.partition(".")[0]]
        return set(map(squeeze, names))

    def items(self, kind: re.Pattern[str]) -> list[dict[str, Any]]:
        """Return the items of a type that matches `kind`."""
        return [item for item in self._items if any(kind.search(str(name)) for name in _each(item.get("@type")))]

    def meta(self, *keys: str) -> list[str]:
        """Return the values of the first of `keys` that the page has."""
        return next(([_clean(value) for value in self._meta[key]] for key in keys if key in self._meta), [])

    def microdata(self, *names: str) -> list[str]:
        """Return the first value of any of these properties, unless it belongs to a comment or the like."""
        element = self._tree.select_one(", ".join(f"[itemprop~={name}]" for name in names))
        if element is None or element.closest(_OTHERS_WORK):
            return []
        element = element.select_one("[itemprop~=name]") or element
        return [_clean(element.attr("content") or element.attr("datetime") or label(element))]

    def values(self, items: list[dict[str, Any]], name: str, inner: str = "name") -> list[str]:
        """Return a property of the first item that has it. A value that is itself an item gives its `inner`."""
        for item in items:
            texts = dict.fromkeys(self._text(value, inner) for value in _each(item.get(name)))
            if found := list(filter(None, map(_clean, texts))):
                return found
        return []

    def _text(self, value: object, inner: str) -> str:
        if isinstance(value, dict):
            value = next(iter(_each(value.get(inner) or self._by_id.get(str(value.get("@id")), {}).get(inner))), None)
        return value if isinstance(value, str) else ""


def squeeze(name: str) -> str:
    """Return only the letters and digits of a name, so that "The Daily-News" equals "thedailynews"."""
    return "".join(filter(str.isalnum, name.casefold()))


def _top_items(value: object) -> Iterator[dict[str, Any]]:
    """Yield the items that describe the page itself, which leaves out its comments, reviews and related pages."""
    for item in nodes(value):
        yield item
        yield from _top_items(item.get("mainEntity"))


def _each(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _clean(text: str) -> str:
    return collapse(unescaped(text))
