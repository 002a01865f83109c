"""Read JSON Feed, versions 1 and 1.1. A value of the wrong type counts as missing."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from squeal import urls
from squeal.document.feeds import Entry, Feed, feed_of, plain_text, web_address

_ITEMS = re.compile(r'"items"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*,?\s*")
_DECODER = json.JSONDecoder(strict=False)


def read_json_feed(text: str, url: str) -> Feed:
    try:
        feed = _DECODER.decode(text)
        is_damaged = not isinstance(feed.get("items"), list)
    except (ValueError, RecursionError):
        feed, is_damaged = {"items": _whole_items(text)}, True
    dated = ((_entry(item, feed, url), _times(item)) for item in _objects(feed.get("items")))
    return feed_of(dated, web_address(url, _string(feed, "next_url")), is_damaged)


def _whole_items(text: str) -> list[Any]:
    """Return the items that stand before the fault in a damaged feed."""
    items = []
    gap = _ITEMS.search(text)
    with suppress(ValueError, RecursionError):
        while gap:
            item, end = _DECODER.raw_decode(text, gap.end())
            items.append(item)
            gap = _COMMA.match(text, end)
    return items


def _entry(item: dict[str, Any], feed: dict[str, Any], url: str) -> Entry:
    permalink = _string(item, "id") if urls.is_http(_string(item, "id")) else None
    return Entry(
        web_address(url, _string(item, "url") or _string(item, "external_url") or permalink),
        plain_text(_string(item, "title")),
        _authors(item) or _authors(feed),
        None,
        plain_text(_string(item, "summary") or _string(item, "content_text"))
        or plain_text(_string(item, "content_html"), has_markup=True),
    )


def _authors(owner: dict[str, Any]) -> str | None:
    authors = _objects(owner.get("authors")) or _objects([owner.get("author")])
    return ", ".join(filter(None, (plain_text(_string(author, "name")) for author in authors))) or None


def _times(item: dict[str, Any]) -> list[str]:
    return [_string(item, "date_published"), _string(item, "date_modified")]


def _objects(value: object) -> list[dict[str, Any]]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []


def _string(owner: dict[str, Any], key: str) -> str:
    value = owner.get(key)
    # JSON can spell half of a surrogate pair, which SQLite cannot hold.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
