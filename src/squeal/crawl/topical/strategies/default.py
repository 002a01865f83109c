"""The default strategy: it ranks the pages fetched so far, and judges a URL by all that it knows of the links to it.

Each step is a weighted sum of standard scores, so that kinds of evidence on different scales can be added. The
weights are rounded from conditional logit fits to crawls of half of the topics of benchmarks/topical.py.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from squeal.crawl.topical.evidence import LinkEvidence, PageLinks, TextEvidence
from squeal.crawl.topical.graph import Graph, Outcomes, sums
from squeal.crawl.topical.page_terms import Floats, Integers
from squeal.crawl.topical.strategies.base import Observation, Strategy
from squeal.crawl.topical.topic import Topic

_SEED_FOLDER_BONUS = 1.5
_BREADTH_PENALTY = 0.9
_FEW_LINKS = 10  # added to a page's, so that it gains little by having none
_PLAIN_MATCH_WEIGHT = 3.0
_GOODNESS_EXPONENT = 3  # of a page's percentile rank: most pages of a crawl are off the topic
_MAX_STANDARD_SCORE = 6


class Default(Strategy):
    uses_model = True

    def reset(self) -> None:
        self._links = LinkEvidence(self.seeds)
        self._texts = TextEvidence(self.topic)
        self._page_links: list[PageLinks] = []
        self._seeds = self._links.numbers(self.seeds)
        self._fruitless: list[int] = []  # URLs that failed, or gave no new text

    def observe(self, page: Observation) -> None:
        if not (text := page.text):
            self._fruitless.append(self._links.number(page.url))
            return
        links = self._links.add(page.url, text)
        self._page_links.append(links)
        self._texts.add(text, links)
        if self.embeddings and page.document_id:
            new = zip(links.new_urls.tolist(), links.new_places.tolist(), strict=True)
            self.embeddings.add_page(page.document_id, [(url, text.urls[at], text.labels[at]) for url, at in new])

    def rescore(self, topic: Topic, observed: Sequence[Observation]) -> None:
        seeds = set(self.seeds)
        self.topic = topic.with_feedback([page.text for page in observed if page.text and page.url not in seeds])
        self._texts = TextEvidence(self.topic)
        for text, links in zip((page.text for page in observed if page.text), self._page_links, strict=True):
            self._texts.add(text, links)

    def choose(self, limit: int) -> list[str]:
        waiting = list(self.waiting)
        if not (waiting and self._page_links):
            return waiting[:limit]
        urls = self._links.numbers(waiting)
        graph = self._links.graph()
        is_seed = np.isin(graph.pages, self._seeds)
        if self.embeddings and not self.embeddings.reads(is_seed):
            self.embeddings = None
        ranks = _percentile_ranks(self._relevance(graph, is_seed))
        goodness = ranks**_GOODNESS_EXPONENT
        priority = self._priority(graph, urls, ranks, goodness)
        if self.embeddings:
            self.embeddings.embed_links(urls[np.argsort(-priority, kind="stable")], limit)
            to_words, to_good = self.embeddings.of_links(urls, graph.pages, goodness)
            priority += 0.5 * _standard(to_words) + 1.0 * _standard(to_good)
        return [waiting[place] for place in np.argsort(-priority, kind="stable")[:limit]]

    def _relevance(self, graph: Graph, is_seed: NDArray[np.bool]) -> Floats:
        """Return how likely each page is to be on the topic. Seeds certainly are."""
        # Several seeds show a topic by what they share. A single one is often just a site's front page.
        by_seeds = int(is_seed.sum() > 1)
        evidence = [
            (0.4 if by_seeds else 1.1, np.sqrt(self._texts.pages.values)),
            (0.3 * by_seeds, np.sqrt(self._texts.pages_to_seeds.values)),
            (0.25 * by_seeds, np.sqrt(graph.coupling(is_seed))),
            (0.15 * by_seeds, np.sqrt(graph.cocitation(is_seed))),
        ]
        if self.embeddings:
            to_words, to_seeds = self.embeddings.of_pages(is_seed)
            evidence += [(0.6, to_words), (0.6 * by_seeds, to_seeds)]
        relevance = np.full(len(graph.pages), np.inf)
        relevance[~is_seed] = self._combined(evidence, ~is_seed, graph.pages[~is_seed])
        # A broad page, which has many links, resembles every topic by all of these measures.
        relevance -= _BREADTH_PENALTY * np.log(graph.out_degrees + _FEW_LINKS)
        return relevance

    def _priority(self, graph: Graph, urls: Integers, ranks: Floats, goodness: Floats) -> Floats:
        links, texts, mean = self._links, self._texts, graph.mean_by_url
        outcomes = self._outcomes(graph, goodness)
        evidence = [
            # The pages that link to the URL
            (0.5, mean(ranks[graph.sources])),
            (0.35, np.sqrt(mean(texts.pages.values[graph.sources]))),
            (0.2, np.log(graph.sum_by_url(goodness[graph.sources]) + 0.05)),
            # The words at its links, and its own
            (0.25, np.sqrt(mean(texts.parents.values))),
            (0.1, np.sqrt(mean(texts.anchors.values))),
            (0.2, np.sqrt(sums(texts.named_urls.values, texts.names.values, graph.size))),
            # How links like them turned out
            (0.25, mean(graph.neighbours(outcomes))),
            (0.25, links.by_context.predictions(outcomes)),
            (0.15, links.by_name.predictions(outcomes)),
            (0.3, links.by_folder.predictions(outcomes)),
        ]
        # Standard scores hide how large a difference is, so a link that plainly names the topic also counts as it is.
        plain_match = mean(texts.anchors.values + texts.parents.values)[urls]
        priority = self._combined(evidence, urls, urls) + _PLAIN_MATCH_WEIGHT * plain_match
        return np.where(np.isin(urls, links.without_text), -np.inf, priority)

    def _outcomes(self, graph: Graph, goodness: Floats) -> Outcomes:
        gains, visits = np.zeros((2, graph.size))
        gains[graph.pages] = goodness
        visits[graph.pages] = visits[self._fruitless] = 1
        return Outcomes(gains - visits * gains.sum() / visits.sum(), visits)

    def _combined(self, evidence: Sequence[tuple[float, Floats]], chosen: np.ndarray, urls: Integers) -> Floats:
        """Weigh the evidence for the `chosen` of its places, which are those of `urls`."""
        total = np.where(np.isin(urls, self._links.in_seed_folder), _SEED_FOLDER_BONUS, 0.0)
        for weight, values in evidence:
            total += weight * _standard(values[chosen])
        return total


def _standard(values: Floats) -> Floats:
    """Return standard scores (z-scores). A NaN counts as the mean."""
    known = values[~np.isnan(values)]
    if not len(known) or (deviation := known.std()) < 1e-6:  # less is rounding
        return np.zeros(len(values))
    scores: Floats = np.nan_to_num((values - known.mean()) / deviation)
    return scores.clip(-_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE)


def _percentile_ranks(values: Floats) -> Floats:
    """Return the share of values that are below each, counting half of those that are equal."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(values))
