"""What a strategy is told, and what it is asked."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from squeal.crawl.topical.reading import Reading
from squeal.crawl.topical.topic import Topic


class Seen(NamedTuple):
    url: str  # as it was asked for
    reading: Reading | None  # None if it failed, is no text, or was read under another URL


class Strategy:
    """Its choices must follow from what it was told and `random_seed` alone: a crawl resumes by telling it again."""

    def __init__(self, seeds: Sequence[str], waiting: Collection[str], topic: Topic, random_seed: int) -> None:
        self.seeds = seeds
        self.waiting = waiting  # in the order found; the crawl keeps it up to date
        self.topic = topic
        self.random_seed = random_seed
        self.begin()

    def begin(self) -> None:
        """Know nothing of any page."""

    def observe(self, page: Seen) -> None:
        """Called for each page, in the order of the visits."""

    def reconsider(self, topic: Topic, observed: Sequence[Seen]) -> None:
        """More is known about which terms are rare, so earlier scores are out of date."""
        self.topic = topic
        self.begin()
        for page in observed:
            self.observe(page)

    def choose(self, most: int) -> list[str]:
        """Waiting URLs to visit next. With none, the crawl ends."""
        raise NotImplementedError


class BreadthFirst(Strategy):
    def choose(self, most: int) -> list[str]:
        return list(islice(self.waiting, most))
