"""Near-duplicates: locality-sensitive hashing proposes pairs, and their exact Jaccard similarity decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squeal.mining.shingles import HASHES, Hashes, distinct, jaccard, signature
from squeal.mining.templates import article_in, frame_of

MAX_GROUP = 100  # up to this many alike pages, all pairs are listed; beyond, their number would be quadratic

_RECALL = 0.995  # the chance that a pair right at the threshold is proposed; chosen by judgement
_MARGIN = 0.12  # over three standard deviations of a signature's estimate
_CHUNK = 10_000  # pairs


class Sketch(NamedTuple):
    signature: Hashes
    shingles: Hashes


class Pair(NamedTuple):
    one: int
    other: int
    similarity: float


def similar_pairs(
    sketches: Sequence[Sketch], hosts: Sequence[str], threshold: float, check_cancelled: Callable[[], None]
) -> list[Pair]:
    """Return the near-duplicates as pairs of positions in `sketches`, each in one order."""
    by_text = defaultdict(list)
    for page, sketch in enumerate(sketches):
        if len(sketch.shingles):
            by_text[sketch.shingles.tobytes()].append(page)
    copies = list(by_text.values())
    if not copies:
        return []
    hosts_of_texts = [{hosts[page] for page in pages} for pages in copies]
    texts = list(_without_templates([sketches[pages[0]] for pages in copies], hosts_of_texts, check_cancelled))

    pairs = []
    listed = [pages if len(pages) <= MAX_GROUP else pages[:1] for pages in copies]
    for pages in copies:
        identical = combinations(pages, 2) if len(pages) <= MAX_GROUP else product(pages[:1], pages[1:])
        pairs += [Pair(*both, 1.0) for both in identical]
    for one, other in _candidates(np.stack([text.signature for text in texts]), threshold, check_cancelled):
        if (similarity := jaccard(texts[one].shingles, texts[other].shingles)) >= threshold:
            pairs += [Pair(*both, similarity) for both in product(listed[one], listed[other])]
    return pairs


def clusters(pairs: Sequence[Pair]) -> dict[int, int]:
    """Return each paired page's connected component (by union-find), numbered from 1 in order of their first pages."""
    parent = {page: page for pair in pairs for page in pair[:2]}

    def root(page: int) -> int:
        while parent[page] != page:
            parent[page] = parent[parent[page]]
            page = parent[page]
        return page

    for one, other, _ in pairs:
        parent[root(one)] = root(other)
    numbers: dict[int, int] = {}
    return {page: numbers.setdefault(root(page), len(numbers) + 1) for page in sorted(parent)}


def _without_templates(
    texts: Sequence[Sketch], hosts: Sequence[set[str]], check_cancelled: Callable[[], None]
) -> Iterator[Sketch]:
    """Leave every host's template out of every text, so that a copy on another host is read like its original."""
    by_host = defaultdict(list)
    for text, its_hosts in zip(texts, hosts, strict=True):
        for host in its_hosts:
            by_host[host].append(text.shingles)
    frames = []
    for of_host in by_host.values():
        check_cancelled()
        frames.append(frame_of(of_host))
    frame = distinct(np.concatenate(frames))
    for text in texts:
        check_cancelled()
        article = article_in(text.shingles, frame)
        own = text if article is None else Sketch(signature(article), article)
        yield Sketch(own.signature, distinct(own.shingles))


def _candidates(signatures: Hashes, threshold: float, check_cancelled: Callable[[], None]) -> Iterator[list[int]]:
    """Yield the pairs whose signatures agree in a whole band, and nearly enough overall."""
    width = _band_width(threshold)
    proposed = np.empty(0, np.int64)
    for start in range(0, HASHES - width + 1, width):
        check_cancelled()
        proposed = distinct(np.concatenate([proposed, *_pairs_in_buckets(signatures[:, start : start + width])]))
    for start in range(0, len(proposed), _CHUNK):
        check_cancelled()
        pairs = np.column_stack(np.divmod(proposed[start : start + _CHUNK], len(signatures)))
        estimates = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).mean(axis=1)
        yield from pairs[estimates >= threshold - _MARGIN].tolist()


def _band_width(threshold: float) -> int:
    """Return the widest, and so most selective, band that still brings similar texts together."""
    widths = (width for width in range(1, 21) if 1 - (1 - threshold**width) ** (HASHES // width) >= _RECALL)
    return max(widths, default=1)


def _pairs_in_buckets(band: Hashes) -> Iterator[NDArray[Any]]:
    """Pair each text with the next `MAX_GROUP` whose band is the same, as `one * len(band) + other`."""
    keys = np.zeros(len(band), np.uint64)
    for column in band.T:
        keys = keys * np.uint64(0x100_0000_01B3) + column
    order = np.argsort(keys, kind="stable")
    keys, places = keys[order], np.arange(len(band))
    for gap in range(1, MAX_GROUP + 1):
        places = places[places + gap < len(band)]
        places = places[keys[places] == keys[places + gap]]
        if not len(places):
            return
        yield order[places] * len(band) + order[places + gap]
