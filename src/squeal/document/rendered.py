"""The reader of what a browser made of a page. There a link such as `#/guide` leads to a page of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from turbohtml import Element

from squeal import urls
from squeal.document.decoding import Tree
from squeal.document.elements import fragment_names
from squeal.document.html import HtmlDocument
from squeal.document.occurrences import Scan
from squeal.document.references import Resolver

# A route has used up the `#`, so some sites name a place on the page with a parameter instead.
_WITH_PLACE = re.compile(r"([^?]*)\?id=([^&]+)")


class RenderedDocument(HtmlDocument):
    _is_rendered = True

    def link_occurrences(self, for_repair: bool) -> Scan:
        scan, resolver = super().link_occurrences(for_repair), self._resolver(self.tree)
        resolved = {link.reference: resolver.resolve(link.reference) for link in scan.links if "#" in link.reference}
        return scan._replace(routed={written: place for written, place in resolved.items() if "#" in place[0]})

    def _resolver(self, tree: Tree, bases: Iterable[Element] | None = None) -> Resolver:
        return _RouteResolver(self.url, tree)


class _RouteResolver(Resolver):
    """A resolver that leaves a route in the URL, for links within the page's own origin."""

    def __init__(self, url: str, tree: Tree) -> None:
        super().__init__(url, tree.iter_elements("base"), "UTF-8")
        self._url = url
        self._tree = tree

    def resolve(self, reference: str) -> tuple[str, str | None]:
        url, fragment = super().resolve(reference)
        if fragment is None or urls.origin(url) != urls.origin(self._url):
            return url, fragment
        if url == urls.without_route(self._url) and (not fragment or unquote(fragment) in self._names):
            return self._url, fragment
        if (parts := _WITH_PLACE.fullmatch(fragment)) and self._names_places_by_parameter:
            return urls.with_route(url, parts[1]), parts[2]
        return (urls.with_route(url, fragment), None) if urls.is_route(fragment) else (url, fragment)

    @cached_property
    def _names(self) -> set[str]:
        return fragment_names(self._tree)

    @cached_property
    def _names_places_by_parameter(self) -> bool:
        """Whether `?id=` acts as a fragment on this page. A heading that links to itself by it is the sign."""
        for link in self._tree.select(':is(h1, h2, h3, h4, h5, h6)[id] > a[href*="?id="]'):
            parts, heading = _WITH_PLACE.fullmatch(link.attr("href") or ""), link.parent
            if parts and isinstance(heading, Element) and unquote(parts[2]) == heading.attr("id"):
                return True
        return False
