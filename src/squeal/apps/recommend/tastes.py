"""What is known of each interest when a cycle begins: the pages for and against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from squeal.apps.recommend.feedback import NEGATIVE, POSITIVE
from squeal.apps.recommend.interests import Interest
from squeal.mining.thresholds import adapted
from squeal.store.recommendations import Recommendation


class Taste(NamedTuple):
    folder: str
    liked: list[str]  # its bookmarks, and the recommendations that were added or read
    disliked: list[str]
    history: list[Recommendation]
    private: Container[str]  # bookmarks that their owner has marked so

    @classmethod
    def of(cls, interest: Interest, history: Sequence[Recommendation], private: Container[str]) -> Taste:
        own = [one for one in history if one.folder == interest.name]
        liked = dict.fromkeys([*(one.url for one in reversed(own) if one.feedback in POSITIVE), *interest.urls])
        disliked = [one.url for one in own if one.feedback in NEGATIVE and one.url not in liked]
        return cls(interest.name, list(liked), disliked, own, private)

    @property
    def undecided(self) -> int:
        return sum(one.feedback is None for one in self.history)

    def threshold(self, method: str, last_cycle: int) -> float:
        cycles = defaultdict(list)
        for one in self.history:
            if one.method == method:
                cycles[one.cycle].append((one.score, one.feedback in POSITIVE if one.feedback else None))
        return adapted(cycles[cycle] for cycle in range(1, last_cycle + 1))
