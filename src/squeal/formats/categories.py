"""Read a Web directory from JSON or a table: pages filed in categories, and cross-links between those."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from squeal import urls
from squeal.document.files import decode
from squeal.document.sheets.grid import is_url, is_url_heading
from squeal.errors import DataError, did_you_mean
from squeal.formats.files import errors_naming
from squeal.formats.tables.read import read_table
from squeal.wording import excerpt

Category = tuple[str, ...]

# The weight of a see-also link. One that files a category under a second parent has 1. No tuning is on record.
_RELATED = 0.5
_CROSS_LINKS = ("also_under", "see_also")
_LEVEL = re.compile(r"(?:sub_?)*(?:categor(?:y|ies)|topic|subject|folder|level)(?:_?(?:\d+|name|path))?")
_SEPARATORS = [re.compile(pattern) for pattern in (r"-?>|[›»→]", "/", r"\\", r"\|", "::", r"\.(?=\S)")]


class Directory(NamedTuple):
    filings: list[tuple[str, Category]]  # URL, category
    cross_links: dict[tuple[Category, Category], float]  # from, to -> weight
    notices: list[str]


class _Entry(NamedTuple):
    urls: Sequence[Any]
    categories: Sequence[str | Category]  # text is a path that is still to be split
    also_under: Sequence[str | Category]
    see_also: Sequence[str | Category]


def read_categories(path: Path) -> Directory:
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _directory([_entry(where, item) for where, item in _json_items(path)], str(path), [])
    table = read_table(path)
    notices = [notice for notice in table.notices if "--header" not in notice and "--no-header" not in notice]
    return _directory(_table_entries(table.columns, table.rows, str(path)), str(path), notices)


def categories_of(items: Iterable[Mapping[str, Any]]) -> Directory:
    return _directory([_entry(f"item {number}", item) for number, item in enumerate(items, 1)], "the categories", [])


def categories_in(columns: Sequence[str], rows: Sequence[Sequence[Any]], name: str) -> Directory:
    return _directory(_table_entries([column.lower() for column in columns], rows, name), name, [])


def _json_items(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each JSON value in the file with its place. An array stands for its items."""
    with errors_naming(path):
        try:
            text = decode(path.read_bytes())
        except OSError as error:
            raise DataError(f"cannot read {path}: {error.strerror}") from None
    position, line, filled, decoder = 0, 1, re.compile(r"[^\s\x1a]"), json.JSONDecoder()
    while start := filled.search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise DataError(f"{path}, line {error.lineno} is not JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise DataError(f"{path}, line {line} is too large or too deeply nested") from None
        if isinstance(value, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
        line += text.count("\n", start.start(), position)


def _entry(where: str, item: Any) -> _Entry:
    if not isinstance(item, Mapping) or not item.keys() & {"category", "categories"}:
        raise DataError(f"{where}: expected an object with `category` and `urls`")

    def texts(*keys: str) -> list[str]:
        values = [item[key] for key in keys if item.get(key) is not None]
        found = [one for value in values for one in (value if isinstance(value, list | tuple) else [value])]
        if not all(isinstance(one, str) for one in found):
            raise DataError(f"{where}: `{keys[0]}` must be text, or a list of texts")
        return found

    return _Entry(texts("urls", "url"), texts("category", "categories"), *map(texts, _CROSS_LINKS))


def _table_entries(columns: Sequence[str], rows: Sequence[Sequence[Any]], name: str) -> list[_Entry]:
    cells = {column: ["" if row[n] is None else str(row[n]) for row in rows] for n, column in enumerate(columns)}
    others = [column for column in columns if column not in _CROSS_LINKS]
    levels = [column for column in others if _LEVEL.fullmatch(column)]
    # "Arts.Music" looks like a host, so a heading says more than the cells do.
    url_column = max(
        (column for column in others if column not in levels),
        key=lambda column: (sum("://" in cell for cell in cells[column]), is_url_heading(column), column == "url"),
        default="",
    )
    levels = levels or [column for column in others if column != url_column and len(others) == 2]
    if not url_column or not levels:
        raise DataError(f"{name} needs the columns url and category, and has {', '.join(columns)}")
    # Only names that differ by a number or by "sub" are levels: a folder beside a category is something else.
    if len({re.sub(r"^(?:sub_?)*|_?\d+$", "", column) for column in levels}) > 1:
        levels = ["category" if "category" in levels else levels[0]]
    levels.sort(key=lambda column: (column.count("sub"), len(column), column))
    blank = [""] * len(rows)
    return [
        _Entry(
            re.split(r"[\s;,]+(?=https?://)", url) if url else [],
            path[0].split(";") if len(path) == 1 else [tuple(path)],
            also_under.split(";"),
            see_also.split(";"),
        )
        for url, also_under, see_also, *path in zip(
            *(cells.get(column, blank) for column in (url_column, *_CROSS_LINKS, *levels)), strict=True
        )
    ]


def _directory(entries: Sequence[_Entry], name: str, notices: list[str]) -> Directory:
    written = {path for entry in entries for paths in entry[1:] for path in paths}
    separator = max(_SEPARATORS, key=lambda one: sum(bool(one.search(p)) for p in written if isinstance(p, str)))
    split = {path: _category(separator.split(path) if isinstance(path, str) else path) for path in written}
    filings: dict[tuple[str, Category], None] = {}
    links: dict[tuple[Category, Category], float] = {}
    unusable, unfiled = [], []
    for entry in entries:
        categories, parents, related = ([split[path] for path in paths if split[path]] for paths in entry[1:])
        for typed in entry.urls:
            url = urls.normalize_http(typed) if is_url(typed.strip()) else None
            if not url:
                unusable.append(typed)
            elif not categories:
                unfiled.append(typed)
            else:
                filings.update(dict.fromkeys((url, category) for category in categories))
        for category in categories:
            links.update({(category, other): links.get((category, other), _RELATED) for other in related})
            links.update({(parent, category): 1.0 for parent in parents})
    if not filings:
        raise DataError(f"{name} files no URL in a category")
    for problem, values in (("are not URLs", unusable), ("have no category", unfiled)):
        if values:
            notices.append(f"{name}: entries that {problem} were skipped: {len(values):,}, as {excerpt(values[0])}")
    known = {"/".join(category[:depth]) for _, category in filings for depth in range(1, len(category) + 1)}
    if empty := sorted({"/".join(category) for link in links for category in link} - known):
        hint = did_you_mean(empty[0], known)
        notices.append(f"{name}: cross-linked categories without pages: {len(empty):,}, as {excerpt(empty[0])}{hint}")
    return Directory(list(filings), links, notices)


def _category(names: Iterable[str]) -> Category:
    return tuple(filter(None, (" ".join(unicodedata.normalize("NFC", name).casefold().split()) for name in names)))
