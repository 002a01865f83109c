"""The stored pages as one cycle sees them. Each part is read when it is first needed."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property, lru_cache

from squeal import urls
from squeal.mining.profiles import LinkSpace
from squeal.relations.relation import Context
from squeal.store.bodies import describe
from squeal.store.content_links import content_links
from squeal.store.spellings import Spellings
from squeal.store.texts import Texts
from squeal.store.visits import stored_pages


class Shelf:
    def __init__(self, context: Context) -> None:
        self.store, self.job = context.store, context.job
        self.spellings = Spellings(self.store, self.job)
        self.words = lru_cache(256)(self._words)

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.store, self.job)

    @cached_property
    def links(self) -> LinkSpace:
        return LinkSpace(content_links(self.store, self.job))

    def by_key(self, wanted: Collection[str]) -> dict[str, str]:
        return {page: url for url, page in self.spellings.keys(wanted).items()}

    def rows(self, wanted: Collection[str]) -> list[int]:
        """In `texts`, of those that are stored in any spelling."""
        landings, row_of = self.spellings.landings(wanted), self.texts.row_of
        rows = (row_of.get(landings.get(url, url), self._row_of_spelling.get(urls.loose(url))) for url in wanted)
        return sorted({row for row in rows if row is not None})

    def described(self, url: str) -> tuple[str, str | None, bool]:
        """Its present address and title, and whether it is there and wants to be found."""
        url = self.spellings.landings([url]).get(url, url)
        for page, _ in stored_pages(self.store, [url], self.job.read_time).values():
            about = describe(self.store, page.document_id)
            return url, about.title, page.verdict != "gone" and not about.noindex
        return url, None, True

    @cached_property
    def _row_of_spelling(self) -> dict[str, int]:
        return {urls.loose(url): row for url, row in self.texts.row_of.items()}

    def _words(self, row: int) -> dict[int, str]:
        return self.texts.words(row)
