"""Measure crawlers and the Web."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.connection.base import BaseConnection
from squeal.connection.crawling import check_at_least, listed
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.studies.crawlers import CrawlerPoint


class StudyMethods(BaseConnection):
    def study_crawlers(
        self,
        topics: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
        strategies: str | Iterable[str] = (),
        *,
        max_pages: int = 200,
        step: int | None = None,
        scope: str = "any",
        random_seed: int = 0,
        plot: str | os.PathLike[str] | None = None,
        listener: Listener | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> list[CrawlerPoint]:
        """Crawl each topic, of a file or a list, with each strategy. Gives a point for every `step` pages."""
        from squeal.apps.studies.crawlers import study_crawlers
        from squeal.apps.studies.topics import read_topics, topics_of
        from squeal.crawl.topical.strategies import STRATEGIES

        check_at_least(1, max_pages=max_pages, step=step)
        check_at_least(0, random_seed=random_seed)
        tasks = read_topics(Path(topics)) if isinstance(topics, str | os.PathLike) else topics_of(topics)
        with self._working(listener) as context:
            return study_crawlers(
                context,
                tasks,
                listed(strategies) or STRATEGIES,
                max_pages=max_pages,
                step=step or -(-max_pages // 4),
                scope=scope,
                random_seed=random_seed,
                plot=Path(plot) if plot else None,
                progress=progress,
            )
