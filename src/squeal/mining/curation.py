"""How much a link beside the seed's says: much in a list that someone put together, nothing in a site's furniture."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from squeal import urls
from squeal.mining.citations import Link, Parent, Vote
from squeal.mining.terms import terms

REACH = 60  # links on each side of the seed's that are worth reading

_REGIONS = {"main": 1.0, "aside": 0.5}  # a blogroll is chosen by hand too
_MENU = 0.05
_OTHER_LIST = 0.5
_PROSE = 0.1  # a sentence links what it mentions, alike or not
_NEAR = 20  # links
_WELL_KNOWN = 10  # pages that cite it, and not the seed
_SHARING = re.compile(r"(?:share|intent|submit|create|send|bookmark|save|add)[^?]*\?.*=https?://", re.IGNORECASE)


class Standing(NamedTuple):
    """How a page is cited in the whole store."""

    citers: int
    settings: int  # how many different neighbours its links have. A menu repeats one.


def closeness(seed: Link, link: Link) -> float:
    if link.region != seed.region:
        return 0
    weight = _REGIONS.get(link.region, _MENU)
    weight *= 1 if (link.hstruct, link.lstruct) == (seed.hstruct, seed.lstruct) else _OTHER_LIST
    weight *= 1 if seed.is_listed and link.is_listed else _PROSE
    return weight / math.sqrt(1 + abs(link.position - seed.position) / _NEAR)


def is_share_button(url: str) -> bool:
    return "?" in url and bool(_SHARING.search(unquote(_path(url))[:500]))


def independent(parents: Sequence[Parent]) -> list[Parent]:
    """Parents with the same links around the seed speak with one voice."""
    return list({tuple(link.page for link in parent.links): parent for parent in reversed(parents)}.values())[::-1]


class Judge:
    """Scores the siblings of some seeds."""

    def __init__(self, seeds: set[str], parents: Sequence[Parent], pages_in_store: int) -> None:
        seed_links = [link for parent in parents for link in parent.links if link.page in seeds]
        self._seed_words = _words(seed_links)
        self._seed_hosts = {urls.host(link.url) for link in seed_links}
        self._other_pages = pages_in_store - len(parents)
        on_site = Counter(urls.site(parent.url) for parent in parents)
        self._voice = {parent.url: on_site[urls.site(parent.url)] ** -0.5 for parent in parents}
        self._sections = {parent.url: Counter(link.hstruct for link in parent.links) for parent in parents}

    def support(self, votes: Sequence[Vote]) -> float:
        """Agreement counts extra. The pages of one site, and the links of one long section, each count for less."""
        return math.sqrt(len(votes)) * sum(
            weight * self._voice[parent] / math.pow(self._sections[parent][link.hstruct], 0.25)
            for weight, parent, link in votes
        )

    def score(self, votes: Sequence[Vote], standing: Standing) -> float:
        parents = len({vote.parent_url for vote in votes})
        return self.support(votes) * self._kinship([vote.link for vote in votes]) * self._repute(standing, parents)

    def _kinship(self, links: Sequence[Link]) -> float:
        """From the links' words and the address: the page itself may never have been fetched."""
        words, url = _words(links), links[0].url
        named_alike = len(words & self._seed_words) / math.sqrt(len(words) * len(self._seed_words) or 1)
        same_host = urls.host(url) in self._seed_hosts
        depth = min(4, url.rstrip("/").count("/") - 2)
        return (1 + 4 * named_alike) * (1 + same_host / 2) / math.pow(1 + depth, 0.25)

    def _repute(self, standing: Standing, parents: int) -> float:
        """Being chosen in several places speaks for a page. Being repeated, or being everywhere, speaks against it."""
        elsewhere = max(0, standing.citers - parents)
        repeats = max(1, elsewhere / standing.settings)
        share = min(1, elsewhere / (self._other_pages + _WELL_KNOWN))
        return standing.settings / repeats / (1 + (elsewhere / _WELL_KNOWN) ** 2) * (1 - share) ** 4


def _words(links: Iterable[Link]) -> set[str]:
    texts = {text for link in links for text in (link.anchor, link.heading or "", unquote(_path(link.url)))}
    return set(terms(" ".join(texts), "en"))


def _path(url: str) -> str:
    return url.split("/", 3)[3]
