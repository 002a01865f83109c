"""Stored pages, and whole directory trees, that are nearly the same."""

from __future__ import annotations

from squeal.errors import ProgrammingError
from squeal.mining.mirrors import Mirror, mirrors
from squeal.relations.relation import Context
from squeal.store.duplicates import Duplicate
from squeal.wording import counted

_LOWEST_THRESHOLD = 0.1  # below it, nearly every pair would have to be compared


def duplicate_pages(context: Context, threshold: float) -> list[Duplicate]:
    if not _LOWEST_THRESHOLD <= threshold <= 1:
        raise ProgrammingError(f"the threshold must be from {_LOWEST_THRESHOLD} to 1, not {threshold}")
    corpus = context.corpus
    pairs = corpus.duplicates(float(threshold))
    if not pairs and not context.report_empty_store():
        stored = counted(len(corpus.pages), "stored page")
        context.job.notice(f"among {stored}, no two have a similarity of {threshold:g} or more (see threshold)")
    return pairs


def mirrored_trees(context: Context, threshold: float) -> list[Mirror]:
    pairs = [(pair.url, pair.other_url) for pair in duplicate_pages(context, threshold)]
    trees = mirrors(pairs, [page.url for page in context.corpus.pages])
    if pairs and not trees:
        context.job.notice("some pages are nearly the same, but they do not make up two directory trees")
    return trees
