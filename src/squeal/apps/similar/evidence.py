"""What the store knows about seeds: their spellings, their parents and their words."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from squeal import urls
from squeal.mining.citations import Link, Parent
from squeal.relations.relation import Context
from squeal.store import citations, visits
from squeal.store.citations import Mention
from squeal.store.spellings import Spellings

if TYPE_CHECKING:
    from squeal.store.texts import Texts

_WHOLE_PAGE = 2**31


class Seeds(NamedTuple):
    urls: Sequence[str]  # as asked for
    page_of: Mapping[str, str]  # for every URL that a link to one of them may have
    pages: set[str]  # its values
    stored: Sequence[str]  # where those that were fetched landed


class Evidence:
    """Made once the fetching is over, and shared by a batch of seeds."""

    def __init__(self, context: Context) -> None:
        self.store, self.job = context.store, context.job
        self.spellings = Spellings(self.store, self.job)

    @cached_property
    def texts(self) -> Texts:
        from squeal.store.texts import Texts

        return Texts(self.store, self.job)

    @cached_property
    def pages_in_store(self) -> int:
        return citations.count_pages(self.store, self.job.read_time)

    def seeds(self, seed_urls: Sequence[str]) -> Seeds:
        spelled = {url: self.spellings.of(url) for url in seed_urls}
        page_of = {spelling: url for url in reversed(seed_urls) for spelling in spelled[url]}
        landings = [self.spellings.landings([url, *spelled[url]]) for url in seed_urls]
        return Seeds(
            seed_urls, page_of, set(page_of.values()), [next(iter(found.values())) for found in landings if found]
        )

    def mentions(self, seeds: Seeds) -> list[Mention]:
        found = citations.mentions(self.store, self.job.read_time, seeds.page_of)
        return [one for one in found if seeds.page_of.get(one.source_url) != seeds.page_of[one.dest_url]]

    def parents(self, seeds: Seeds, most: int, reach: int = _WHOLE_PAGE) -> list[Parent]:
        """With their links within `reach` of a seed's. Of too many, those that cite it in a menu go first."""
        found = self.mentions(seeds)
        sources = {mention.source_url: mention.document_id for mention in found}
        in_content = {mention.source_url for mention in found if mention.region == "main"}
        order = random.Random(0).sample(list(sources), len(sources))
        chosen = {url: sources[url] for url in sorted(order, key=lambda url: url not in in_content)[:most]}
        spans = {
            (mention.document_id, max(0, mention.position - reach), min(_WHOLE_PAGE, mention.position + reach))
            for mention in found
            if mention.source_url in chosen
        }
        return self._read(seeds, chosen, spans)

    def whole_pages(self, seeds: Seeds, page_urls: Collection[str]) -> list[Parent]:
        stored = visits.stored_pages(self.store, page_urls, self.job.read_time)
        chosen = {url: page.document_id for url, (page, _) in stored.items() if page.document_id}
        return self._read(seeds, chosen, [(document_id, 0, _WHOLE_PAGE) for document_id in chosen.values()])

    def page_of(self, seeds: Seeds, wanted: Collection[str]) -> dict[str, str]:
        return {url: seeds.page_of.get(url, key) for url, key in self.spellings.keys(wanted).items()}

    def _read(self, seeds: Seeds, sources: Mapping[str, int], spans: Iterable[tuple[int, int, int]]) -> list[Parent]:
        rows = citations.links_between(self.store, spans)
        page_of = self.page_of(seeds, {*sources, *(row[0] for links in rows.values() for row in links)})
        parents: dict[str, Parent] = {}
        for url, document_id in sorted(sources.items()):
            links = [Link(page_of[row[0]], *row) for row in rows.get(document_id, ())]
            # Not by `page_of`: pages with the same words may well have different links.
            parents.setdefault(urls.loose(url), Parent(page_of[url], url, links))
        return list(parents.values())
