"""The things that a page describes in JSON-LD, microdata or RDFa, all in the shape of JSON-LD.

turbohtml has readers for the last two, but they miss what real pages rely on: `content` on any element, items that
name a property of no other item, and text as a reader sees it.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from turbohtml import Element

from squeal.document.decoding import Tree, live_elements, template_contents
from squeal.document.images import real_source
from squeal.document.json_ld import MAX_JSON_DEPTH, JsonNumber, json_ld, nodes, unescaped, well_formed
from squeal.document.limits import CUT_SHORT, MAX_CHARACTERS
from squeal.document.references import Resolver
from squeal.document.visible import collapse, one_line

_SCHEMA_ORG = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)(?=\w)")
_URL_ATTRIBUTES = ("resource", "href", "src", "data")
_VISIT_COST = 100  # characters charged for each node visited, so that a page's limit also bounds the time


class _Syntax(NamedTuple):
    """The attributes with which a syntax starts an item, and gives its type, its ids and its properties' names."""

    source: str
    scope: str
    type: str
    ids: tuple[str, ...]
    property: str


_MICRODATA = _Syntax("microdata", "itemscope", "itemtype", ("itemid",), "itemprop")
_RDFA = _Syntax("rdfa", "typeof", "typeof", ("about", "resource", "href", "src"), "property")


def entity_rows(tree: Tree, resolver: Resolver, warn: Callable[[str], None]) -> Iterator[tuple[str, str | None, str]]:
    """Yield (source, type, JSON) for each outermost item, once for each of its types."""
    for source, item in _items(tree, resolver, warn):
        data = json.dumps(item, ensure_ascii=False, separators=(",", ":"))
        stated = item.get("@type")
        names = stated if isinstance(stated, list) else [stated]
        types = [_local_name(name) for name in names if isinstance(name, str)]
        yield from ((source, name, data) for name in dict.fromkeys(types) or [None])


def _items(tree: Tree, resolver: Resolver, warn: Callable[[str], None]) -> Iterator[tuple[str, dict[str, Any]]]:
    for script in live_elements(tree, ("script",)):
        yield from (("json-ld", _normalized(node)) for node in nodes(json_ld(script, warn)))
    try:
        for syntax in (_MICRODATA, _RDFA):
            yield from ((syntax.source, item) for item in _MarkupReader(tree, syntax, resolver).outermost_items())
    except _OverLimit:
        warn(CUT_SHORT)


def _normalized(value: Any) -> Any:
    """Return a JSON-LD value with real numbers, short names, and the characters that references stand for."""
    match value:
        case dict():
            members = {_SCHEMA_ORG.sub("", well_formed(name)): _normalized(member) for name, member in value.items()}
            if "@type" in members:
                members["@type"] = _local_types(members["@type"])
            return members
        case list():
            return [_normalized(member) for member in value]
        case JsonNumber() if math.isfinite(float(value)):
            return json.loads(value)
        case str():
            return unescaped(value)
    return value


def _local_types(types: Any) -> Any:
    if isinstance(types, list):
        return [_local_types(name) for name in types]
    return _local_name(types) if isinstance(types, str) else types


def _local_name(name: str) -> str:
    """Return a type's or a property's name without its vocabulary.

    >>> _local_name("https://schema.org/Product"), _local_name("foaf:name")
    ('Product', 'name')
    """
    return re.split("[/#:]", name.strip().rstrip("/"))[-1]


class _OverLimit(Exception):
    """The reader raises this when items nest too deeply, or repeat each other beyond the limit for one page."""


class _MarkupReader:
    """A reader of the items of one syntax. Microdata and RDFa Lite differ in little but their attributes' names."""

    def __init__(self, tree: Tree, syntax: _Syntax, resolver: Resolver) -> None:
        self._syntax, self._resolver = syntax, resolver
        inert = template_contents(tree)
        self._scopes = [element for element in tree.select(f"[{syntax.scope}]") if element not in inert]
        self._by_id: dict[str | None, Element] = {}
        if syntax is _MICRODATA and any("itemref" in scope.attrs for scope in self._scopes):
            self._by_id = {element.attr("id"): element for element in reversed(tree.select("[id]"))}  # the first wins
        self._read: set[Element] = set()
        self._characters_left = MAX_CHARACTERS

    def outermost_items(self) -> Iterator[dict[str, Any]]:
        # An item that names a property comes last, because it stands alone only if no other item has taken it.
        for scope in sorted(self._scopes, key=lambda scope: self._syntax.property in scope.attrs):
            if scope not in self._read:
                item = self._item(scope, ())
                # Wikis and content managers put an RDFa type on every image, and say nothing more.
                if item.keys() - {"@type", "@id"} or (item and self._syntax is _MICRODATA):
                    yield item

    def _item(self, scope: Element, outer: tuple[Element, ...]) -> dict[str, Any]:
        if len(outer) >= MAX_JSON_DEPTH:
            raise _OverLimit
        self._read.add(scope)
        outer = (*outer, scope)
        values: dict[str, list[Any]] = {"@type": self._names(scope, self._syntax.type)}
        values["@id"] = [self._url(written) for name in self._syntax.ids if (written := scope.attr(name))][:1]
        for element in self._properties(scope):
            if element not in outer:  # `itemref` can make an item its own property
                for name in self._names(element, self._syntax.property):
                    is_item = self._syntax.scope in element.attrs
                    values.setdefault(name, []).append(self._item(element, outer) if is_item else self._value(element))
        return {name: found[0] if len(found) == 1 else found for name, found in values.items() if found}

    def _properties(self, scope: Element) -> Iterator[Element]:
        referred = [self._by_id[name] for name in (scope.attr("itemref") or "").split() if name in self._by_id]
        pending, seen = [*scope, *referred][::-1], {scope}
        while pending:
            element = pending.pop()
            self._spend(_VISIT_COST)
            if isinstance(element, Element) and element not in seen and element.tag != "template":
                seen.add(element)
                if self._syntax.property in element.attrs:
                    yield element
                if self._syntax.scope not in element.attrs:
                    pending += list(element)[::-1]

    def _value(self, element: Element) -> str:
        if stated := next(filter(None, map(element.attr, ("content", "datetime"))), None):
            value = stated.strip()
        elif element.tag == "img" and (source := real_source(element)):
            value = self._url(source)
        elif reference := next(filter(None, map(element.attr, _URL_ATTRIBUTES)), None):
            value = self._url(reference)
        elif element.tag in ("data", "meter", "input") and "value" in element.attrs:
            value = element.attr("value") or ""
        else:
            self._spend(len(element.html))
            value = one_line(element) or collapse(element.text)  # a value meant only for machines may be hidden
        self._spend(len(value))
        return value

    def _url(self, reference: str) -> str:
        url, fragment = self._resolver.resolve(reference)
        self._spend(len(url))
        return url if fragment is None else f"{url}#{fragment}"

    def _names(self, element: Element, attribute: str) -> list[str]:
        written = element.attr(attribute) or ""
        self._spend(len(written))
        return list(dict.fromkeys(map(_local_name, written.split())))

    def _spend(self, characters: int) -> None:
        self._characters_left -= characters
        if self._characters_left < 0:
            raise _OverLimit
