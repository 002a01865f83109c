"""Measurements of crawlers, of peers and of the Web."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from squeal.connection.arguments import PathLike, Texts, listed, optional_path
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.crawl.scope import SCOPES
from squeal.crawl.topical.strategies import STRATEGIES
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.studies.crawlers import CrawlerPoint
    from squeal.apps.studies.growth import Growth
    from squeal.apps.studies.locality.study import Locality
    from squeal.apps.studies.peers import PeerPoint

_FileOrRecords = PathLike | Iterable[Mapping[str, Any]]
_Numbers = float | Iterable[float]
_RandomSeed = Annotated[int, Arg("for every random choice", least=0)]
_Plot = Annotated[PathLike | None, Arg("also draw the results: .png, .svg or .pdf")]
_STRATEGIES = Arg(
    f"one to compare, with N pages in a round; can be repeated (default: all of {', '.join(STRATEGIES)})",
    "NAME[:N]",
    flag="--strategy",
)
_ROUTINGS = Arg(
    "learned, profiles-only, greedy or random-known; can be repeated (default: all)", "NAME", flag="--routing"
)
_SIZE = Arg("how many to simulate", "PEERS", least=2, called="the number of peers", positional=True)
_study = operation(progress="reading the pages")


class StudyMethods(BaseConnection):
    @_study
    def study_locality(
        self,
        categories: Annotated[_FileOrRecords | None, Arg("JSON lines, CSV or xlsx, with url and category")] = None,
        *,
        sample: Annotated[int, Arg("pages to compare with all others", least=1)] = 500,
        depth: Annotated[int, Arg("links to follow from each of them", least=1)] = 3,
        random_seed: _RandomSeed = 0,
        plot: _Plot = None,
        listener: Listener | None = None,
    ) -> Locality:
        """Measure how the content, links and categories of the stored pages go together.

        Each field of the result is a table.
        """
        from squeal.apps.studies.locality.study import study_locality
        from squeal.formats.categories import categories_of, read_categories

        directory = None
        if isinstance(categories, str | os.PathLike):
            directory = read_categories(Path(categories))
        elif categories is not None:
            directory = categories_of(categories)
        work = partial(study_locality, directory=directory, sample=sample, depth=depth, random_seed=random_seed)
        return self._perform(partial(work, plot=optional_path(plot)), listener)

    @_study
    def study_growth(
        self,
        *,
        psi: Annotated[_Numbers, Arg("in the two mixtures, the weight of what is not degree")] = (0.2, 0.8),
        alpha: Annotated[_Numbers, Arg("how fast the chance of a link falls with lexical distance")] = 1.7,
        beta: Annotated[_Numbers, Arg("in copying, the share of links that go to a random page")] = (0.2, 0.8),
        phi: Annotated[_Numbers, Arg("in the trade-off, the weight of lexical distance against hops")] = (0.01, 1),
        rho: Annotated[_Numbers, Arg("in local-content, the lexical distance within which degree counts")] = (4, 19),
        max_pages: Annotated[int, Arg("sample a larger store", least=2)] = 5000,
        random_seed: _RandomSeed = 0,
        plot: _Plot = None,
        listener: Listener | None = None,
    ) -> Growth:
        """Compare models of how links come about with the store's own graph.

        Each of the six models is run with every combination of its parameters.
        """
        from squeal.apps.studies.growth import study_growth

        given = {"psi": psi, "alpha": alpha, "beta": beta, "phi": phi, "rho": rho}
        values = {name: list(value) if isinstance(value, Iterable) else [value] for name, value in given.items()}
        work = partial(study_growth, parameters=values, max_pages=max_pages, random_seed=random_seed)
        return self._perform(partial(work, plot=optional_path(plot)), listener)

    @_study
    def study_crawlers(
        self,
        topics: Annotated[_FileOrRecords, Arg("JSON lines or a table, with topic, seeds and targets", "TOPICS")],
        strategies: Annotated[Texts, _STRATEGIES] = (),
        *,
        max_pages: Annotated[int, Arg("for each crawl", least=1)] = 200,
        step: Annotated[int | None, Arg("pages from one row to the next (default: a quarter of them)", least=1)] = None,
        scope: Annotated[str, Arg("as for crawl", choices=SCOPES)] = "any",
        random_seed: Annotated[int, Arg("for the choices of infospiders", least=0)] = 0,
        plot: _Plot = None,
        listener: Listener | None = None,
    ) -> list[CrawlerPoint]:
        """Compare topical crawlers by the targets that they find.

        Each topic, of a file or a list, is crawled with each strategy.
        """
        from squeal.apps.studies.crawlers import study_crawlers
        from squeal.apps.studies.topics import read_topics, topics_of

        work = partial(
            study_crawlers,
            topics=read_topics(Path(topics)) if isinstance(topics, str | os.PathLike) else topics_of(topics),
            strategies=listed(strategies) or STRATEGIES,
            max_pages=max_pages,
            step=step or math.ceil(max_pages / 4),
            scope=scope,
            random_seed=random_seed,
            plot=optional_path(plot),
        )
        return self._perform(work, listener)

    @_study
    def study_peers(
        self,
        size: Annotated[int, _SIZE] = 70,
        routings: Annotated[Texts, _ROUTINGS] = (),
        *,
        rounds: Annotated[int, Arg("queries by each peer", least=1)] = 20,
        step: Annotated[int | None, Arg("rounds from one row to the next (default: a quarter)", least=1)] = None,
        neighbours: Annotated[int, Arg("peers that each one asks", least=1)] = 3,
        ttl: Annotated[int, Arg("hops that a query makes", least=1)] = 2,
        pages_per_peer: Annotated[int | None, Arg("default: enough for two copies of a page", least=1)] = None,
        random_seed: Annotated[int, Arg("for slices, queries and choices", least=0)] = 0,
        plot: _Plot = None,
        listener: Listener | None = None,
    ) -> list[PeerPoint]:
        """Simulate peers that learn whom to ask, against one central index.

        Each peer is given stored pages on a topic.
        """
        from squeal.apps.studies.peers import PeerOptions, study_peers

        options = PeerOptions(size, pages_per_peer, rounds, step or math.ceil(rounds / 4), neighbours, ttl, random_seed)
        work = partial(study_peers, options=options, routings=listed(routings), plot=optional_path(plot))
        return self._perform(work, listener)
