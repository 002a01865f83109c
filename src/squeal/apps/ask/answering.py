"""Answer a question by words and by meaning, and prepare pages for questions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from squeal.apps.ask import MAX_PASSAGES, Answer, Indexed
from squeal.apps.ask.passage_set import PassageSet, PassageTexts
from squeal.apps.ask.scope import pages_for
from squeal.embeddings.embedder import open_embedder
from squeal.embeddings.source import model_name
from squeal.errors import ProgrammingError
from squeal.mining.passages import ranking
from squeal.mining.passages.question import Question
from squeal.mining.passages.words import absent_words, index_terms, matching_words, question_words
from squeal.mining.terms import language_of
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.wording import excerpt, some_of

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
    for rank, (url, fragment, heading, text, score) in enumerate(find_passages(context, query, limit), 1):
        link = url if fragment is None else f"{url}#{fragment.replace(' ', '%20')}"
        found.append(Answer(rank, link, heading, matching_words(f"{heading or ''} {text}", query), text, score))
    return found


def find_passages(context: Context, query: str, limit: int = MAX_PASSAGES) -> list[Found]:
    """Return the best passages in order. If there are none, a notice says why."""
    question = Question.parse(query)
    if not any(map(str.isalnum, question.text)):
        context.job.notice(f"the question {excerpt(query)} has no words")
        return []
    if (passage_set := _passage_set(context, question)) is None:
        return []
    texts = PassageTexts(context.store, passage_set)
    by_words = _by_words(context, passage_set, texts, question.text)
    scores = _with_meaning(context, passage_set, texts, question.text, by_words)
    if not by_words.any():
        nearest = "; these are the nearest in meaning" if scores.any() else ""
        context.job.notice(f"no stored passage has any word of {excerpt(question.text)}{nearest}")

    found: dict[str, Found] = {}
    final = ranking.scaled(scores * passage_set.priors)
    for chosen, score in ranking.diversified(passage_set.index, final, MAX_PASSAGES).items():
        page, of_page, position = texts.find(chosen)
        headings, fragment, text, _ = of_page.passages[position]
        heading = headings[-1] if headings else of_page.title or None
        fragment = None if "#" in page.url else fragment  # the address has a route there already
        found.setdefault(f"{heading}\n{text}", Found(page.url, fragment, heading, text, round(score, 4)))  # no copies
        if len(found) == limit:
            break
    return list(found.values())


def index_pages(context: Context, question: Question) -> Indexed:
    """Index and embed all the passages that a question with these limits could be answered from."""
    job = context.job
    embedder = open_embedder(context.store, job)
    if (passage_set := _passage_set(context, question)) is None:
        return Indexed(0, 0, 0, None)
    pages, passages = len(passage_set.pages), len(passage_set.index)
    if embedder is None:
        return Indexed(pages, passages, 0, None)
    context.store.require_writable()
    model = embedder.model
    missing = np.flatnonzero(passage_set.readable_by(model) & ~passage_set.meanings(context.store, model).is_known)
    for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
        job.on_status(f"embedded {passages - len(missing) + start:,} of {passages:,} passages")
        batch = PassageTexts(context.store, passage_set).to_embed(missing[start : start + _EMBEDDED_AT_ONCE])
        embedder.vectors(batch, in_bulk=True)
    embedded = np.count_nonzero(passage_set.meanings(context.store, model).is_known)
    return Indexed(pages, passages, int(embedded), model_name(job.settings.model))


def _passage_set(context: Context, question: Question) -> PassageSet | None:
    corpus = context.corpus
    if not (pages := pages_for(context, corpus, question)):
        return None
    if not len((passage_set := PassageSet.of(corpus, pages)).index):
        context.job.notice("the stored pages have no text to answer from")
        return None
    return passage_set


def _by_words(context: Context, passage_set: PassageSet, texts: PassageTexts, question: str) -> Array:
    index = passage_set.index
    if len(sought := question_words(question, index.languages)) > MAX_WORDS:
        raise ProgrammingError(f"a question may have {MAX_WORDS} different words, and this one has {len(sought):,}")
    scores, weights = ranking.word_scores(index, {word: passage_set.counts(context.store, word) for word in sought})
    if weights and (absent := absent_words(spelling for word, spelling in sought.items() if word not in weights)):
        context.job.notice(f"no stored passage has these words of the question: {some_of(absent, 10)}")
    if len(weights) > 1:
        for chosen in ranking.best(scores * passage_set.priors, _REREAD):
            _, of_page, position = texts.find(chosen)
            passage = of_page.passages[position]
            terms = index_terms(" ".join([*passage.headings[-1:], passage.text]), of_page.language)
            scores[chosen] += ranking.proximity(terms, weights)
    return scores


def _with_meaning(
    context: Context, passage_set: PassageSet, texts: PassageTexts, question: str, by_words: Array
) -> Array:
    """Fuse the scores with the model's, if there is one, after embedding some of the passages that have no vector."""
    if (embedder := open_embedder(context.store, context.job)) is None:
        return by_words
    model, is_readable = embedder.model, passage_set.readable_by(embedder.model)
    if not (is_readable.any() and model.reads(language_of(question), question)):
        context.job.notice("going by words alone: the model reads only English; the setting model takes another")
        return by_words
    meanings = passage_set.meanings(context.store, model)
    if (is_missing := is_readable & ~meanings.is_known).any():
        index = passage_set.index
        chosen = ranking.to_embed_first(index, by_words, passage_set.priors, is_missing, _EMBEDDED_FOR_A_QUESTION)
        meanings.add(index.digest[chosen], embedder.vectors(texts.to_embed(chosen)))
        if (is_readable & ~meanings.is_known).any():
            context.job.notice(
                "not every passage is embedded yet, so one in other words may be missed; squeal index embeds them all"
            )
    return ranking.fused(by_words, *meanings.cosines(model.encode([question])[0]), is_readable)
