"""Answer a question by words and by meaning, and prepare pages for questions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from squeal.apps.ask import MAX_PASSAGES, Answer, Indexed
from squeal.apps.ask.collection import Collection, Reader
from squeal.apps.ask.scope import pages_for
from squeal.embeddings.embedder import open_embedder
from squeal.embeddings.source import model_name
from squeal.errors import ProgrammingError
from squeal.mining.passages import ranking
from squeal.mining.passages.question import Question
from squeal.mining.passages.words import index_terms, matching_words, question_words
from squeal.mining.terms import language_of
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.wording import excerpt

MAX_WORDS = 200  # different ones in a question
_REREAD = 50  # the best passages, whose texts are read to see how near to one another the words stand
_EMBEDDED_FOR_A_QUESTION = 300  # at most: a few seconds' work
_EMBEDDED_AT_ONCE = 256  # between two reports of progress


class Found(NamedTuple):
    url: str
    fragment: str | None
    heading: str | None
    text: str
    score: float


def answers(context: Context, query: str, limit: int) -> list[Answer]:
    """Return what `ask_sql` gives. It runs no SQL, since the user may have a table named `passage`."""
    if limit > MAX_PASSAGES:
        context.job.notice(f"a question has {MAX_PASSAGES} answers at most")
    found = []
    for rank, (url, fragment, heading, text, score) in enumerate(find_passages(context, query)[:limit], 1):
        link = url if fragment is None else f"{url}#{fragment.replace(' ', '%20')}"
        found.append(Answer(rank, link, heading, matching_words(f"{heading or ''} {text}", query), text, score))
    return found


def find_passages(context: Context, query: str) -> list[Found]:
    """Return the best passages in order. If there are none, a notice says why."""
    question = Question.parse(query)
    if not any(map(str.isalnum, question.text)):
        context.job.notice(f"the question {excerpt(query)} has no words")
        return []
    if (collection := _collection(context, question)) is None:
        return []
    reader = Reader(context.store, collection)
    by_words = _by_words(context, collection, reader, question.text)
    scores = _with_meaning(context, collection, reader, question.text, by_words)
    if not by_words.any():
        nearest = "; these are the nearest in meaning" * bool(scores.any())
        context.job.notice(f"no stored passage has any word of {excerpt(question.text)}{nearest}")

    found: dict[str, Found] = {}
    final = ranking.scaled(scores * collection.priors)
    for chosen, score in ranking.varied(collection.index, final, MAX_PASSAGES).items():
        page, texts, position = reader.find(chosen)
        headings, fragment, text, _ = texts.passages[position]
        heading = headings[-1] if headings else texts.title or None
        fragment = None if "#" in page.url else fragment  # the address has a route there already
        found.setdefault(f"{heading}\n{text}", Found(page.url, fragment, heading, text, round(score, 4)))  # no copies
    return list(found.values())


def index_pages(context: Context, question: Question) -> Indexed:
    """Index and embed all the passages that a question with these limits could be answered from."""
    job = context.job
    embedder = open_embedder(context.store, job)
    if (collection := _collection(context, question)) is None:
        return Indexed(0, 0, 0, None)
    pages, passages = len(collection.pages), len(collection.index)
    if embedder is None:
        return Indexed(pages, passages, 0, None)
    context.store.require_writable()
    model = embedder.model
    missing = np.flatnonzero(collection.readable_by(model) & ~collection.meanings(context.store, model).is_known)
    for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
        job.on_status(f"embedded {passages - len(missing) + start:,} of {passages:,} passages")
        texts = Reader(context.store, collection).to_embed(missing[start : start + _EMBEDDED_AT_ONCE])
        embedder.vectors(texts, with_progress=False)
    embedded = np.count_nonzero(collection.meanings(context.store, model).is_known)
    return Indexed(pages, passages, int(embedded), model_name(job.settings.model))


def _collection(context: Context, question: Question) -> Collection | None:
    corpus = context.corpus
    if not (pages := pages_for(context, corpus, question)):
        return None
    if not len((collection := Collection.of(corpus, pages)).index):
        context.job.notice("the stored pages have no text to answer from")
        return None
    return collection


def _by_words(context: Context, collection: Collection, reader: Reader, question: str) -> Array:
    index = collection.index
    if len(sought := question_words(question, index.languages)) > MAX_WORDS:
        raise ProgrammingError(f"a question may have {MAX_WORDS} different words, and this one has {len(sought):,}")
    scores, weights = ranking.word_scores(index, {word: collection.counts(context.store, word) for word in sought})
    if len(weights) > 1:
        for chosen in ranking.best(scores * collection.priors, _REREAD):
            _, texts, position = reader.find(chosen)
            passage = texts.passages[position]
            terms = index_terms(" ".join([*passage.headings[-1:], passage.text]), texts.language)
            scores[chosen] += ranking.proximity(terms, weights)
    return scores


def _with_meaning(context: Context, collection: Collection, reader: Reader, question: str, by_words: Array) -> Array:
    """Fuse the scores with the model's, if there is one, after embedding some of the passages that have no vector."""
    if (embedder := open_embedder(context.store, context.job)) is None:
        return by_words
    model, is_readable = embedder.model, collection.readable_by(embedder.model)
    if not (is_readable.any() and model.reads(language_of(question), question)):
        context.job.notice("going by words alone: the model reads only English; the setting model takes another")
        return by_words
    meanings = collection.meanings(context.store, model)
    if (is_missing := is_readable & ~meanings.is_known).any():
        index = collection.index
        chosen = ranking.to_embed_first(index, by_words, collection.priors, is_missing, _EMBEDDED_FOR_A_QUESTION)
        meanings.add(index.digest[chosen], embedder.vectors(reader.to_embed(chosen)))
        if (is_readable & ~meanings.is_known).any():
            context.job.notice(
                "not every passage is embedded yet, so one in other words may be missed; squeal index embeds them all"
            )
    return ranking.fused(by_words, *meanings.cosines(model.encode([question])[0]), is_readable)
