"""The near-duplicates of the corpus. numpy is loaded only when they have to be worked out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from squeal import urls
from squeal.store.derived import saved_columns, saved_per_document
from squeal.store.search_index import spaced
from squeal.store.visits import GoodPage

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.mining.sketches import Sketch
    from squeal.store.corpus import Corpus

THRESHOLD = 0.8  # Jaccard similarity; see mining/shingles.py for its source


class Duplicate(NamedTuple):
    url: str
    other_url: str
    similarity: float
    cluster: int


def duplicate_pairs(corpus: Corpus, threshold: float) -> list[Sequence[Any]]:
    """Return the columns of `Duplicate`, with URL ids in place of URLs."""
    return saved_columns(corpus, f"duplicates {threshold}", "qqdq", lambda: _find(corpus, threshold))


def cluster_members(corpus: Corpus) -> set[tuple[int, int]]:
    """Return (URL id, cluster) for each page that has a near-duplicate."""
    ones, others, _, clusters = duplicate_pairs(corpus, THRESHOLD)
    return {*zip(ones, clusters, strict=True), *zip(others, clusters, strict=True)}


def read_sketches(corpus: Corpus, pages: Sequence[GoodPage]) -> dict[GoodPage, Sketch]:
    """Return the sketch of each page that has text."""
    from squeal.mining.sketches import Sketch

    def read(document: Document) -> bytes:
        main_text, boxes, title = document.layout()
        return Sketch.of(spaced(main_text), [spaced(box) for box in boxes], title).to_bytes()

    packed = saved_per_document(corpus, "squeal_sketch", pages, read)
    return {page: Sketch.from_bytes(packed[page.document_id]) for page in pages if page.document_id in packed}


def _find(corpus: Corpus, threshold: float) -> Iterator[tuple[int, int, float, int]]:
    from squeal.mining.duplicates import clusters, similar_pairs

    sketch_of = read_sketches(corpus, corpus.pages)
    pages, sketches = list(sketch_of), list(sketch_of.values())
    pairs = similar_pairs(sketches, [urls.authority(page.url) for page in pages], threshold, corpus.job.check_cancelled)
    cluster_of = clusters(pairs)
    ordered = sorted((cluster_of[one], min(one, other), max(one, other), alike) for one, other, alike in pairs)
    for cluster, one, other, similarity in ordered:
        yield pages[one].url_id, pages[other].url_id, similarity, cluster
