"""Find bookmarks by what the user wrote on them, or by the text of their stored pages."""

from __future__ import annotations

from squeal.helpers.words import snippet, terms
from squeal.relations.relation import Context
from squeal.store import search_index
from squeal.store.bodies import load_document
from squeal.store.bookmarks import BOOKMARK, Bookmark, entries_of

_WITH_SNIPPET = 100  # pages; each has to be parsed


def find_bookmarks(context: Context, owner: str, words: str) -> dict[int, str | None]:
    """Return the ids of the bookmarks that have each word or phrase, with a snippet if some are only in the page.

    The more of them are in a bookmark itself, and then in its title, the earlier it comes. Any stored version of a page
    counts, so that one which has died or changed can still be found. `#name` asks for a tag, if there is one.
    """
    store, wanted = context.store, terms(words) or words.split()
    entries = entries_of(store, owner)
    tags = {term.casefold() for term in wanted} & {tag for one in entries.values() for tag in _hashtags(one)}
    wanted = [term for term in wanted if term.casefold() not in tags]
    search_index.update(store, context.job)
    in_pages = {term: search_index.matching_bookmarks(store, owner, search_index.phrase(term)) for term in wanted}
    matches = []
    for number, one in entries.items():
        own = " ".join(filter(None, [one.title, one.address, one.note, one.keyword, *one.folder, *one.tags])).casefold()
        documents = [in_pages[term].get(one.url) for term in wanted if term.casefold() not in own]
        if one.kind == BOOKMARK and tags <= _hashtags(one) and all(documents):
            not_in_title = sum(term.casefold() not in (one.title or "").casefold() for term in wanted)
            matches.append((len(documents), not_in_title, number, documents[0] if documents else None))
    matches.sort()
    first = list(dict.fromkeys(document for *_, document in matches if document))[:_WITH_SNIPPET]
    snippets = {document: snippet(load_document(store, document).main_text, words) for document in first}
    return {
        number: (snippets.get(document) or "in the page's text") if document else None
        for *_, number, document in matches
    }


def _hashtags(bookmark: Bookmark) -> set[str]:
    return {f"#{tag.casefold()}" for tag in bookmark.tags}
