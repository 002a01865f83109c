"""Which stored pages a question is put to: all of them, or those of some sites and bookmark folders."""

from __future__ import annotations

from squeal import urls
from squeal.apps.bookmarks.folders import chosen_pages
from squeal.errors import ProgrammingError, did_you_mean
from squeal.mining.passages.question import Question
from squeal.relations.relation import Context
from squeal.store import bookmarks
from squeal.store.bodies import noindex_among
from squeal.store.corpus import Corpus
from squeal.store.visits import GoodPage
from squeal.wording import counted


def pages_for(context: Context, corpus: Corpus, question: Question) -> list[GoodPage]:
    """Return the pages that may answer. Where some or all are missing, a notice says why."""
    pages = corpus.pages
    if question.folders:
        pages = _bookmarked(context, corpus, question.folders)
    if question.sites:
        under = corpus.pages_under(question.sites)
        pages = sorted(set(pages).intersection(under)) if question.folders else under
        if under and not pages:
            context.job.notice("none of the folder's stored pages is on that site")
        for site in question.sites:
            if not corpus.pages_under([site]):
                context.job.notice(f"no page of {urls.without_password(site)} is stored; squeal crawl gets them")
    if not corpus.pages:
        context.report_empty_store()
    noindex = corpus.cached("noindex", lambda: noindex_among(context.store, [one.document_id for one in corpus.pages]))
    indexable = [page for page in pages if page.document_id not in noindex]
    if 2 * len(indexable) < len(pages):
        context.job.notice(f"left out {counted(len(pages) - len(indexable), 'page')} marked noindex")
    return indexable


def _bookmarked(context: Context, corpus: Corpus, folders: tuple[str, ...]) -> list[GoodPage]:
    """Return the stored pages of anyone's bookmarks in these folders, at any depth, and in the folders below them."""
    store = context.store
    every = [one for owner in bookmarks.owners(store) for one in chosen_pages(bookmarks.bookmarks_of(store, owner))]
    wanted = set()
    for folder in folders:
        if not (found := {one.url for one in every if _path(folder) in _path("/".join(one.folder))}):
            hint = did_you_mean(folder, {name for one in every for name in one.folder})
            raise ProgrammingError(f"no bookmark is in a folder named {folder}{hint}")
        wanted |= found
    if missing := sum(corpus.find(url) is None for url in wanted):
        context.job.notice(
            f"no working page is stored for {missing:,} of {counted(len(wanted), 'bookmark')}; "
            "squeal bookmarks check fetches them"
        )
    return [corpus.pages[row] for row in corpus.rows(wanted)]


def _path(folder: str) -> str:
    return "/" + "".join(name.strip().casefold() + "/" for name in folder.strip("/").split("/"))
