"""Someone's bookmarks or a link list, as a tree of folders in which two pages are more or less near."""

from __future__ import annotations

import marshal
import sys
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from squeal.mining.citations import Parent
from squeal.mining.vectors import Array

_MIN_LIST_LINKS = 3  # links that make a page a link list; chosen by judgement, not tuned


class Entry(NamedTuple):
    url: str
    title: str | None
    folder: tuple[str, ...]  # from the top down
    heading: str | None  # the folder's name


class Collection:
    """Someone's bookmarks, or a link list. A page that it has twice counts where it is filed deepest.

    A store may have very many, of which an answer names few, so the entries stay packed until they are wanted.
    """

    def __init__(self, name: str, entries: Iterable[tuple[str, Entry]]) -> None:
        deepest: dict[str, Entry] = {}
        for page, entry in entries:
            if page not in deepest or len(entry.folder) > len(deepest[page].folder):
                deepest[page] = entry
        self.name = name
        self.pages = tuple(map(sys.intern, deepest))
        self._packed = zlib.compress(marshal.dumps(list(map(tuple, deepest.values()))), 1)

    @cached_property
    def entries(self) -> list[Entry]:
        """The entry of each of `pages`."""
        return self._unpacked()

    def _unpacked(self) -> list[Entry]:
        return list(map(Entry._make, marshal.loads(zlib.decompress(self._packed))))

    def lin(self, ones: Array, others: Array) -> Array:
        """Return Lin's similarity between the pages at these positions in `pages`.

        It is 2 log P(common folder) / (log P(one's folder) + log P(the other's)).
        """
        folder_of, ancestors, information = self._tree
        folders, spread = np.unique(folder_of[ones], return_inverse=True)
        common = np.zeros((len(folders), len(information)))
        for level in ancestors.T:  # information grows downwards
            shared = level[folders, None] == level
            common = np.maximum(common, shared * information[level[folders], None])
        return np.asarray((2 * common / (information[folders, None] + information))[np.ix_(spread, folder_of[others])])

    @cached_property
    def _tree(self) -> tuple[Array, Array, Array]:
        """The folder of each entry; each folder's ancestors from the root down, padded with itself; and its -log P."""
        paths = [entry.folder for entry in self._unpacked()]
        sizes = Counter(path[:depth] for path in paths for depth in range(len(path) + 1))
        number = {path: n for n, path in enumerate(sizes)}
        levels = range(max(map(len, sizes)) + 1)
        ancestors = np.array([[number[path[:depth]] for depth in levels] for path in sizes])
        # One is added to the whole, or the root would have P = 1, and a flat file 0 / 0.
        information = np.log((len(paths) + 1) / np.array(list(sizes.values())))
        return np.array([number[path] for path in paths]), ancestors, information


def link_list(parent: Parent) -> Collection | None:
    """Return the links in a page's lists, if there are enough. Its headings, and then its lists, are the folders."""
    listed = [link for link in parent.links if link.is_listed]
    places = {place: _folder(*place) for place in {(link.hstruct, link.lstruct) for link in listed}}
    entries = [
        (link.page, Entry(link.url, link.anchor or None, places[link.hstruct, link.lstruct], link.heading))
        for link in listed
    ]
    return found if len((found := Collection(parent.url, entries)).pages) >= _MIN_LIST_LINKS else None


def _folder(hstruct: str, lstruct: str) -> tuple[str, ...]:
    headings = (f"h{level}.{count}" for level, count in enumerate(hstruct.split(".")) if count != "0")
    return (*headings, *(count for count in lstruct.split(".") if count != "0"))
