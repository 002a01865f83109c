"""Read the URLs in a user's list or table."""

from __future__ import annotations

from pathlib import Path

from squeal import urls
from squeal.errors import DataError


def read_seeds(path: Path) -> list[str]:
    """Return the cells of the column that looks most like URLs."""
    from squeal.formats.tables import read_table

    table = read_table(path)
    columns = [[cell for cell in column if isinstance(cell, str)] for column in zip(*table.rows, strict=True)]
    best = max(columns, key=lambda cells: sum(map(_url_score, cells)), default=[])
    if not any(map(_url_score, best)):
        raise DataError(f"{path} has no column of URLs")
    return best


def _url_score(text: str) -> int:
    if urls.is_http(text.lower()):
        return 2
    return int(" " not in text and "@" not in text and "." in (urls.host(urls.normalize(text) or "") or ""))
