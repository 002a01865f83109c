"""Read the URLs in a user's list, table or sitemap."""

from __future__ import annotations

from pathlib import Path

from squeal import urls
from squeal.errors import DataError
from squeal.formats.files import errors_naming


def read_seeds(path: Path, origin: str = "") -> list[str]:
    """Return a sitemap's pages, or the column that looks most like URLs. With an `origin`, paths count too."""
    from squeal.formats.tables import read_table

    if path.name.lower().endswith((".xml", ".xml.gz")):
        return _listed_pages(path, origin)
    table = read_table(path)
    columns = [
        [origin + cell if cell.startswith("/") else cell for cell in column if isinstance(cell, str)]
        for column in zip(*table.rows, strict=True)
    ]
    best = max(columns, key=lambda cells: sum(map(_url_score, cells)), default=[])
    if not any(map(_url_score, best)):
        raise DataError(f"{path} has no column of URLs")
    return best


def _listed_pages(path: Path, origin: str) -> list[str]:
    from squeal.formats.sitemaps import read_sitemap

    with errors_naming(path):
        sitemap = read_sitemap(path.read_bytes(), origin or "about:blank")
    if sitemap.problem or not sitemap.pages:
        raise DataError(f"{path}: {sitemap.problem or 'it lists no pages; give a sitemap, not an index of them'}")
    return [url for url, _ in sitemap.pages]


def _url_score(text: str) -> int:
    if urls.is_http(text.lower()):
        return 2
    return int(" " not in text and "@" not in text and "." in (urls.host(urls.normalize(text) or "") or ""))
