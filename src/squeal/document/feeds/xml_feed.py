"""Read RSS and Atom with feedparser."""

from __future__ import annotations

import io
import re
from typing import Any

import feedparser

from squeal import urls
from squeal.document.feeds import Entry, Feed, feed_of, plain_text, web_address
from squeal.document.xml_text import mend

# feedparser takes the title and the description of an entry's picture for the entry's own.
_OF_PICTURES = re.compile(
    r"""(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z))
        | <image>(?:(?!<image>|<item\b).)*?</image>
        | <(?P<slash>/?)media:description\b[^<>]*(?<!/)>""",
    re.VERBOSE | re.DOTALL,
)
# RSS's form of an author. feedparser's own reading of it fails on an ending of over four letters, such as ".online".
_ADDRESS_AND_NAME = re.compile(r"[^\s@]+@\S+ \((?P<name>.+)\)|(?P<first>[^@<(]+) [<(][^\s@]+@\S+[>)]|[^\s@]+@\S+")


def read_xml_feed(xml: str, url: str) -> Feed:
    """Read a feed that starts at its root element, and so has no DTD to define entities."""
    mended, had_faults = mend(xml)
    # Given anything but a stream, feedparser may open it as a URL or a file.
    stream = io.BytesIO(_OF_PICTURES.sub(_set_apart, mended).encode(errors="replace"))
    try:
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except Exception:  # its lenient parser fails in many ways on broken markup
        return Feed([], is_damaged=True)
    dated = ((_entry(item, parsed.feed, url), _times(item)) for item in parsed.entries)
    return feed_of(dated, web_address(url, _link(parsed.feed, "next")), had_faults or bool(parsed.bozo))


def _set_apart(found: re.Match[str]) -> str:
    """Drop an image, and give a medium's description a name that means nothing to feedparser."""
    return found["literal"] or ("" if found["slash"] is None else f"<{found['slash']}caption>")


def _entry(item: Any, feed: Any, url: str) -> Entry:
    permalink = item.get("id") if item.get("guidislink") and urls.is_http(item.get("id", "")) else None
    return Entry(
        web_address(url, _link(item, "alternate") or permalink or _link(item, "enclosure")),
        _text(item.get("title_detail")),
        _authors(item) or _authors(feed),
        None,
        _summary(item),
    )


def _summary(item: Any) -> str | None:
    texts = map(_text, [item.get("summary_detail"), *item.get("content", [])])
    caption = item.get("caption")
    return next(filter(None, texts), None) or (plain_text(caption, True) if isinstance(caption, str) else None)


def _link(element: Any, rel: str) -> str | None:
    """Return the target of a link with this relation. Of several, one to HTML comes first."""
    links = [link for link in element.get("links", []) if link.get("rel") == rel and link.get("href")]
    return str(min(links, key=lambda link: "html" not in link.get("type", ""))["href"]) if links else None


def _text(detail: Any) -> str | None:
    return plain_text(detail.get("value"), "html" in detail.get("type", "")) if detail else None


def _authors(element: Any) -> str | None:
    if len(element.get("authors", [])) == 1 and (one := _ADDRESS_AND_NAME.fullmatch(element.get("author", ""))):
        return plain_text(one["name"] or one["first"] or one[0])
    names = (plain_text(author.get("name") or author.get("email")) for author in element.get("authors", []))
    return ", ".join(dict.fromkeys(filter(None, names))) or plain_text(element.get("author"))


def _times(item: Any) -> list[str]:
    # `get` would answer for one of these names with another, and warn of that.
    written = dict(item)
    return [written.get(name) or "" for name in ("published", "created", "updated")]
