"""Read RSS and Atom with feedparser."""

from __future__ import annotations

import io
from datetime import datetime
from typing import Any

import feedparser

from squeal import urls
from squeal.document.feeds import Entry, Feed, plain_text, utc_time, web_address
from squeal.document.xml_text import mend


def read_xml_feed(xml: str, url: str) -> Feed:
    """Read a feed that starts at its root element, and so has no DTD to define entities."""
    mended, had_faults = mend(xml)
    # Given anything but a stream, feedparser may open it as a URL or a file.
    stream = io.BytesIO(mended.encode(errors="replace"))
    try:
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except Exception:  # its lenient parser fails in many ways on broken markup
        return Feed([], is_damaged=True)
    entries = [_entry(item, parsed.feed, url) for item in parsed.entries]
    next_url = web_address(url, _link(parsed.feed, "next"))
    return Feed([entry for entry in entries if any(entry)], next_url, had_faults or bool(parsed.bozo))


def _entry(item: Any, feed: Any, url: str) -> Entry:
    permalink = item.get("id") if item.get("guidislink") and urls.is_http(item.get("id", "")) else None
    return Entry(
        web_address(url, _link(item, "alternate") or permalink or _link(item, "enclosure")),
        _text(item.get("title_detail")),
        _authors(item) or _authors(feed),
        _published(item),
        _text(item.get("summary_detail")) or next(filter(None, map(_text, item.get("content", []))), None),
    )


def _link(element: Any, rel: str) -> str | None:
    """Return the target of a link with this relation. Of several, one to HTML comes first."""
    links = [link for link in element.get("links", []) if link.get("rel") == rel and link.get("href")]
    return str(min(links, key=lambda link: "html" not in link.get("type", ""))["href"]) if links else None


def _text(detail: Any) -> str | None:
    return plain_text(detail.get("value"), "html" in detail.get("type", "")) if detail else None


def _authors(element: Any) -> str | None:
    names = (plain_text(author.get("name") or author.get("email")) for author in element.get("authors", []))
    return ", ".join(dict.fromkeys(filter(None, names))) or plain_text(element.get("author"))


def _published(item: Any) -> str | None:
    # `get` would answer for one of these names with another, and warn of that.
    dates = dict(item)
    for name in ("published_parsed", "created_parsed", "updated_parsed"):
        if (moment := dates.get(name)) and datetime.min.year < moment.tm_year <= datetime.max.year:
            return utc_time(datetime(*moment[:5], min(moment.tm_sec, 59)))
    return None
