"""Near-duplicates among the stored pages. numpy is loaded only when they have to be worked out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.store.database import Store
from squeal.store.derived import TextBody, Work, good_pages, kept_columns, kept_for_documents, urls_of
from squeal.store.search_index import spaced

THRESHOLD = 0.8


class Duplicate(NamedTuple):
    url: str
    other_url: str
    similarity: float
    cluster: int


class _Pairs(NamedTuple):
    url_ids: Sequence[int]
    other_url_ids: Sequence[int]
    similarities: Sequence[float]
    clusters: Sequence[int]


def duplicates(store: Store, job: Work, threshold: float = THRESHOLD) -> list[Duplicate]:
    """Each pair once, by cluster and then by URL."""
    pairs = _pairs(store, job, threshold)
    url_of = urls_of(store, [*pairs.url_ids, *pairs.other_url_ids])
    ones, others = ([url_of[url_id] for url_id in ids] for ids in (pairs.url_ids, pairs.other_url_ids))
    return list(map(Duplicate, ones, others, pairs.similarities, pairs.clusters))


def cluster_of_url_ids(store: Store, job: Work) -> dict[int, int]:
    def members() -> Iterator[tuple[int, int]]:
        pairs = _pairs(store, job, THRESHOLD)
        yield from {*zip(pairs.url_ids, pairs.clusters, strict=True)}.union(
            zip(pairs.other_url_ids, pairs.clusters, strict=True)
        )

    return dict(zip(*kept_columns(store, job, "clusters", "qq", members), strict=True))


def _pairs(store: Store, job: Work, threshold: float) -> _Pairs:
    return _Pairs(*kept_columns(store, job, f"duplicates {threshold}", "qqdq", lambda: _find(store, job, threshold)))


def _find(store: Store, job: Work, threshold: float) -> Iterator[tuple[int, int, float, int]]:
    import numpy as np

    from squeal.document.text import main_text
    from squeal.mining.duplicates import Sketch, clusters, similar_pairs
    from squeal.mining.shingles import HASHES, shingles, signature

    def read(page: TextBody) -> bytes:
        hashes = shingles(spaced(main_text(page.body, page.encoding, page.is_html)))
        return signature(hashes).tobytes() + hashes.tobytes()

    pages = good_pages(store, job.read_time)
    packed = kept_for_documents(store, job, "squeal_sketch", pages, read)
    pages = [page for page in pages if page.document_id in packed]
    numbers = (np.frombuffer(packed[page.document_id], np.uint32) for page in pages)
    sketches = [Sketch(both[:HASHES], both[HASHES:]) for both in numbers]
    pairs = similar_pairs(sketches, [urls.authority(page.url) for page in pages], threshold, job.check_cancelled)
    cluster_of = clusters(pairs)
    ordered = sorted((cluster_of[one], min(one, other), max(one, other), alike) for one, other, alike in pairs)
    for cluster, one, other, similarity in ordered:
        yield pages[one].url_id, pages[other].url_id, similarity, cluster
