"""Pages that are cited together. A parent is a page that links to a seed; its other links are the seed's siblings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

WINDOW = 4  # links on each side of the seed's, for Dean and Henzinger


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
    """One parent's word for one sibling."""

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


def votes(parents: Iterable[Parent], seeds: Iterable[str], closeness: Closeness) -> Votes:
    """A parent votes once for each sibling, by its closest link, and once more for each further seed that it cites."""
    found = defaultdict(list)
    seeds = sorted(seeds)
    for parent in parents:
        for seed in seeds:
            for page, vote in _best_votes(parent, seed, closeness):
                if page not in seeds:
                    found[page].append(vote)
    return found


def _best_votes(parent: Parent, seed: str, closeness: Closeness) -> Iterator[tuple[str, Vote]]:
    best: dict[str, tuple[float, Link]] = {}
    for mention in [link for link in parent.links if link.page == seed][:5]:
        for link in parent.links:
            if link.page != parent.page and (weight := closeness(mention, link)) > best.get(link.page, (0,))[0]:
                best[link.page] = weight, link
    return ((page, Vote(float(weight), parent.url, link)) for page, (weight, link) in best.items())
