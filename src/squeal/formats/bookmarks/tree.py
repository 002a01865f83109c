"""A list of bookmarks as the nested folders that a writer needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from squeal.store.bookmarks import Bookmark


@dataclass
class Branch:
    name: str = ""
    is_toolbar: bool = False
    items: list[Bookmark | Branch] = field(default_factory=list)


def tree_of(bookmarks: Iterable[Bookmark]) -> Branch:
    """A folder stands where its first bookmark does. Browsers have one toolbar, so only the first is marked."""
    branches: dict[tuple[str, ...], Branch] = {(): Branch()}
    toolbar = None
    for bookmark in bookmarks:
        path = bookmark.folder
        for depth in range(1, len(path) + 1):
            if path[:depth] not in branches:
                branches[path[:depth]] = Branch(path[depth - 1])
                branches[path[: depth - 1]].items.append(branches[path[:depth]])
        branches[path].items.append(bookmark)
        if toolbar is None and path and "toolbar" in bookmark.flags:
            toolbar = branches[path[:1]]
            toolbar.is_toolbar = True
    return branches[()]
