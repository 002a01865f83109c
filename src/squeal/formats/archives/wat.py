"""Read WAT files: Common Crawl's JSON about each WARC record, with a page's title and links but not its body."""

from __future__ import annotations

import html
import json
import re
from typing import Any, NamedTuple

from squeal import urls
from squeal.document.robots import header_rules, robot_rules
from squeal.formats.archives.captures import Skipped, capture_time, target_url
from squeal.formats.archives.records import Record
from squeal.formats.archives.responses import split_response
from squeal.net.replies import Reply

_MAX_LABEL = 500
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, as in `&copy=2`, it is a parameter


class WatLink(NamedTuple):
    dest_url: str
    anchor: str
    fragment: str | None
    rel: str | None


class WatPage(NamedTuple):
    reply: Reply
    at: int
    title: str | None
    noindex: bool
    nofollow: bool
    links: list[WatLink]


def read_wat(record: Record, latest: int) -> WatPage | Skipped | None:
    """Return the page that a record describes, or None if it describes a request or the file."""
    try:
        envelope = json.loads(record.block.decode(errors="replace"))["Envelope"]
        if envelope["WARC-Header-Metadata"]["WARC-Type"] != "response":
            return None
        return _page(envelope["WARC-Header-Metadata"], envelope["Payload-Metadata"]["HTTP-Response-Metadata"], latest)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Skipped("a WAT record that cannot be read")


def _page(header: Any, response: Any, latest: int) -> WatPage | Skipped:
    url, at = target_url(header["WARC-Target-URI"]), capture_time(header["WARC-Date"])
    if url is None or not urls.is_http(url):
        return Skipped("not of an HTTP or HTTPS URL")
    lines = [f"HTTP/1.1 {response['Response-Message']['Status']} {response['Response-Message'].get('Reason', '')}"]
    for name, values in response.get("Headers", {}).items():
        lines += [f"{name}: {value}" for value in (values if isinstance(values, list) else [values])]
    parsed = split_response(url, "\r\n".join([*lines, "", ""]).encode(errors="replace"))
    if parsed is None or at is None or at > latest:
        raise ValueError
    markup = response.get("HTML-Metadata", {})
    head = markup.get("Head", {})
    base = (urls.resolve(url, _text(head.get("Base", ""))) or (url,))[0]
    rules = robot_rules((meta.get("name"), meta.get("content")) for meta in head.get("Metas", ()))
    rules |= header_rules(parsed[0].headers.get("x-robots-tag", ""))
    links = [
        WatLink(
            target[0], _label(link.get("text") or link.get("alt")), target[1], _label(link.get("rel")).lower() or None
        )
        for link in markup.get("Links", ())
        if link.get("path") in ("A@/href", "AREA@/href") and (target := urls.resolve(base, _text(link.get("url", ""))))
    ]
    return WatPage(parsed[0], at, _label(head.get("Title")) or None, "noindex" in rules, "nofollow" in rules, links)


def _text(value: str) -> str:
    """Replace the entities that older files leave in, and the lone surrogates that JSON can hold."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), value).encode(errors="replace").decode()


def _label(value: str | None) -> str:
    return " ".join(_text(value or "").split())[:_MAX_LABEL].rstrip()
