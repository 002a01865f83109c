"""Find bookmarks by what the user wrote on them, or by the text of their stored pages."""

from __future__ import annotations

from squeal.helpers.words import snippet, terms
from squeal.relations.relation import Context
from squeal.store import search_index
from squeal.store.bodies import load_document
from squeal.store.bookmarks import BOOKMARK, entries_of

_WITH_SNIPPET = 100  # pages; each has to be parsed


def find_bookmarks(context: Context, owner: str, words: str) -> dict[int, str | None]:
    """Return the ids of the bookmarks that have each word or phrase, with a snippet if some are only in the page.

    Any stored version of a page counts, so that one which has died or changed can still be found.
    """
    store, wanted = context.store, terms(words) or words.split()
    search_index.update(store, context.job)
    in_pages = {term: search_index.matching_bookmarks(store, owner, search_index.phrase(term)) for term in wanted}
    found: dict[int, str | None] = {}
    snippets_left = _WITH_SNIPPET
    for number, one in entries_of(store, owner).items():
        own = " ".join(filter(None, [one.title, one.address, one.note, one.keyword, *one.folder, *one.tags])).casefold()
        documents = [in_pages[term].get(one.url) for term in wanted if term.casefold() not in own]
        if one.kind == BOOKMARK and all(documents):
            found[number] = "in the page's text" if documents else None
            if documents and documents[0] and snippets_left:
                snippets_left -= 1
                found[number] = snippet(load_document(store, documents[0]).main_text, words) or found[number]
    return found
