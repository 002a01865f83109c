"""The pages whose text is like the seeds': by their words, by their latent topics, and by what their titles mean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from squeal.apps.similar import ROWS
from squeal.apps.similar.candidates import TERMS_TO_NAME_FROM, Candidate, shared_words
from squeal.apps.similar.excerpts import by_snippet
from squeal.apps.similar.seeds import Seeds
from squeal.embeddings.pages import page_text, title_vectors
from squeal.store.bodies import load_document

if TYPE_CHECKING:
    from squeal.embeddings.embedder import Embedder
    from squeal.mining.vectors import Array

_NEAREST = 2 * ROWS
# These were chosen on the encyclopedia of `benchmarks.similar`.
_WORDS_EXPONENT = 0.1
_MODEL_WEIGHT = 0.7  # the length of a title's embedding, beside topics of length 1


def by_words(seeds: Seeds) -> list[Candidate]:
    """Score the nearest pages by their TF-IDF cosine."""
    if not seeds.rows:
        return []
    space = seeds.corpus.text_space
    cosines = space.cosines(space.vector(seeds.rows))
    return _candidates(seeds, {row: cosines[row] for row in _nearest(cosines)})


def by_subject(seeds: Seeds, also: Sequence[str]) -> list[Candidate]:
    """Score the nearest pages, and `also` these, by their topics. An embedder then puts them in a better order."""
    if not seeds.rows:
        return []
    import numpy as np

    corpus, space = seeds.corpus, seeds.corpus.text_space
    # Topics find pages that say the same in other words. Words keep apart what a hundred topics run together.
    by_words = space.cosines(space.vector(seeds.rows)).clip(0) ** _WORDS_EXPONENT
    nearest = _nearest(space.topic_cosines(seeds.rows) * by_words)
    cited = [corpus.row_of[url] for url in corpus.landings(also).values() if url in corpus.row_of]
    rows = np.array(list(dict.fromkeys([*seeds.rows, *nearest, *cited])))
    scores = _scores(space.topics[rows], by_words[rows], len(seeds.rows))
    if seeds.embedder:
        scores = _with_embeddings(seeds, seeds.embedder, rows, by_words[rows], scores)
    return _candidates(seeds, dict(zip(rows.tolist(), scores.tolist(), strict=True)))


def _nearest(scores: Array) -> list[int]:
    return [int(row) for row in (-scores).argsort(kind="stable")[:_NEAREST] if scores[row] > 1e-6]


def _scores(points: Array, by_words: Array, seed_count: int) -> Array:
    """Score each point. Those of the seeds come first."""
    from squeal.mining.reranking import expanded_cosines

    scores: Array = expanded_cosines(points, seed_count).clip(0, 1) * by_words
    return scores


def _with_embeddings(seeds: Seeds, embedder: Embedder, rows: Array, by_words: Array, scores: Array) -> Array:
    """Put the scores of the rows that the model can read in the order that topics and titles give together.

    A title says more than a lead does that the topics have not said already.
    """
    import numpy as np

    from squeal.mining.dense import unit
    from squeal.mining.reranking import reordered

    corpus, count = seeds.corpus, len(seeds.rows)
    document_ids = [corpus.pages[row].document_id for row in rows]
    # A title is too short to show a language that is not declared. The seeds' text does, and the rest share its words.
    if not all(page_text(load_document(corpus.store, seed), embedder) for seed in document_ids[:count]):
        return scores
    vectors = title_vectors(embedder, corpus.store, document_ids)
    if not vectors[:count].any(axis=1).all():
        return scores
    read = np.flatnonzero(vectors.any(axis=1))
    points = unit(np.hstack([corpus.text_space.topics[rows[read]], _MODEL_WEIGHT * unit(vectors[read])]))
    return reordered(scores, read[count:], _scores(points, by_words[read], count)[count:])


def _candidates(seeds: Seeds, scores: Mapping[int, float]) -> list[Candidate]:
    """Name the words that each row shares with the seeds, and add the search results that were not fetched."""
    corpus, space = seeds.corpus, seeds.corpus.text_space
    vector = space.vector(seeds.rows)
    words = {term: word for row in seeds.rows for term, word in corpus.words(row).items()}

    def remark(row: int) -> str:
        shared = [words[term] for term in space.shared_terms(vector, row, TERMS_TO_NAME_FROM)]
        return shared_words(shared) if shared else ""

    found = [Candidate(corpus.pages[row].url, float(one), remark=partial(remark, row)) for row, one in scores.items()]
    hits = [hit for url in seeds.urls for hit in seeds.excerpts.hits.get(url, ())]
    return found + by_snippet(corpus, seeds.rows, hits)
