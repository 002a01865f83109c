"""The addresses of a site whose pages choose their own: those that are known, and those that may exist."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from squeal.apps.check.generators.common.urlmap import UrlMap, is_asset
from squeal.formats.markup.templates import ANYTHING


class Routes(UrlMap):
    """A site's addresses, without its base. To `doubt` an address is to make a link to it unknown, and not broken."""

    def __init__(self, pages: Path, assets: Path) -> None:
        """Take the top folders of the pages and of the other files."""
        super().__init__()
        self.generated: set[str] = set()  # of pages without a source, and with no slash at the end
        self.why_more_pages: str | None = None  # set if a plug-in may add whole sections
        self.why_more_assets: str | None = None  # set if a theme may add folders of assets
        self._doubts: list[tuple[re.Pattern[str], str]] = []
        self._pages, self._assets = pages, assets
        self._folders: dict[tuple[str, bool], Path] = {}  # by address, and by whether it is for assets

    def add(self, url: str, source: Path) -> None:
        if self.url_of(source) is None:
            folder = source.parent.parent if source.stem in ("index", "_index") and url != "/" else source.parent
            self._folders.setdefault((_parent(url), is_asset(url)), folder)
        super().add(url, source)

    def add_alias(self, url: str, source: Path) -> None:
        """Record an old address that redirects to a page. A page without an address of its own gets none by it."""
        if self.url_of(source):
            self.add(url, source)
        else:
            self.generated.add(url.rstrip("/"))

    def add_folder(self, url: str, folder: Path) -> None:
        """Say where the sources of the pages below an address are."""
        self._folders.setdefault((url.rstrip("/") or "/", False), folder)

    def doubt(self, pattern: str, reason: str) -> None:
        """Say that the addresses which match a regular expression may exist."""
        self._doubts.append((re.compile(pattern), reason))

    def doubt_below(self, url: str, reason: str) -> None:
        self.doubt(re.escape(url.rstrip("/")) + "(?:/.*)?", reason)

    def doubt_like(self, url: str, reason: str) -> None:
        """Say that an address exists, though a part of it, written as `ANYTHING`, is not known."""
        self.doubt(re.escape(url.rstrip("/")).replace(ANYTHING, ".*") + "/?", reason)

    def doubt_about(self, url: str) -> str | None:
        return next((reason for pattern, reason in self._doubts if pattern.fullmatch(url)), None)

    def has_neighbours(self, url: str) -> bool:
        """Tell whether other files have addresses in the same folder."""
        return (_parent(url), is_asset(url)) in self._folders

    def is_in_known_section(self, url: str, is_relative: bool) -> bool:
        """Tell whether an address lies among the site's own files, where nothing else is likely to add any."""
        if _parent(url) == "/":
            return is_relative or is_asset(url)
        return self.has_neighbours(url) or (is_relative and ("/".join(url.split("/")[:2]), False) in self._folders)

    def likely_source(self, url: str) -> Path:
        """Return where the file for an address would be, judging by its neighbours."""
        for_assets, folder = is_asset(url), _parent(url)
        while (folder, for_assets) not in self._folders and folder != "/":
            folder = _parent(folder)
        start = self._assets if for_assets and folder == "/" else self._folders.get((folder, for_assets))
        return (start or self._pages) / url.removeprefix(folder).strip("/").removesuffix(".html")


def _parent(url: str) -> str:
    return posixpath.dirname(url.removesuffix("/index.html").rstrip("/")) or "/"
