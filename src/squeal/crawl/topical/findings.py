"""What a topical crawl has found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

ON_TOPIC = 0.07  # the score from which a page counts as being about the topic


class ScoredPage(NamedTuple):
    url: str  # where it landed
    score: float
    position: int  # among all visits, from 1


@dataclass
class TopicalSummary:
    """`pages` covers the whole crawl, with its earlier runs. The costs are those of this run."""

    pages: list[ScoredPage] = field(default_factory=list)
    strategy_seconds: float = 0  # of CPU, for scoring pages and choosing links
    fetching_seconds: float = 0  # on the clock, for fetching and storing them
    most_waiting: int = 0  # URLs

    @property
    def on_topic(self) -> int:
        return sum(page.score >= ON_TOPIC for page in self.pages)

    @property
    def share(self) -> float:
        return self.on_topic / max(len(self.pages), 1)
