"""The readers of text that is not HTML: plain text and CSS, and the data formats JSON and XML."""

from __future__ import annotations

from functools import cached_property
from typing import Self

from squeal.document.base import Document
from squeal.document.decoding import declared_encoding, decode, file_encoding, text_encoding
from squeal.document.feeds import Feed, read_feed
from squeal.document.records import Listing
from squeal.document.visible import collapse


class TextDocument(Document):
    encoding: str
    has_text = True

    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        return cls(url, body, text_encoding(body, stated_encoding(body, header_encoding)))

    @cached_property
    def contents(self) -> str:
        return decode(self.body, self.encoding)

    @cached_property
    def text(self) -> str:
        return "\n".join(filter(None, map(collapse, self.contents.splitlines())))

    @cached_property
    def markdown(self) -> str:
        return self.contents

    @cached_property
    def feed(self) -> Feed | None:
        # Feeds are served under every type, HTML's too.
        feed = read_feed(self.contents, self.url)
        has_lost_letters = "\ufffd" in self.contents and "\ufffd".encode() not in self.body
        return feed._replace(is_damaged=True) if feed and has_lost_letters else feed


class DataDocument(TextDocument):
    """XML or JSON. It is a last page unless it is a feed that names another."""

    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        # Servers add Latin-1 to every type by default, and these formats are nearly always UTF-8.
        is_default = header_encoding == "windows-1252" and not body.isascii() and file_encoding(body) == "UTF-8"
        return super().from_response(url, body, "UTF-8" if is_default else header_encoding)

    @cached_property
    def next_url(self) -> str | None:
        return self.feed.next_url if self.feed else None


class JsonDocument(DataDocument):
    def listing(self, selector: str | None = None, first: Document | None = None) -> Listing | None:
        from squeal.document.json_records import read_listing

        return read_listing(self.contents, self.url, selector, self.warn)


def stated_encoding(body: bytes, from_header: str | None) -> str | None:
    """Return the header's encoding, or else the body's own. Many servers call all text UTF-8, even what cannot be."""
    declared = declared_encoding(body.lstrip())
    if declared and from_header == "UTF-8" and body.decode(errors="ignore").encode() != body:
        return declared
    return from_header or declared
