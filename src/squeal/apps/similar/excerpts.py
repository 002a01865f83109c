"""What outside helpers quote of pages that were not fetched. It is evidence for one answer, and never a stored page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.apps.similar.candidates import Candidate, shared_words
from squeal.document import read_html
from squeal.helpers.helper import Backlink, Hit
from squeal.mining.terms import language_of, terms
from squeal.store.citations import LinkRow
from squeal.store.corpus import Corpus


class Excerpts(NamedTuple):
    links: dict[str, list[LinkRow]]  # of the posts that cite a seed, by the URL of each
    hits: dict[str, list[Hit]]  # by seed: what a search for its title found


def links_in_posts(backlinks: Iterable[Backlink]) -> dict[str, list[LinkRow]]:
    found = {}
    for source_url, excerpt in {link.source_url: link.excerpt for link in backlinks if link.excerpt}.items():
        found[source_url] = [
            (url, position, anchor, *place)
            for position, (url, anchor, _, _, _, *place) in enumerate(read_html(excerpt, source_url).links)
            if urls.is_http(url)
        ]
    return found


def by_snippet(corpus: Corpus, seed_rows: Sequence[int], hits: Sequence[Hit]) -> list[Candidate]:
    """Score search results by the TF-IDF cosine of their title and snippet with the seeds' text."""
    if not hits or not seed_rows:
        return []
    from squeal.mining.pair_measures import Cosines
    from squeal.mining.vectors import Bag, term_id

    texts = [f"{hit.title or ''}\n{hit.snippet or ''}" for hit in hits]
    stemmed = [terms(text, language_of(text)) for text in texts]
    cosines = Cosines([*map(Bag.of, stemmed), *corpus.bags_of([corpus.pages[row] for row in seed_rows])])
    seed_words = {term: word for row in seed_rows for term, word in corpus.words(row).items()}
    found = []
    for index, hit in enumerate(hits):
        score = sum(cosines.of(index, len(hits) + seed) or 0 for seed in range(len(seed_rows))) / len(seed_rows)
        shared = dict.fromkeys(filter(None, (seed_words.get(term_id(term)) for term in stemmed[index])))
        found.append(Candidate(hit.url, score, remark=f"a search engine's snippet of it {shared_words(shared)}"))
    return found
