"""Make one candidate of a page that has several addresses."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence

from squeal.apps.homepage.evidence import Candidate
from squeal.mining.home_addresses import front

_TELLING = 100  # characters. Shorter texts, such as a name alone, are alike without being copies.


def folded(best_first: Sequence[Candidate], cluster_of: Mapping[str, int]) -> list[Candidate]:
    """The best address of each page stands for it, with the links to all of them.

    `cluster_of` numbers the groups of near-duplicates.
    """
    read = {front(one.url) for one in best_first if one.reading}
    # Many sites wrongly give one canonical URL to all their pages, so it is believed only between candidates.
    canonical = {
        one.url: key
        for one in best_first
        if one.reading
        and one.reading.canonical_url
        and (key := front(one.reading.canonical_url)) in read - {front(one.url)}
    }

    def keys_of(one: Candidate) -> Iterator[Hashable]:
        yield front(one.url)
        if one.url in canonical:
            yield canonical[one.url]
        if one.reading and one.url in cluster_of:
            yield cluster_of[one.url], len(one.reading.text) < _TELLING and one.reading.labels

    kept: list[Candidate] = []
    by_key: dict[Hashable, Candidate] = {}
    for one in sorted(best_first, key=lambda one: (one.reading is None, one.url in canonical)):
        keys = list(keys_of(one))
        first = next((by_key[key] for key in keys if key in by_key), one)
        by_key |= dict.fromkeys(keys, first)
        if first is one:
            kept.append(one)
            continue
        first.links, first.vouchers = first.links + one.links, first.vouchers + one.vouchers
        if one.reading and one.url not in (first.url, *first.mirrors):
            first.mirrors.append(one.url)
    return kept
