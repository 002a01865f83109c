"""Co-citation. A parent is a page that links to a seed, and its other links are the seed's siblings.

A link beside the seed's says much in a list that someone put together, and nothing in a site's menus. The weights and
exponents that measure this were chosen with the seeds of `benchmarks.similar` in view, and come from no paper.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from squeal import urls
from squeal.mining.terms import terms

WINDOW = 4  # links on each side of the seed's, from Dean and Henzinger (1999)
WIDE_WINDOW = 60  # the same for `by_placement`
# Pages of one host that have a link, before it can be told from a coincidence; chosen by judgement, not tuned.
MENU_REPEATS = 5

_REGION_WEIGHTS = {"main": 1.0, "aside": 0.5}  # a blogroll is chosen by hand too
_MENU_WEIGHT = 0.05
_OTHER_LIST_WEIGHT = 0.5
_PROSE_WEIGHT = 0.1  # a sentence links what it mentions, alike or not
_NEAR = 20  # links
_WELL_KNOWN = 10  # pages that cite it, and not the seed
_SHARING = re.compile(r"(?:share|intent|submit|create|send|bookmark|save|add)[^?]*\?.*=https?://", re.IGNORECASE)


class Link(NamedTuple):
    page: str  # the same for all spellings of `url`
    url: str
    position: int
    anchor: str
    heading: str | None
    region: str
    hstruct: str
    lstruct: str

    @property
    def is_listed(self) -> bool:
        return not self.lstruct.startswith("0")


class Parent(NamedTuple):
    page: str
    url: str
    links: Sequence[Link]  # in order; perhaps only those near the seeds


class Vote(NamedTuple):
    """One parent's link to one sibling."""

    weight: float
    parent_url: str
    link: Link


Votes = Mapping[str, Sequence[Vote]]  # by page
Closeness = Callable[[Link, Link], float]  # of a link to the seed's link on the same page


def anywhere(seed: Link, link: Link) -> float:
    return 1


def same_list(seed: Link, link: Link) -> float:
    return (link.hstruct, link.lstruct) == (seed.hstruct, seed.lstruct)


def within_window(seed: Link, link: Link) -> float:
    return abs(link.position - seed.position) <= WINDOW


def by_placement(seed: Link, link: Link) -> float:
    if link.region != seed.region:
        return 0
    weight = _REGION_WEIGHTS.get(link.region, _MENU_WEIGHT)
    weight *= 1 if same_list(seed, link) else _OTHER_LIST_WEIGHT
    weight *= 1 if seed.is_listed and link.is_listed else _PROSE_WEIGHT
    return weight / math.sqrt(1 + abs(link.position - seed.position) / _NEAR)


def votes(parents: Iterable[Parent], seeds: Iterable[str], closeness: Closeness) -> Votes:
    """Give each sibling one vote from each parent, by its closest link, for each seed that the parent cites."""
    found = defaultdict(list)
    seeds = sorted(seeds)
    for parent in parents:
        for seed in seeds:
            best: dict[str, tuple[float, Link]] = {}
            for citation in [link for link in parent.links if link.page == seed][:5]:
                for link in parent.links:
                    if (weight := closeness(citation, link)) > best.get(link.page, (0,))[0]:
                        best[link.page] = weight, link
            for page, (weight, link) in best.items():
                if page != parent.page and page not in seeds:
                    found[page].append(Vote(float(weight), parent.url, link))
    return found


def is_share_button(url: str) -> bool:
    return "?" in url and bool(_SHARING.search(_path(url)[:500]))


def without_copies(parents: Sequence[Parent]) -> list[Parent]:
    """Keep only the first of the parents that have the same links around the seed."""
    return list({tuple(link.page for link in parent.links): parent for parent in reversed(parents)}.values())[::-1]


class SiblingScorer:
    """Scores the siblings of some seeds, for the default method of finding similar pages."""

    def __init__(self, seeds: set[str], parents: Sequence[Parent], pages_in_store: int) -> None:
        seed_links = [link for parent in parents for link in parent.links if link.page in seeds]
        self._seed_words = _words(seed_links)
        self._seed_headings = [_heading_words(link) for link in {link.heading: link for link in seed_links}.values()]
        self._seed_hosts = {urls.host(link.url) for link in seed_links}
        self._seed_folders = {_top_folder(link.url) for link in seed_links}
        self._other_pages = max(0, pages_in_store - len(parents))  # a parent may be only an excerpt
        on_site = Counter(urls.site(parent.url) for parent in parents)
        self._site_weight = {parent.url: on_site[urls.site(parent.url)] ** -0.5 for parent in parents}
        self._sections = {parent.url: Counter(link.hstruct for link in parent.links) for parent in parents}

    def support(self, votes: Sequence[Vote]) -> float:
        """Sum the votes. Agreement counts extra; the pages of one site, and the links of a long section, count less."""
        return math.sqrt(len(votes)) * sum(
            weight * self._site_weight[parent] / math.pow(self._sections[parent][link.hstruct], 0.25)
            for weight, parent, link in votes
        )

    def score(self, votes: Sequence[Vote], citers: int, neighbours: int) -> float:
        """Score a sibling that `citers` pages of the store link to, beside this many different `neighbours`.

        Being chosen in several places speaks for it. Being repeated, as in a menu, or being everywhere speaks against.
        """
        elsewhere = max(0, citers - len({vote.parent_url for vote in votes}))
        repeats = max(1, elsewhere / neighbours)
        share = min(1, elsewhere / (self._other_pages + _WELL_KNOWN))
        prior = neighbours / repeats / (1 + (elsewhere / _WELL_KNOWN) ** 2) * (1 - share) ** 4
        return self.support(votes) * self._resemblance([vote.link for vote in votes]) * prior

    def _resemblance(self, links: Sequence[Link]) -> float:
        """Compare the links' words and address with the seeds'. The page itself may never have been fetched."""
        url = links[0].url
        headings = map(_heading_words, {link.heading: link for link in links}.values())
        by_heading = max((_cosine(one, other) for one in headings for other in self._seed_headings), default=0)
        by_words = (1 + 4 * _cosine(_words(links), self._seed_words)) * (1 + by_heading)
        by_address = (1 + (urls.host(url) in self._seed_hosts) / 2) * (1 + (_top_folder(url) in self._seed_folders))
        depth = min(4, url.rstrip("/").count("/") - 2)
        return by_words * by_address / math.pow(1 + depth, 0.25)


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


def _top_folder(url: str) -> tuple[str | None, str]:
    """Return the host and the first step of the path, which on a shared host names the author."""
    step = _path(url).partition("?")[0].partition("/")[0]
    return urls.host(url), "" if step.isdecimal() else step  # on a blog it may be the year


def _heading_words(link: Link) -> set[str]:
    return set(terms(link.heading or "", "en"))


def _words(links: Iterable[Link]) -> set[str]:
    texts = {text for link in links for text in (link.anchor, link.heading or "", _path(link.url))}
    return set(terms(" ".join(texts), "en"))


def _path(url: str) -> str:
    return unquote(urls.path(url)[1:])
