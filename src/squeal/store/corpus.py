"""The stored pages at one time, ready to be compared. Each part is read when it is first needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from squeal import urls
from squeal.mining.pair_measures import Cosines, Neighbourhoods
from squeal.mining.taxonomy import Category
from squeal.mining.vectors import Bag
from squeal.store.database import Store
from squeal.store.derived import Work, good_pages
from squeal.store.texts import bags

_REDIRECTS = """
SELECT s.text, v.final_url_id FROM squeal_visit v JOIN squeal_string s ON s.id = v.url_id
WHERE v.url_id <> v.final_url_id AND v.began_at <= ?1 AND v.ended_at > ?1"""


class Corpus:
    def __init__(self, store: Store, job: Work) -> None:
        self._store = store
        self.job = job
        self.pages = good_pages(store, job.read_time)
        by_id = {page.url_id: row for row, page in enumerate(self.pages)}
        redirects = store.rows(_REDIRECTS, (job.read_time,))
        self.row_of = {url: by_id[final_id] for url, final_id in redirects if final_id in by_id}
        self.row_of.update({page.url: row for row, page in enumerate(self.pages)})

    @cached_property
    def bags(self) -> list[Bag]:
        return bags(self._store, self.job, self.pages)

    @cached_property
    def cosines(self) -> Cosines:
        return Cosines(self.bags)

    @cached_property
    def links(self) -> Any:
        """The pages come first, and then the other URLs that they link to."""
        from squeal.store.link_matrix import read_links

        return read_links(self._store, self.job, self.pages, to_any_url=True)

    @cached_property
    def neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self.links)

    def filed(self, filings: Iterable[tuple[str, Category]]) -> dict[int, list[Category]]:
        """The categories of each page that has some. A URL that is not stored may match by another spelling."""
        found: dict[int, dict[Category, None]] = defaultdict(dict)
        for url, category in filings:
            if (row := self.row_of[url] if url in self.row_of else self._loosely.get(urls.loose(url))) is not None:
                found[row][category] = None
        return {row: list(categories) for row, categories in found.items()}

    @cached_property
    def _loosely(self) -> dict[str, int]:
        return {urls.loose(url): row for url, row in self.row_of.items()}
