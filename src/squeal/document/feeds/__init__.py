"""Feeds: RSS, Atom and JSON Feed. This module is cheap to import: a parser is loaded only for a text that is a feed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from squeal import urls
from squeal.document.xml_text import from_root

_XML_FEED = re.compile(r"<(?:\w+:)?(?:(?:rss|feed)[\s/>]|RDF\s[^>]*(?:purl\.org/rss/|netscape\.com/rdf/))", re.I)
_JSON_OBJECT = re.compile(r"\s*\{")
_JSON_VERSION = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
# A server's script may print its warnings before the feed that it makes.
_WARNINGS = re.compile(r"(?:(?!<html|<head|<body|<!doctype|<script|<pre|<textarea).){1,2000}?(?=<\?xml\s)", re.I | re.S)


class Entry(NamedTuple):
    url: str | None
    title: str | None
    author: str | None
    published: str | None
    summary: str | None


class Feed(NamedTuple):
    entries: list[Entry]
    next_url: str | None = None  # of the older entries
    is_damaged: bool = False
    unread_time: str | None = None  # the first of the times that left an entry without `published`


def read_feed(text: str, url: str) -> Feed | None:
    """Return the feed that was found at `url`, or None if the text is not one."""
    if _JSON_OBJECT.match(text):
        from squeal.document.feeds.json_feed import read_json_feed

        return read_json_feed(text, url) if _JSON_VERSION.search(text) else None
    xml = from_root(text)
    if not _XML_FEED.match(xml) and (warnings := _WARNINGS.match(text)):
        xml = from_root(text[warnings.end() :])
    if not _XML_FEED.match(xml):
        return None
    from squeal.document.feeds.xml_feed import read_xml_feed

    return read_xml_feed(xml, url)


def web_address(base: str, reference: str | None) -> str | None:
    """Return the page that a reference leads to, in normal form, or None if it leads to none."""
    resolved = urls.resolve(base, reference) if reference and reference.strip() else None
    return resolved[0] if resolved and urls.is_http(resolved[0]) else None


def plain_text(written: str | None, has_markup: bool = False) -> str | None:
    """Return a value's words on one line, or None if it has none."""
    from turbohtml import parse_fragment

    from squeal.document.visible import collapse, lines

    written = written or ""
    return (" ".join(lines(parse_fragment(written, "div"))) if has_markup else collapse(written)) or None


def feed_of(dated: Iterable[tuple[Entry, list[str]]], next_url: str | None, is_damaged: bool) -> Feed:
    """Make a feed of entries, each with its times as written. The first time that can be read is its `published`."""
    from squeal.document.feeds.times import utc_time

    entries, unread_time = [], None
    for undated, times in dated:
        entry = undated._replace(published=next(filter(None, map(utc_time, times)), None))
        if any(entry):
            entries.append(entry)
            if not entry.published and not unread_time:
                unread_time = plain_text(next(filter(None, times), None))
    return Feed(entries, next_url, is_damaged, unread_time)
