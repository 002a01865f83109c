"""Near-duplicates: locality-sensitive hashing proposes pairs, and their exact Jaccard similarity decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squeal.mining.shingles import HASHES, Hashes, band_keys, distinct, jaccard, signature
from squeal.mining.sketches import Sketch
from squeal.mining.templates import article_in, frame_of, hold_different_articles

MAX_GROUP = 100  # up to this many alike pages, all pairs are listed; beyond, their number would be quadratic

_RECALL = 0.995  # the chance that a pair right at the threshold is proposed; chosen by judgement
_MARGIN = 0.12  # over three standard deviations of a signature's estimate
_CHUNK = 10_000  # pairs


class _Text(NamedTuple):
    """A text as it is compared, and the pages that have it."""

    signature: Hashes
    shingles: Hashes  # distinct and sorted
    pages: list[int]


class Pair(NamedTuple):
    one: int
    other: int
    similarity: float


def similar_pairs(
    sketches: Sequence[Sketch], hosts: Sequence[str], threshold: float, check_cancelled: Callable[[], None]
) -> list[Pair]:
    """Return the near-duplicates as pairs of positions in `sketches`, each in one order."""
    pages = [page for page, sketch in enumerate(sketches) if len(sketch.main)]
    if not pages:
        return []
    # Every host's frame is left out of every page, so that a copy on another host is read like its original.
    frame = _frames(((hosts[page], sketches[page]) for page in pages), check_cancelled)
    texts: dict[bytes, _Text] = {}
    for page in pages:
        check_cancelled()
        sketch, article = sketches[page], article_in(sketches[page], frame)
        key = distinct(sketch.main if article is None else article).tobytes()
        if key not in texts:
            own_signature = sketch.signature if article is None else signature(article)
            texts[key] = _Text(own_signature, np.frombuffer(key, np.uint32), [])
        texts[key].pages.append(page)

    pairs = []
    for pair in _pairs_of_texts(list(texts.values()), threshold, check_cancelled):
        check_cancelled()
        if hosts[pair.one] != hosts[pair.other] or not hold_different_articles(
            sketches[pair.one], sketches[pair.other]
        ):
            pairs.append(pair)
    return pairs


def are_alike(one: Sketch, other: Sketch, frame: Hashes, threshold: float, *, on_one_host: bool) -> bool:
    """Judge one pair as `similar_pairs` does, given the shingles of their hosts' frames."""
    if not (len(one.main) and len(other.main)):
        return False
    texts = [page.main if (article := article_in(page, frame)) is None else article for page in (one, other)]
    return jaccard(*map(distinct, texts)) >= threshold and not (on_one_host and hold_different_articles(one, other))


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


def _frames(pages: Iterable[tuple[str, Sketch]], check_cancelled: Callable[[], None]) -> Hashes:
    """Return the shingles of all the hosts' frames, given each page with its host."""
    by_host: dict[str, dict[int, Hashes]] = defaultdict(dict)
    by_main_text: dict[tuple[str, int], dict[int, Hashes]] = defaultdict(dict)
    for host, page in pages:
        for texts in (by_host[host], by_main_text[host, hash(page.main.tobytes())]):
            texts[hash(page.whole.tobytes())] = page.whole
    # A frame may pass for the main text of pages that are few for their host, yet too many to compare in pairs.
    crowds = (texts for texts in by_main_text.values() if len(texts) > MAX_GROUP)
    frames = []
    for texts in (*by_host.values(), *crowds):
        check_cancelled()
        frames.append(frame_of(list(texts.values())))
    return distinct(np.concatenate(frames))


def _pairs_of_texts(texts: Sequence[_Text], threshold: float, check_cancelled: Callable[[], None]) -> Iterator[Pair]:
    for *_, pages in texts:
        identical = combinations(pages, 2) if len(pages) <= MAX_GROUP else product(pages[:1], pages[1:])
        yield from (Pair(*both, 1.0) for both in identical)
    listed = [pages if len(pages) <= MAX_GROUP else pages[:1] for *_, pages in texts]
    for one, other in _candidates(np.stack([text.signature for text in texts]), threshold, check_cancelled):
        if (similarity := jaccard(texts[one].shingles, texts[other].shingles)) >= threshold:
            yield from (Pair(*both, similarity) for both in product(listed[one], listed[other]))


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
    keys = band_keys(band)
    order = np.argsort(keys, kind="stable")
    keys, places = keys[order], np.arange(len(band))
    for gap in range(1, MAX_GROUP + 1):
        places = places[places + gap < len(band)]
        places = places[keys[places] == keys[places + gap]]
        if not len(places):
            return
        yield order[places] * len(band) + order[places + gap]
