"""Read the JSON-LD scripts of a page, with the slips that templates make in them."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from turbohtml import Element

MAX_JSON_DEPTH = 64
MAX_REPAIRED = 100_000  # characters; mending is slow, and real scripts have a tenth of this
UNREADABLE = "it has JSON-LD that cannot be read"

_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,32};")
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half a pair, which is not text
# What may stand around a script's values: separators, comments, and wrappers meant for old parsers.
_PADDING = re.compile(r"(?:[\s,;\ufeff]|//[^\n{\[]*+(?:\[CDATA\[)?|/\*.{0,200}?\*/|/\*|<!--|-->|<!\[CDATA\[|\]\]>)*+")


class JsonNumber(str):
    """A JSON number as it was written: a price of 9.90 keeps its zero."""


_DECODER = json.JSONDecoder(parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=str, strict=False)


def json_ld(script: Element, warn: Callable[[str], None] = lambda cause: None) -> list[Any]:
    """Return the values in a script, or none if it is not JSON-LD."""
    is_json_ld = (script.attr("type") or "").partition(";")[0].strip().lower() == "application/ld+json"
    return read_json_ld(script.text, warn) if is_json_ld else []


def read_json_ld(script: str, warn: Callable[[str], None] = lambda cause: None) -> list[Any]:
    """Return the values in a script, of which there should be one, and warn if some of it cannot be read.

    >>> read_json_ld('{"@type": "Book", "pages": 12,}')
    [{'@type': 'Book', 'pages': '12'}]
    """
    if re.match(r"[\s\[{]*+&quot;", script):  # a template escaped it as if it were HTML
        script = html.unescape(script)
    values, rest = _leading_values(script)
    if rest and not values:
        values, rest = _leading_values(_repaired(rest) or rest)
    kept = [value for value in values if _is_within_depth(value, MAX_JSON_DEPTH)]
    if rest or len(kept) < len(values):
        warn(UNREADABLE)
    return kept


def well_formed(value: str) -> str:
    """Return a JSON string without the halves of surrogate pairs, which cannot be stored."""
    return _SURROGATE.sub("\ufffd", value)


def unescaped(value: str) -> str:
    """Return a value that a template has escaped once too often, with the characters that its references stand for.

    Only whole references count. `html.unescape` would also read the `&reg` in a URL's `&region=`.
    """

    def character(reference: re.Match[str]) -> str:
        return decoded if len(decoded := html.unescape(reference[0])) == 1 else reference[0]

    return _CHARACTER_REFERENCE.sub(character, well_formed(value))


def nodes(value: object) -> Iterator[dict[str, Any]]:
    """Yield the things that a value describes, which may be listed in arrays or under `@graph`."""
    if isinstance(value, list):
        for member in value:
            yield from nodes(member)
    elif isinstance(value, dict):
        own = {name: member for name, member in value.items() if name != "@graph"}
        if own.keys() - {"@context", "@id"}:
            yield own
        yield from nodes(value.get("@graph"))


def _leading_values(script: str) -> tuple[list[Any], str]:
    """Return the well-formed values with which a script starts, and the rest unless that is stray brackets."""
    values: list[Any] = []
    place = 0
    while True:
        padding = _PADDING.match(script, place)
        place = padding.end() if padding else place
        try:
            value, place = _DECODER.raw_decode(script, place)
        except (ValueError, RecursionError):
            return values, script[place:] if script[place:].strip("}]; \t\r\n") else ""
        values.append(value)


def _repaired(script: str) -> str | None:
    """Mend commas, quotes and comments, but not a script that was cut short, since its end would be a guess."""
    if len(script) > MAX_REPAIRED or "@type" not in script or script.count("{") != script.count("}"):
        return None
    from json_repair import repair_json

    try:
        repaired = repair_json(script[: script.rfind("}") + 1])  # without a wrapper; an open array gets closed
    except (ValueError, RecursionError):
        return None
    return repaired if '"@type":' in repaired else None


def _is_within_depth(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_is_within_depth(member, depth - 1) for member in members)
