"""What a crawl reports when it stops."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

ON_TOPIC = 0.07  # the score from which a page counts as being about the topic: a rough line, chosen by judgement


class ScoredPage(NamedTuple):
    url: str  # where it landed
    score: float
    position: int  # among all visits, from 1


@dataclass
class TopicalSummary:
    """A topical crawl's scores, including those of its earlier runs, and the costs of this run."""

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


@dataclass
class CrawlSummary:
    """The outcome of one run. A resumed crawl does not count the pages of earlier runs."""

    resumed: bool
    stopped: str = ""  # why
    complete: bool = False  # False if URLs still wait, or no seed could be fetched
    waiting: int = 0  # URLs still in the frontier
    verdicts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # URLs that were not visited, by reason
    examples: dict[str, str] = field(default_factory=dict)  # a URL for each reason and each verdict but ok
    topical: TopicalSummary | None = None

    @property
    def pages(self) -> int:
        return self.verdicts.total()
