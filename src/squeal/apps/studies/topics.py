"""Read the topics of a crawler study: for each its words, the pages to start from and the pages to find."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from squeal import urls
from squeal.errors import DataError
from squeal.language.files import read_program
from squeal.mining.terms import words


class Topic(NamedTuple):
    words: str
    seeds: tuple[str, ...]  # with none, the helpers give some
    targets: tuple[str, ...]
    description: str  # of the targets; no crawler sees it


def read_topics(path: Path) -> list[Topic]:
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return _topics(_rows(path))
    text = read_program(path).text
    if text.lstrip().startswith("["):
        items = enumerate(_parsed(text, path, 1), 1)
        return _topics((f"{path}, topic {number}", item) for number, item in items)
    lines = enumerate(text.split("\n"), 1)
    return _topics((f"{path}, line {number}", _parsed(line, path, number)) for number, line in lines if line.strip())


def topics_of(items: Iterable[Mapping[str, Any]]) -> list[Topic]:
    return _topics((f"topic {number}", item) for number, item in enumerate(items, 1))


def _parsed(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {first_line + error.lineno - 1} is not JSON: {error.msg}") from None


def _rows(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Read a table of topics. Rows with the same topic add up, so a cell may hold one URL or many."""
    from squeal.formats.tables import read_table

    table = read_table(path, header=True)
    names = [{"seed": "seeds", "target": "targets"}.get(name, name) for name in table.columns]
    merged: dict[str, dict[str, str]] = {}
    for row in table.rows:
        cells = {name: str(cell) for name, cell in zip(names, row, strict=True) if cell is not None}
        topic = cells.pop("topic", "")
        item = merged.setdefault(topic, {"topic": topic})
        item.update({name: f"{item.get(name, '')} {cell}" for name, cell in cells.items()})
    return [(str(path), item) for item in merged.values()]


def _topics(items: Iterable[tuple[str, Any]]) -> list[Topic]:
    if not (topics := [_topic(where, item) for where, item in items]):
        raise DataError("there are no topics; each needs `topic` and `targets`, and may have `seeds` and `description`")
    return topics


def _topic(where: str, item: Any) -> Topic:
    if not isinstance(item, Mapping) or not isinstance(topic := item.get("topic"), str) or not words(topic):
        raise DataError(f"{where}: `topic` must be some words")
    seeds, targets = (_urls(item.get(name) or [], f"{where}: `{name}`") for name in ("seeds", "targets"))
    given = set(map(urls.page_key, seeds))
    if not (targets := tuple(url for url in targets if urls.page_key(url) not in given)):
        raise DataError(f"{where}: “{topic}” needs `targets` that are not among its seeds")
    return Topic(topic, seeds, targets, str(item.get("description") or ""))


def _urls(value: Any, where: str) -> tuple[str, ...]:
    if not isinstance(value, str | list | tuple):
        raise DataError(f"{where} must be a list of URLs")
    try:
        return tuple(dict.fromkeys(map(urls.web_url, value.split() if isinstance(value, str) else value)))
    except DataError as error:
        raise DataError(f"{where}: {error}") from None
