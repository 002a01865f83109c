"""What is known about a page that may be someone's home page, and which evidence the user has left out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from squeal import urls
from squeal.apps.homepage import KINDS, Reason
from squeal.document import Document
from squeal.errors import ProgrammingError, did_you_mean
from squeal.mining.home_addresses import home_key, is_front_page
from squeal.store.backlinks import outlinks
from squeal.store.bodies import describe, load_document
from squeal.store.database import Store
from squeal.store.mentions import MAX_LABEL
from squeal.store.search_index import MatchedLink

_OPENING_LINES = 3
_MAX_TEXT = 20_000  # characters

_OWN_SITE = re.compile(r"(?:(?:my|official|personal) )*(?:web ?(?:site|page)|home ?page)|official site", re.IGNORECASE)
_NAMES_THE_SUBJECT = ("og:title", "name", "alternateName", "legalName", "mainEntity.name")
_NAMES_THE_OWNER = ("og:site_name", "application-name", "author", "author.name", "publisher.name")


class PageEvidence(NamedTuple):
    """What a page says. A kind of evidence that is left out is empty."""

    why_unread: str | None = None  # if there is a reason, all the rest is empty
    title: str = ""
    headings: tuple[str, ...] = ()
    opening: tuple[str, ...] = ()  # the first lines of the main text, but for those that lead elsewhere
    text: str = ""  # the main text
    whole_text: str = ""  # with menus and footers
    canonical_url: str | None = None
    declared: tuple[tuple[str, str], ...] = ()  # (key, value) of the metadata that names the page's subject
    own_sites: tuple[str, ...] = ()  # what it links to as its subject's own
    other_sites: tuple[str, ...] = ()  # the front pages of the other hosts that it links to
    attributes: tuple[str, ...] = ()  # only for the method `thesis`

    @property
    def labels(self) -> tuple[str, ...]:
        """The places where a page says what it is about."""
        return (self.title, *self.headings[:1], *(value for _, value in self.declared))


class Endorsement(NamedTuple):
    """A page about someone that gives another page as their own site."""

    url: str
    text: str


@dataclass
class Candidate:
    url: str
    page: PageEvidence
    links: list[MatchedLink]  # whose anchors have the name
    endorsements: list[Endorsement]
    mirrors: list[str] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)

    @property
    def was_read(self) -> bool:
        return self.page.why_unread is None

    @property
    def score(self) -> int:
        return sum(reason.points for reason in self.reasons)


class Exclusions:
    """The pages, sites and kinds of evidence that a search must not use."""

    def __init__(self, without: str | Iterable[str]) -> None:
        self.kinds: set[str] = set()
        self.pages: list[str] = []
        self.sites: list[str] = []
        for word in " ".join([without] if isinstance(without, str) else without).split():
            for item in [word.rstrip(",")] if "/" in word else filter(None, word.split(",")):
                self._add(item)
        self._keys = set(map(home_key, self.pages))
        self._linking_sites = self.sites + [page for page in self.pages if page == urls.origin(page) + "/"]

    def _add(self, item: str) -> None:
        if (kind := item.lower().removesuffix("s")) in KINDS:
            self.kinds.add(kind)
        elif not (re.search("[.:]", item) and (url := urls.normalize_http(item))):
            raise ProgrammingError(
                f"cannot leave out {item!r}: it is not a URL, a host, or one of {', '.join(KINDS)}"
                + did_you_mean(item, KINDS)
            )
        elif "/" in item.split("://", 1)[-1]:
            self.pages.append(url)
        else:
            self.sites.append(url.replace("://www.", "://", 1))

    def add_copies(self, copies: Iterable[str]) -> None:
        self._keys.update(map(home_key, copies))

    def excludes(self, url: str) -> bool:
        return home_key(url) in self._keys or any(urls.is_under(url, site) for site in self.sites)

    def excludes_links_of(self, url: str) -> bool:
        """Tell whether the page's links do not count. Leaving out a front page leaves out its whole site's links."""
        return home_key(url) in self._keys or any(urls.is_under(url, site) for site in self._linking_sites)


def read_page(store: Store, document_id: int, without: Collection[str], for_thesis: bool) -> PageEvidence:
    document = load_document(store, document_id)
    if not document.has_text:
        return PageEvidence()
    url, headings = document.url, [] if "heading" in without else document.headings()
    page = PageEvidence(
        title="" if "title" in without else (document.title or "")[:MAX_LABEL],
        headings=tuple(text[:MAX_LABEL] for *_, text in headings if text),
        canonical_url=describe(store, document_id).canonical_url,
    )
    if for_thesis:
        attributes = [] if "metadata" in without else document.attributes()
        return page._replace(attributes=tuple(value for _, key, value in attributes if key != "anchor"))
    links = [link for link in outlinks(store, document_id) if urls.is_http(link[0])]
    if "text" not in without:
        text = document.main_text[:_MAX_TEXT]
        leading_away = {anchor for dest, anchor, _ in links if home_key(dest) != home_key(url)}
        lines = text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
        opening = tuple(line[:MAX_LABEL] for line in lines if line not in leading_away)
        page = page._replace(opening=opening, text=text, whole_text=(document.text or "")[:_MAX_TEXT])
    if "metadata" not in without:
        page = page._replace(declared=_declared(document, with_titles="title" not in without))
    own = [
        dest
        for dest, anchor, rel in links
        if ("metadata" not in without and "me" in (rel or "").lower().split())
        or ("anchor" not in without and _OWN_SITE.fullmatch(anchor) and not _is_above(dest, url))
    ]
    others = [dest for dest, _, _ in links if dest.count("/") == 3 and dest.endswith("/") and not _is_above(dest, url)]
    return page._replace(own_sites=tuple(own), other_sites=() if "anchor" in without else tuple(others))


def _is_above(dest: str, url: str) -> bool:
    return urls.site(dest) == urls.site(url) and is_front_page(dest)


def _declared(document: Document, with_titles: bool) -> tuple[tuple[str, str], ...]:
    # Every page of a site names its owner, which says something only on the front page.
    keys = _NAMES_THE_SUBJECT + (_NAMES_THE_OWNER if is_front_page(document.url) else ())
    statements = [(key, value) for _, key, value in document.metadata()]
    found = [(key, value) for key, value in statements if key in keys and (with_titles or key != "og:title")]
    values = dict(statements)
    for first, last in (("profile:first_name", "profile:last_name"), ("givenName", "familyName")):
        if first in values and last in values:
            found.append((last, f"{values[first]} {values[last]}"))
    return tuple((key, value[:MAX_LABEL]) for key, value in found)
