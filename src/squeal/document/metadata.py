"""What a page states about itself in <meta> elements and JSON-LD."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from turbohtml import Element

from squeal.document.decoding import Tree, live_elements
from squeal.document.json_ld import json_ld, well_formed

_KEY_ATTRIBUTES = ("name", "property", "http-equiv", "itemprop")
_OPEN_GRAPH = ("og:", "article:", "book:", "profile:", "music:", "video:", "product:", "fb:")


def statements(tree: Tree, warn: Callable[[str], None] = lambda cause: None) -> Iterator[tuple[str, str, str]]:
    """Yield (source, key, value), where the source is meta, opengraph or json-ld."""
    for element in live_elements(tree, ("meta", "script")):
        if element.tag == "meta":
            yield from meta_statements(element)
        else:
            for key, value in _flatten(json_ld(element, warn), ()):
                yield "json-ld", well_formed(key), well_formed(value)


def meta_statements(element: Element) -> Iterator[tuple[str, str, str]]:
    if charset := element.attr("charset"):
        yield "meta", "charset", charset.strip()
    if (content := element.attr("content")) is not None:
        keys = ((element.attr(attribute) or "").strip().lower() for attribute in _KEY_ATTRIBUTES)
        for key in dict.fromkeys(filter(None, keys)):
            yield "opengraph" if key.startswith(_OPEN_GRAPH) else "meta", key, content.strip()


def _flatten(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    match value:
        case dict():
            for name, member in value.items():
                yield from _flatten(member, path if name == "@graph" else (*path, name))
        case list():
            for member in value:
                yield from _flatten(member, path)
        case str() | bool() if path:
            yield ".".join(path), value.strip() if isinstance(value, str) else json.dumps(value)
