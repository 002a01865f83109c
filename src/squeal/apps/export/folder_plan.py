"""Decide what an export does to a folder that may hold earlier exports and the user's own files.

A page keeps its file for as long as the file exists, and a file is removed only when its page is known to be gone.
A page may be missing from an export for many other reasons: a failure, a list that failed, or another store.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.formats.page_files import Stamp
from squeal.formats.page_names import file_names


class Folder(NamedTuple):
    """What a folder holds, by relative path."""

    files: Mapping[str, Stamp | None]  # the user's own have no stamp
    subfolders: Collection[str] = ()


class Plan(NamedTuple):
    names: dict[str, str]  # the file of each page
    removed: list[str]
    stale: list[str]  # written for the same selection and kept, though no page has them now


def plan_update(
    folder: Folder,
    pages: Sequence[str],
    *,
    digest: str,
    root: str | None = None,
    gone: Collection[str] = (),
    landing: Callable[[str], str] = lambda url: url,
) -> Plan:
    """Plan the export of `pages`, whose selection has this `digest` and `root`.

    `gone` are the URLs that are known to be no more, and `landing` tells which page a URL is known to lead to.
    """
    stamps = {path: stamp for path, stamp in sorted(folder.files.items()) if stamp}
    owned = {stamp.url: path for path, stamp in stamps.items()}
    for path, stamp in stamps.items():
        # A page that only changed its spelling, as in a move to HTTPS, keeps its file too.
        if urls.page_key(url := landing(stamp.url)) == urls.page_key(stamp.url):
            owned.setdefault(url, path)
    names = {url: owned[url] for url in pages if url in owned}
    names = file_names(pages, names, folder.files, folder.subfolders, root)
    used = set(names.values())
    unused = {path: stamp for path, stamp in stamps.items() if path not in used and stamp.selection == digest}
    removed = {path for path, stamp in unused.items() if stamp.is_intact and stamp.url in gone}
    return Plan(names, sorted(removed), [path for path in unused if path not in removed])
