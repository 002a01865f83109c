"""What a page states about itself in <meta> elements and JSON-LD."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from turbohtml import Element

from squeal.document.decoding import Tree, live_elements

MAX_JSON_DEPTH = 64

_KEY_ATTRIBUTES = ("name", "property", "http-equiv", "itemprop")
_OPEN_GRAPH = ("og:", "article:", "book:", "profile:", "music:", "video:", "product:", "fb:")
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half a pair, which is not text
_JSON_START = re.compile(r"(?:\s|//|/\*|\*/|<!--|<!\[CDATA\[)*+")  # past wrappers meant for old parsers
# Numbers stay as written: a price of 9.90 keeps its zero.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


def statements(tree: Tree) -> Iterator[tuple[str, str, str]]:
    """Yield (source, key, value), where the source is meta, opengraph or json-ld."""
    for element in live_elements(tree, ("meta", "script")):
        if element.tag == "meta":
            yield from meta_statements(element)
        else:
            for key, value in _flatten(json_ld(element), ()):
                yield "json-ld", well_formed(key), well_formed(value)


def json_ld(script: Element) -> object:
    """Return the value in a script, or None if it is not JSON-LD."""
    is_json_ld = (script.attr("type") or "").partition(";")[0].strip().lower() == "application/ld+json"
    return _json(script.text) if is_json_ld else None


def well_formed(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def meta_statements(element: Element) -> Iterator[tuple[str, str, str]]:
    if charset := element.attr("charset"):
        yield "meta", "charset", charset.strip()
    if (content := element.attr("content")) is not None:
        keys = ((element.attr(attribute) or "").strip().lower() for attribute in _KEY_ATTRIBUTES)
        for key in dict.fromkeys(filter(None, keys)):
            yield "opengraph" if key.startswith(_OPEN_GRAPH) else "meta", key, content.strip()


def _json(script: str) -> object:
    """Return the value in `script`, or None if it is broken or too deep."""
    wrapper = _JSON_START.match(script)
    try:
        value, _ = _JSON.raw_decode(script, wrapper.end() if wrapper else 0)
    except (ValueError, RecursionError):
        return None
    return value if _fits(value, MAX_JSON_DEPTH) else None


def _fits(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_fits(member, depth - 1) for member in members)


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
