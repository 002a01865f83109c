"""Divide someone's bookmarks into interests: top-level folders, and tags for what is in no folder."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.store.bookmarks import RECOMMENDED, Bookmark

UNFILED = "Unfiled"

_TAGS = 20
_USES_OF_A_TAG = 2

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


class Interest(NamedTuple):
    name: str
    home: Bookmark  # empty but for the folder, tags and flags that a new bookmark for it gets
    urls: list[str]  # newest first


def page_url(bookmark: Bookmark) -> str | None:
    """None for a bookmarklet, a file and the like."""
    url = urls.normalize(bookmark.url)
    return url if url and urls.is_http(url) else None


def own(bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    """The web pages that a person chose, by their normal URLs."""
    return [one._replace(url=url) for one in bookmarks if RECOMMENDED not in one.folder and (url := page_url(one))]


def subject_of(bookmark: Bookmark) -> tuple[str, ...]:
    """Its folder, without the containers.

    >>> subject_of(Bookmark("http://a.test/", folder=("Bookmarks bar", "Imported From Firefox", "Mobile", "Apps")))
    ('Mobile', 'Apps')
    """
    folder = bookmark.folder
    if folder and ("toolbar" in bookmark.flags or folder[0].casefold() in _OUTERMOST):
        folder = folder[1:]
    while folder and ((name := folder[0].strip().casefold()) in _CONTAINERS or name.startswith("imported from ")):
        folder = folder[1:]
    return folder


def place(bookmark: Bookmark, depth: int) -> Bookmark:
    """An empty bookmark in this one's folder, or in one above it."""
    return Bookmark("", folder=bookmark.folder[:depth], flags=("toolbar",) * ("toolbar" in bookmark.flags))


def interests(bookmarks: Iterable[Bookmark]) -> list[Interest]:
    """In the order of the file. Folders of one name in two containers are one interest."""
    pages = own(bookmarks)
    tags = _main_tags([one for one in pages if not subject_of(one)])
    homes: dict[str, Bookmark] = {}
    members = defaultdict(list)
    for one in pages:
        subject = subject_of(one)
        top = place(one, len(one.folder) - len(subject[1:]))
        own_tags = [] if subject else [tag for tag in one.tags if tag in tags]
        for name in subject[:1] or own_tags or [UNFILED]:
            homes.setdefault(name, top._replace(tags=(name,) if own_tags else ()))
            members[name].append(one)
    return [Interest(name, home, _newest_first(members[name])) for name, home in homes.items()]


def _main_tags(pages: Sequence[Bookmark]) -> set[str]:
    uses = Counter(tag for one in pages for tag in dict.fromkeys(one.tags))
    return {tag for tag, count in uses.most_common(_TAGS) if count >= _USES_OF_A_TAG}


def _newest_first(pages: Sequence[Bookmark]) -> list[str]:
    return list(dict.fromkeys(one.url for one in sorted(pages, key=lambda one: -(one.added_at or 0))))
