"""Which bookmarks are web pages that someone chose, and what their folders say about them."""

from __future__ import annotations

from collections.abc import Iterable

from squeal import urls
from squeal.store.bookmarks import RECOMMENDED, Bookmark

# Browsers and services make these, so they say nothing about a subject.
_CONTAINERS = frozenset(
    name.strip()
    for name in """
    bookmarks, bookmarks bar, bookmarks toolbar, bookmarks toolbar folder, bookmarks menu, bookmarksbar,
    bookmarksmenu, other bookmarks, mobile bookmarks, unsorted bookmarks, unfiled bookmarks,
    personal toolbar folder, bookmark_bar, favorites, favorites bar, other favorites, mobile favorites,
    favourites, favourites bar, other favourites, com.apple.readinglist, imported, speed dial,
    lesezeichenleiste, lesezeichen-symbolleiste, lesezeichen-menü, weitere lesezeichen, mobile lesezeichen,
    favoriten, favoritenleiste, barre de favoris, barre personnelle, autres favoris, favoris,
    menu des marque-pages, autres marque-pages, barra de marcadores, menú de marcadores, otros marcadores,
    barra de favoritos, outros favoritos, favoritos, barra dei preferiti, altri preferiti, bladwijzerbalk,
    andere bladwijzers, панель закладок, другие закладки, ブックマーク バー, その他のブックマーク, 书签栏, 其他书签
    """.split(",")  # noqa: SIM905
)
# Inside another container, these are someone's own names.
_OUTERMOST = frozenset(
    {"menu", "toolbar", "mobile", "unfiled", "unlabeled", "unsorted", "unread", "archive", "starred", "reading list"}
)


def page_url(bookmark: Bookmark) -> str | None:
    """Return the normal URL, or None for a bookmarklet, a file and the like, and for a search template with `%s`."""
    url = urls.normalize_http(bookmark.url)
    return url if url and "%s" not in url.lower() else None


def chosen_pages(bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    """Return the web pages that a person chose, by their normal URLs."""
    return [one._replace(url=url) for one in bookmarks if RECOMMENDED not in one.folder and (url := page_url(one))]


def subject_of(bookmark: Bookmark) -> tuple[str, ...]:
    """Return the bookmark's folder, without those that browsers make.

    >>> subject_of(Bookmark("http://a.test/", folder=("Bookmarks bar", "Imported From Firefox", "Mobile", "Apps")))
    ('Mobile', 'Apps')
    """
    folder = bookmark.folder
    if folder and ("toolbar" in bookmark.flags or folder[0].casefold() in _OUTERMOST):
        folder = folder[1:]
    while folder and ((name := folder[0].strip().casefold()) in _CONTAINERS or name.startswith("imported from ")):
        folder = folder[1:]
    return folder


def placeholder_in(bookmark: Bookmark, depth: int) -> Bookmark:
    """Return an empty bookmark in this one's folder, or in one above it."""
    return Bookmark("", folder=bookmark.folder[:depth], flags=("toolbar",) * ("toolbar" in bookmark.flags))
