"""The addresses of a built site, and the source file behind each."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path
from urllib.parse import quote


class UrlMap:
    """Addresses are decoded paths from the site's root, such as `/guide/a/` or `/img/x.png`."""

    def __init__(self) -> None:
        self._sources: dict[str, Path] = {}
        self._urls: dict[Path, str] = {}

    def add(self, url: str, source: Path) -> None:
        """Record an address of a file. The first is its own, and later ones are aliases."""
        self._sources.setdefault(_key(url), source)
        self._urls.setdefault(source, url)

    def url_of(self, source: Path) -> str | None:
        return self._urls.get(source)

    def source_of(self, url: str) -> Path | None:
        """Find a file as static hosts do: `/a`, `/a/` and `/a/index.html` are one, and `/a` is also `/a.html`."""
        found = self._sources.get(_key(url))
        return found if found or url.endswith("/") else self._sources.get(f"{url}.html")


def joined_url(page_url: str, path: str) -> str | None:
    """Resolve a path as a browser does on that page. None if it climbs out of the site."""
    whole = path if path.startswith("/") else f"{posixpath.dirname(page_url)}/{path}"
    normal = posixpath.normpath(whole.lstrip("/") or ".")
    if normal.partition("/")[0] == "..":
        return None
    is_folder = whole.rpartition("/")[2] in ("", ".", "..")
    return "/" if normal == "." else f"/{normal}{'/' * is_folder}"


def relative_url(page_url: str, url: str) -> str:
    """Return the encoded reference that leads from one address to another."""
    return quote(posixpath.relpath(url, posixpath.dirname(page_url)) + "/" * url.endswith("/"))


def normal_path(path: str) -> str:
    """Return a path with one slash before it, and without dots or doubled slashes."""
    normal = posixpath.normpath("/" + path.lstrip("/"))
    return normal + "/" * (normal != "/" and path.rpartition("/")[2] in ("", ".", ".."))


def is_asset(url: str) -> bool:
    """Tell whether an address ends as that of an image or a download does."""
    return bool(re.search(r"\.(?!html?$|mdx?$)[A-Za-z][A-Za-z0-9]{1,4}$", url))


def _key(url: str) -> str:
    return url.removesuffix("/index.html").rstrip("/")
