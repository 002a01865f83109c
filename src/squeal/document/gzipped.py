"""The reader of JSON, XML and feeds that are published as gzip files, such as `feed.xml.gz`."""

from __future__ import annotations

from functools import cached_property

from squeal.document.base import Document
from squeal.document.feeds import Feed
from squeal.document.files import Unreadable, gunzip
from squeal.document.readers import TEXT, read_response
from squeal.document.records import Listing

MAX_TEXT_BYTES = 30_000_000  # less than for a table, since this is parsed outside a worker


class GzippedData(Document):
    """It has no `text`, so that a crawl which meets a large one does not unpack and index it."""

    @cached_property
    def _inner(self) -> Document | str:
        """The document inside, or why there is none."""
        try:
            return read_response(self.url, gunzip(self.body, MAX_TEXT_BYTES), TEXT)
        except Unreadable as error:
            return str(error)

    def _unpacked(self) -> Document:
        if isinstance(self._inner, str):
            self.warn(self._inner)
            return Document(self.url, b"")
        self._inner.warn = self.warn
        return self._inner

    @cached_property
    def contents(self) -> str | None:
        return self._unpacked().contents

    @cached_property
    def feed(self) -> Feed | None:
        return self._unpacked().feed

    @cached_property
    def next_url(self) -> str | None:
        return self._unpacked().next_url


class GzippedJson(GzippedData):
    def listing(self, selector: str | None = None, first: Document | None = None) -> Listing | None:
        return self._unpacked().listing(selector, first)
