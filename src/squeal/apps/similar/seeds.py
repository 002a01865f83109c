"""The pages to start from, and what the corpus knows of them: their aliases and the pages that cite them."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from squeal import urls
from squeal.apps.similar.excerpts import Excerpts
from squeal.embeddings.embedder import Embedder
from squeal.mining.citations import Link, Parent
from squeal.store.citations import LAST_POSITION, Citation, LinkRow, Span
from squeal.store.corpus import Corpus


class Seeds:
    def __init__(
        self,
        corpus: Corpus,
        seed_urls: Sequence[str],
        excerpts: Excerpts | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self.corpus, self.urls, self.embedder = corpus, seed_urls, embedder
        self.excerpts = excerpts or Excerpts({}, {})
        aliases = {url: corpus.aliases(url) for url in seed_urls}
        # The seed that is meant by each URL that a link to one of them may have.
        self.seed_of = {alias: url for url in reversed(seed_urls) for alias in aliases[url]}
        self.pages = set(self.seed_of.values())
        landings = [corpus.landings([url, *aliases[url]]) for url in seed_urls]
        self.stored = [next(iter(found.values())) for found in landings if found]  # where those that work landed

    def page_keys(self, wanted: Collection[str]) -> dict[str, str]:
        """Return `Corpus.page_keys`, except that a seed's key is its URL as it was asked for."""
        keys = self.corpus.page_keys(wanted)
        return {url: self.seed_of.get(url) or self._seed_of_key.get(key, key) for url, key in keys.items()}

    @cached_property
    def _seed_of_key(self) -> dict[str, str]:
        """The seeds by their keys, since a seed may have more copies than it has aliases."""
        return {key: self.seed_of[url] for url, key in self.corpus.page_keys(self.urls).items()}

    @cached_property
    def rows(self) -> list[int]:
        """The rows of the stored seeds in the corpus, each once."""
        return list(dict.fromkeys(self.corpus.row_of[url] for url in self.stored if url in self.corpus.row_of))

    @cached_property
    def citations(self) -> list[Citation]:
        return self.read_citations(self.corpus)

    @cached_property
    def citing_posts(self) -> dict[str, list[LinkRow]]:
        """The links of each excerpt that cites a seed."""
        return {url: rows for url, rows in self.excerpts.links.items() if any(row[0] in self.seed_of for row in rows)}

    @property
    def is_cited(self) -> bool:
        return bool(self.citations or self.citing_posts)

    def read_citations(self, corpus: Corpus) -> list[Citation]:
        """Return the links to a seed from any page but that seed."""
        found = corpus.links_to(self.seed_of)
        return [one for one in found if self.seed_of.get(one.source_url) != self.seed_of[one.dest_url]]

    def parents(self, limit: int, window: int = LAST_POSITION) -> list[Parent]:
        """Return the pages that cite a seed, with their links within `window` of a seed's.

        If there are more than `limit`, a fixed random sample is taken, first of those that cite it in their content.
        The posts that helpers quote are added whole.
        """
        sources = {one.source_url: one.document_id for one in self.citations}
        in_content = {one.source_url for one in self.citations if one.region == "main"}
        order = random.Random(0).sample(list(sources), len(sources))
        chosen = {url: sources[url] for url in sorted(order, key=lambda url: url not in in_content)[:limit]}
        spans = {
            (one.document_id, max(0, one.position - window), min(LAST_POSITION, one.position + window))
            for one in self.citations
            if one.source_url in chosen
        }
        return self._as_parents(self.citing_posts | self._read(chosen, spans))

    def own_links(self) -> list[Parent]:
        """Return the stored seeds, each with all its links."""
        chosen = {url: page.document_id for url, page in self.corpus.outcomes(self.stored).items() if page.document_id}
        spans = [(document_id, 0, LAST_POSITION) for document_id in chosen.values()]
        return self._as_parents(self._read(chosen, spans))

    def _read(self, sources: Mapping[str, int], spans: Iterable[Span]) -> dict[str, list[LinkRow]]:
        rows = self.corpus.links_between(spans)
        return {url: rows.get(document_id, []) for url, document_id in sources.items()}

    def _as_parents(self, rows: Mapping[str, Sequence[LinkRow]]) -> list[Parent]:
        key_of = self.page_keys({*rows, *(row[0] for links in rows.values() for row in links)})
        parents: dict[str, Parent] = {}
        for url in sorted(rows):
            links = [Link(key_of[row[0]], *row) for row in rows[url]]
            # Not by `key_of`: pages with the same words may well have different links.
            parents.setdefault(urls.page_key(url), Parent(key_of[url], url, links))
        return list(parents.values())
