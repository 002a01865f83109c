"""What is known about a page that may be someone's home page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Link(NamedTuple):
    source_url: str
    dest_url: str
    anchor: str


class Reading(NamedTuple):
    """What a page says. A kind of evidence that is left out is empty."""

    title: str = ""
    headings: tuple[str, ...] = ()
    text: str = ""
    declared: tuple[tuple[str, str], ...] = ()  # (key, value) of the metadata that names the page's subject
    own_sites: tuple[str, ...] = ()  # what it links to as its subject's own
    other_sites: tuple[str, ...] = ()  # the front pages of the other hosts that it links to
    attributes: tuple[str, ...] = ()


@dataclass
class Candidate:
    url: str
    reading: Reading | None = None
    why_unread: str | None = None
    links: list[Link] = field(default_factory=list)  # whose anchors have the name
    vouchers: list[str] = field(default_factory=list)  # pages about the name that give this as its own site
    mirrors: list[str] = field(default_factory=list)
