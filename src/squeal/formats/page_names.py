"""Name a Markdown file after each URL, so that the names are safe and distinct on every file system."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import count, takewhile
from urllib.parse import unquote

from squeal import urls

# In bytes. With a suffix for a collision, a path leaves 60 of Windows' 260 characters for the folder that holds it.
_MAX_NAME = 80
_MAX_FOLDERS = 100

_PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)$", re.IGNORECASE)
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9])(?=\.|$)", re.IGNORECASE)  # on Windows


def file_names(
    pages: Sequence[str],
    kept: Mapping[str, str] = {},
    files: Collection[str] = (),
    folders: Collection[str] = (),
    root: str | None = None,
) -> dict[str, str]:
    """Return a relative path for each URL: the one in `kept`, or else one that is not among `files` and `folders`.

    The host and folders that all the URLs share are left off, but no more of them than the URL `root` has.

    >>> list(file_names(["http://a.org/doc/", "http://a.org/doc/api/con.html?v=2"]).values())
    ['index.md', 'api/con-v-2.md']
    """
    parts = {url: _parts(url) for url in sorted(pages, key=lambda url: (len(url), url))}
    levels = zip(*(names[:-1] for names in parts.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    if root:
        shared = min(shared, len(urls.path(root).rstrip("/").split("/")))
    taken = {_folded(path): path for path in (*folders, *files)}
    chosen = dict(kept)
    for url, names in parts.items():
        if url not in chosen:
            stem = _folder(names[shared:-1], taken, files) + names[-1]
            path = next(path for path in _candidates(stem, url) if _folded(path) not in taken)
            chosen[url] = taken[_folded(path)] = path
    return {url: chosen[url] for url in pages}


def folder_test(pages: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether `file_names` could give a folder's name to a folder for one of these URLs."""

    def key(name: str) -> str:
        return _folded(name).rstrip("_")

    parents = {url.partition("#")[0].partition("?")[0].rpartition("/")[0] for url in pages if urls.is_http(url)}
    keys = {key(name) for parent in parents for name in _parts(f"{parent}/")[:-1]}
    return lambda name: key(name) in keys


def _parts(url: str) -> list[str]:
    """Return the names of a URL's host and folders, and last that of its file, without the extension."""
    address, _, route = urls.path(url).partition("#")
    path, _, query = address.partition("?")
    *folders, last = path[1:].split("/")
    stem = "-".join(filter(None, (_PAGE_EXTENSION.sub("", last) or "index", query, route)))
    return [_safe(unquote(name)) for name in (urls.authority(url), *folders, stem)]


def _safe(name: str) -> str:
    """Keep only letters, digits and `_.-`. The result is not hidden, not a device, and not `.` or `..`."""
    kept = (c if c in "_." or unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", name))
    name = "-".join("".join(kept).split()).encode()[:_MAX_NAME].decode(errors="ignore").strip(".-") or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def _folder(names: Sequence[str], taken: dict[str, str], files: Collection[str]) -> str:
    """Return the path of a folder with its last slash, and note it in `taken`. Levels that do not fit are left off."""
    path = ""
    for name in names:
        inner = path + name + "_" * _folded(name).endswith(".md")  # only files end so
        while taken.get(_folded(inner)) in files:
            inner += "_"
        if len(inner.encode()) > _MAX_FOLDERS:
            break
        path = taken.setdefault(_folded(inner), inner) + "/"
    return path


def _candidates(stem: str, url: str) -> Iterator[str]:
    """Yield the names that a page may have. A digest, unlike a number, stays the same when other pages come and go."""
    digest = sha256(url.encode()).hexdigest()[:8]
    yield f"{stem}.md"
    yield f"{stem}-{digest}.md"
    yield from (f"{stem}-{digest}-{number}.md" for number in count(2))


def _folded(path: str) -> str:
    """Return what two paths have in common if Windows or macOS takes them for one."""
    return unicodedata.normalize("NFD", path.upper().casefold())
