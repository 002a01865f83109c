"""The parts that a body of any media type may have. This module is cheap to import: it needs no parser."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from squeal.document.article import Article
from squeal.document.problems import Kind, Warn

if TYPE_CHECKING:
    from squeal.document.decoding import Tree
    from squeal.document.feeds import Feed
    from squeal.document.limits import Limits
    from squeal.document.occurrences import Scan
    from squeal.document.records import Listing
    from squeal.document.tables import Table

# (dest_url, anchor, fragment, rel, line, heading, region, hstruct, lstruct)
# A plain tuple, because these cross between processes by the million. `link_row` makes one by name.
LinkRow: TypeAlias = tuple[str, str, str | None, str | None, int, str | None, str, str, str]


def link_row(dest_url: str, anchor: str = "", fragment: str | None = None, line: int = 1) -> LinkRow:
    """Return a link in the main region, under no heading and in no list. `dest_url` must be in normal form."""
    return dest_url, anchor, fragment, None, line, None, "main", "0.0.0.0.0.0", "0.0.0.0.0.0"


class Markup(NamedTuple):
    """What an audit asks about an HTML page."""

    description: str | None
    h1: str | None  # the first that has any text; "" if all are empty
    content_digest: str | None  # of its `main` element, else of its body; None if that has next to no text
    images_without_alt: Sequence[str]
    translations: Sequence[tuple[str, str]]  # (hreflang, URL)


class Facts(NamedTuple):
    """What the store keeps about a body, besides its bytes."""

    encoding: str | None  # the WHATWG name; None if the bytes are not characters
    title: str | None
    lang: str | None
    links: list[LinkRow]  # a link's position is its index
    resources: list[tuple[str, str]]  # (url, kind), distinct, in document order
    is_html: bool = False  # stored only so that `read_stored` can pick the reader again
    canonical_url: str | None = None
    noindex: bool = False
    nofollow: bool = False
    needs_javascript: bool = False
    refresh_url: str | None = None  # a meta refresh that works as a redirect
    bot_wall: bool = False
    markup: Markup | None = None

    @property
    def may_run_scripts(self) -> bool:
        """Whether a browser could make more of the body than its reader does."""
        return self.is_html


class LinkContext(NamedTuple):
    """Where a link's anchor, and the element around it, stand in `Contexts.text`."""

    url: str
    start: int
    end: int
    parent_start: int
    parent_end: int


class Contexts(NamedTuple):
    """A page's own text, and where each link stands in it."""

    text: str
    own_length: int  # what follows is the anchors of the links in the site's frame, which have no other context
    links: list[LinkContext]


class Layout(NamedTuple):
    """A page's main text. Where no markup names that part and it is a guess, also all that it was chosen from."""

    main_text: str
    boxes: Sequence[str] = ()  # the text, divided wherever a container such as a `div` starts or ends
    headline_title: str = ""  # the title, if a headline on the page repeats it


OF_ELEMENTS = ("text", "html", "attrs")
MAX_CONTEXT_TEXT = 500_000  # characters


