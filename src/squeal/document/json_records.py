"""The records of a JSON document: the objects of one array, which a path such as `$.data.items` names."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from squeal import urls
from squeal.document.problems import Kind, Warn
from squeal.document.records import Listing, Record
from squeal.wording import distinct

_MAX_DEPTH = 8  # of objects around the array, and of those whose members become fields
_MAX_FIELDS = 2000  # as many as a result can have columns
_MAX_VALUES = 20_000_000  # records times fields, since each record has every field
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_EMPTY_ARRAY = re.compile(r"\[\s*]")
_LINK_KEYS = ("html_url", "web_url", "permalink", "url", "link", "href")


def read_listing(text: str, url: str, path: str | None, warn: Warn) -> Listing | None:
    """Return the records at `path`, or else those of the array that holds the most."""
    try:
        arrays = dict(_arrays(_parse(text), "$", 0))
        path = path or max(arrays, key=lambda found: len(_as_json(arrays[found])), default=None)
        if path not in arrays:
            kind = Kind.EMPTY if _EMPTY_ARRAY.search(text) else Kind.OTHER  # an API's error has no array at all
            warn("its JSON has no array of objects" + (f" at {path}" if path else ""), kind)
            return None
        rows = [_fields(item) for item in arrays[path]]
    except (ValueError, RecursionError):
        warn("its JSON is damaged")
        return None
    names = list(dict.fromkeys(name for row in rows for name in row))
    if len(names) > _MAX_FIELDS or len(names) * len(rows) > _MAX_VALUES:
        warn("its objects have too many different keys to be records; json_each(contents) reads them")
        return None
    records = [
        Record(_words(row), _as_json(item), _link(row, url), dict.fromkeys(names) | row)
        for item, row in zip(arrays[path], rows, strict=True)
    ]
    return Listing(path, records)


def _parse(text: str) -> object:
    """Parse JSON. A value on each line (JSON Lines) is read as an array of those."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        return [_DECODER.decode(line) for line in text.split("\n") if line.strip()]


def _arrays(value: object, path: str, depth: int) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Yield the arrays of objects, with their paths. Those inside an array belong to its records."""
    if isinstance(value, list):
        if objects := [member for member in value if isinstance(member, dict)]:
            yield path, json.loads(_as_json(objects))
    elif isinstance(value, dict) and depth < _MAX_DEPTH:
        for key, member in value.items():
            step = key if re.fullmatch(r"\w+", key, re.ASCII) else _as_json(key)
            yield from _arrays(member, f"{path}.{step}", depth + 1)


def _fields(item: dict[str, Any]) -> dict[str, Any]:
    members = list(_members(item, "", 0))
    return dict(zip(distinct([name for name, _ in members]), (value for _, value in members), strict=True))


def _members(item: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Yield an object's values, and those of the objects in it under names such as `owner_login`."""
    for key, value in item.items():
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            yield from _members(value, f"{prefix}{key}_", depth + 1)
        else:
            yield prefix + key, value


def _words(row: dict[str, Any]) -> str:
    return " ".join(word for value in row.values() if isinstance(value, str) for word in value.split())


def _link(row: dict[str, Any], base: str) -> str | None:
    written = (value for key in _LINK_KEYS if isinstance(value := row.get(key), str))
    resolved = (urls.resolve(base, value) for value in written if value.startswith(("http://", "https://", "/")))
    return next((target[0] for target in resolved if target), None)


def _as_json(value: object) -> str:
    # JSON can spell half of a surrogate pair, which SQLite cannot hold.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
