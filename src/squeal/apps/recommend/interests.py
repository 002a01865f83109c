"""Divide someone's bookmarks into interests: top-level folders, and tags for what is in no folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.store.bookmarks import RECOMMENDED, Bookmark

UNFILED = "Unfiled"

_TAGS = 20
_USES_OF_A_TAG = 2
_MOST = 0.9

# Browsers and services make these, so they say nothing about a subject.
_CONTAINERS = frozenset(
    name.strip()
    for name in """
    bookmarks, bookmarks bar, bookmarks toolbar, bookmarks toolbar folder, bookmarks menu, bookmarksbar, bookmarksmenu,
    other bookmarks, mobile bookmarks, unsorted bookmarks, unfiled bookmarks, personal toolbar folder, bookmark_bar,
    favorites, favorites bar, other favorites, mobile favorites, favourites, favourites bar, other favourites,
    menu, toolbar, unfiled, mobile, unlabeled, unsorted, unread, archive, starred, reading list, com.apple.readinglist,
    imported, speed dial, lesezeichenleiste, lesezeichen-symbolleiste, lesezeichen-menü, weitere lesezeichen,
    mobile lesezeichen, favoriten, favoritenleiste, barre de favoris, barre personnelle, autres favoris, favoris,
    menu des marque-pages, autres marque-pages, barra de marcadores, menú de marcadores, otros marcadores,
    barra de favoritos, outros favoritos, favoritos, barra dei preferiti, altri preferiti, bladwijzerbalk,
    andere bladwijzers, панель закладок, другие закладки, ブックマーク バー, その他のブックマーク, 书签栏, 其他书签
    """.split(",")  # noqa: SIM905
)


class Interest(NamedTuple):
    name: str
    folder: tuple[str, ...]  # where a new bookmark for it goes,
    tags: tuple[str, ...]  # and with which tags
    urls: list[str]  # newest first


def page_url(bookmark: Bookmark) -> str | None:
    """None for a bookmarklet, a file and the like."""
    url = urls.normalize(bookmark.url)
    return url if url and urls.is_http(url) else None


def own(bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    """The web pages that a person chose, by their normal URLs."""
    return [one._replace(url=url) for one in bookmarks if RECOMMENDED not in one.folder and (url := page_url(one))]


def below_containers(folder: tuple[str, ...]) -> tuple[str, ...]:
    """
    >>> below_containers(("Bookmarks bar", "Imported From Firefox", "Birds", "Archive"))
    ('Birds', 'Archive')
    """
    while folder and ((name := folder[0].strip().casefold()) in _CONTAINERS or name.startswith("imported from ")):
        folder = folder[1:]
    return folder


def interests(bookmarks: Iterable[Bookmark]) -> list[Interest]:
    """In the order of the file. Folders of one name in two containers are one interest."""
    pages = own(bookmarks)
    wrapper = _wrapper(pages)
    tags = _main_tags([one for one in pages if not _subject(one, wrapper)])
    found: dict[str, Interest] = {}
    dated: dict[str, list[Bookmark]] = {}
    for one in pages:
        if subject := _subject(one, wrapper):
            homes = [Interest(subject[0], one.folder[: len(one.folder) - len(subject) + 1], (), [])]
        else:
            homes = [Interest(tag, one.folder, (tag,), []) for tag in one.tags if tag in tags]
        for home in homes or [Interest(UNFILED, one.folder, (), [])]:
            found.setdefault(home.name, home)
            dated.setdefault(home.name, []).append(one)
    return [home._replace(urls=_newest_first(dated[name])) for name, home in found.items()]


def _subject(bookmark: Bookmark, wrapper: str | None) -> tuple[str, ...]:
    folder = below_containers(bookmark.folder)
    return below_containers(folder[1:]) if folder[:1] == (wrapper,) else folder


def _wrapper(pages: Sequence[Bookmark]) -> str | None:
    """A container by a name that is not listed: the only top-level folder, and nearly all in folders of its own."""
    filed = [one.folder for one in pages if below_containers(one.folder)]
    inner = [folder[1] for folder in filed if len(folder) > 1]
    is_wrapped = len({folder[0] for folder in filed}) == 1 and len(set(inner)) > 1 and len(inner) >= _MOST * len(filed)
    return filed[0][0] if is_wrapped else None


def _main_tags(pages: Sequence[Bookmark]) -> set[str]:
    uses = Counter(tag for one in pages for tag in dict.fromkeys(one.tags))
    return {tag for tag, count in uses.most_common(_TAGS) if count >= _USES_OF_A_TAG}


def _newest_first(pages: Sequence[Bookmark]) -> list[str]:
    return list(dict.fromkeys(one.url for one in sorted(pages, key=lambda one: -(one.added_at or 0))))
