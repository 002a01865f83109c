"""Measure crawlers and the Web."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.connection.arguments import check_at_least, listed
from squeal.connection.base import BaseConnection
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.studies.crawlers import CrawlerPoint
    from squeal.apps.studies.growth import Growth
    from squeal.apps.studies.locality.records import Locality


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
    ) -> list[CrawlerPoint]:
        """Crawl each topic, of a file or a list, with each strategy. Gives a point for every `step` pages."""
        from squeal.apps.studies.crawlers import study_crawlers
        from squeal.apps.studies.topics import read_topics, topics_of
        from squeal.crawl.topical.strategies import STRATEGIES

        check_at_least(1, max_pages=max_pages, step=step)
        check_at_least(0, random_seed=random_seed)
        tasks = read_topics(Path(topics)) if isinstance(topics, str | os.PathLike) else topics_of(topics)
        return self._perform(
            lambda context: study_crawlers(
                context,
                tasks,
                listed(strategies) or STRATEGIES,
                max_pages=max_pages,
                step=step or -(-max_pages // 4),
                scope=scope,
                random_seed=random_seed,
                plot=Path(plot) if plot else None,
                progress=context.job.on_status,
            ),
            listener,
        )

    def study_locality(
        self,
        categories: str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
        *,
        sample: int = 500,
        depth: int = 3,
        random_seed: int = 0,
        plot: str | os.PathLike[str] | None = None,
        listener: Listener | None = None,
    ) -> Locality:
        """How the content, links and categories of the stored pages go together. Each field is a table."""
        from squeal.apps.studies.locality.study import study_locality
        from squeal.formats.categories import categories_of, read_categories

        check_at_least(1, sample=sample, depth=depth)
        check_at_least(0, random_seed=random_seed)
        directory = None
        if isinstance(categories, str | os.PathLike):
            directory = read_categories(Path(categories))
        elif categories is not None:
            directory = categories_of(categories)
        return self._perform(
            lambda context: study_locality(
                context,
                directory,
                sample=sample,
                depth=depth,
                random_seed=random_seed,
                plot=Path(plot) if plot else None,
                progress=context.job.on_status,
            ),
            listener,
        )

    def study_growth(
        self,
        *,
        psi: float | Iterable[float] = (0.2, 0.8),
        alpha: float | Iterable[float] = 1.7,
        beta: float | Iterable[float] = (0.2, 0.8),
        phi: float | Iterable[float] = (0.01, 1),
        rho: float | Iterable[float] = (4, 19),
        max_pages: int = 5000,
        random_seed: int = 0,
        plot: str | os.PathLike[str] | None = None,
        listener: Listener | None = None,
    ) -> Growth:
        """Compare six growth models with the store's graph, each with every combination of its parameters."""
        from squeal.apps.studies.growth import study_growth

        check_at_least(2, max_pages=max_pages)
        check_at_least(0, random_seed=random_seed)
        given = {"psi": psi, "alpha": alpha, "beta": beta, "phi": phi, "rho": rho}
        return self._perform(
            lambda context: study_growth(
                context,
                {name: list(value) if isinstance(value, Iterable) else [value] for name, value in given.items()},
                max_pages=max_pages,
                random_seed=random_seed,
                plot=Path(plot) if plot else None,
                progress=context.job.on_status,
            ),
            listener,
        )
