"""What is known about a page that may be someone's home page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Link(NamedTuple):
    source_url: str
    dest_url: str
    anchor: str
    source_title: str


class Reading(NamedTuple):
    """What a page says. A kind of evidence that is left out is empty."""

    title: str = ""
    headings: tuple[str, ...] = ()
    opening: tuple[str, ...] = ()  # the first lines of the main text, but for those that lead elsewhere
    text: str = ""  # the main text
    whole_text: str = ""  # with menus and footers
    canonical_url: str | None = None
    declared: tuple[tuple[str, str], ...] = ()  # (key, value) of the metadata that names the page's subject
    own_sites: tuple[str, ...] = ()  # what it links to as its subject's own
    other_sites: tuple[str, ...] = ()  # the front pages of the other hosts that it links to
    attributes: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        """Where a page says what it is about."""
        return (self.title, *self.headings[:1], *(value for _, value in self.declared))


class Voucher(NamedTuple):
    """A page about the name that gives another as their own site."""

    url: str
    text: str


@dataclass
class Candidate:
    url: str
    reading: Reading | None = None
    why_unread: str | None = None
    links: list[Link] = field(default_factory=list)  # whose anchors have the name
    vouchers: list[Voucher] = field(default_factory=list)
    mirrors: list[str] = field(default_factory=list)