class Document:
    """A body at a URL. Each part is worked out when it is asked for, and is empty or None if the type lacks it.

    This class reads the types that have no parts. A reader is a subclass that overrides those that its type has,
    each in the same form (`cached_property` or method), and is listed in `readers.READERS`.
    """

    can_hide_text = False  # whether the type has styles that could keep text from a reader
    is_prose = True  # unless the Content-Type header says that it is code or data
    limits: Limits | None = None  # on the rows of its tables, if they are not those of a page
    charset: str | None = None  # as the Content-Type header gives it

    def __init__(self, url: str, body: bytes, encoding: str | None = None) -> None:
        self.url = url
        self.body = body
        self.encoding = encoding  # None for a binary type, which may still have text
        # A part calls this with the reason why it is empty or cut short. A statement turns that into a notice.
        self.warn: Warn = lambda cause, kind=Kind.OTHER: None

    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        """Read a body whose encoding is not settled yet. A binary type has none to find."""
        return cls(url, body)

    @classmethod
    def has(cls, part: str) -> bool:
        """Return whether this type can have a part, such as "cells": whether its reader overrides that."""
        return getattr(cls, part) is not getattr(Document, part)

    @cached_property
    def title(self) -> str | None:
        return None

    @cached_property
    def lang(self) -> str | None:
        return None

    @cached_property
    def links(self) -> list[LinkRow]:
        return []

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.encoding, self.title, self.lang, self.links, resources=[])

    @cached_property
    def extract(self) -> bytes | None:
        """What the other parts are made from, if that is costly to take out of the body. The store keeps it."""
        return None

    @property
    def problem(self) -> str | None:
        """The reason why this body lacks what its type usually has, such as that it is encrypted."""
        return None

    @cached_property
    def contents(self) -> str | None:
        """The body as characters, markup and all."""
        return None

    @cached_property
    def text(self) -> str | None:
        """The visible text: a line for each block, with single spaces between its words."""
        return None

    @property
    def has_text(self) -> bool:
        return self.text is not None

    @cached_property
    def main_text(self) -> str:
        """The text without the frame that the site puts around every page."""
        return self.text or ""

    @cached_property
    def markdown(self) -> str | None:
        return self.text

    @cached_property
    def article(self) -> Article:
        return Article(self)

    @cached_property
    def tree(self) -> Tree | None:
        """The HTML tree. Every part shares it, so it must not be changed."""
        return None

    @cached_property
    def next_url(self) -> str | None:
        """The next page of the list or the text that this page is a part of."""
        return None

    @cached_property
    def feed(self) -> Feed | None:
        """The feed that this body is."""
        return None

    @cached_property
    def feed_urls(self) -> list[str]:
        """The feeds that this page names as its own, the main one first."""
        return []

    def lines(self) -> list[str]:
        """Return the lines of `text`, except that those of preformatted text stay apart."""
        return (self.text or "").splitlines()

    def content_and_frame(self) -> tuple[str, str]:
        """Return `text` in two parts, for an index: much the same as `main_text`, and the rest."""
        own = set(self.main_text.splitlines())
        return self.main_text, "\n".join(line for line in (self.text or "").splitlines() if line not in own)

    def layout(self) -> Layout:
        return Layout(self.main_text)

    def hidden_text(self) -> str:
        """Return the text that the page's own styles and colours keep from its readers."""
        return ""

    def has_empty_mount_point(self) -> bool:
        """Return whether the element that a script framework would fill is empty, whatever stands around it."""
        return False

    def link_contexts(self) -> Contexts:
        """Return the text with the place of each link in it. By default a link's only context is its anchor."""
        pieces = [(self.contents or self.text or "")[:MAX_CONTEXT_TEXT]]
        own_length = end = len(pieces[0])
        places = []
        for url, anchor, *_ in self.links:
            pieces.append(f" {anchor}")
            start, end = end, end + len(pieces[-1])
            places.append(LinkContext(url, start, end, start, end))
        return Contexts("".join(pieces), own_length, places)

    def link_occurrences(self, for_repair: bool) -> Scan | None:
        """Return the links as their author wrote them, or None if the type has no source to point into."""
        return None

    def fragment_names(self) -> set[str] | None:
        """Return the names that a link's fragment may lead to, or None if the type does not say."""
        return None

    def cells(self) -> list[tuple[int, int, int, str | None, str]]:
        """Return (table, row, column, the column's heading, text) for each slot that a table's data rows fill."""
        return []

    def bare_headers(self) -> set[int]:
        """Return the numbers of the tables that have only a header, which `cells` gives as their data."""
        return set()

    def listing(self, selector: str | None = None, first: Document | None = None) -> Listing | None:
        """Return the records that a CSS selector picks out, or else the main list. If there are none, it warns.

        With `first`, an earlier page of the same list, the fields are aligned with that page's.
        """
        return None

    def tables(self) -> list[Table]:
        """Return the tables that have rows, tidied for use as data. By default they are made from `cells`."""
        from squeal.document.tables import tables_of_cells

        return tables_of_cells(self.cells())

    def metadata(self) -> list[tuple[str, str, str]]:
        """Return (source, key, value) for each statement that the document makes about itself."""
        return []

    def entities(self) -> list[tuple[str, str | None, str]]:
        """Return (source, type, JSON) for each thing that the document describes for machines."""
        return []

    def headings(self) -> list[tuple[str, int | None, int, str]]:
        """Return (hstruct, offset in `contents`, level, text) for each heading."""
        return []

    def lists(self) -> list[tuple[str, int | None]]:
        """Return (lstruct, offset from which it holds) for the start and for the end of each list."""
        return []

    def tags(self) -> list[tuple[str, int | None, int | None]]:
        """Return (name, start, end) for each element. The offsets are None for one that is not in the source."""
        return []

    def attributes(self) -> list[tuple[int, str, str]]:
        """Return (index in `tags`, name, value). The text inside an element follows its attributes as `anchor`."""
        return []

    def select(self, selector: str, columns: Container[str] = OF_ELEMENTS) -> list[tuple[str, str, dict[str, str]]]:
        """Return (text, HTML, attributes) for each match of a CSS selector. Those not in `columns` are left empty."""
        return []
