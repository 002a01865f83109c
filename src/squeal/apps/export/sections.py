"""The lines of a JSONL export: one for each section of a page."""

from __future__ import annotations

import json
from collections.abc import Iterable

from squeal.document.article import Article
from squeal.formats.escaping import printable

_KEYS = ("url", "fragment", "title", "heading", "path", "position", "text", "markdown")


def section_lines(url: str, article: Article) -> list[bytes]:
    lines = []
    for position, section in enumerate(article.sections, 1):
        place = url, section.fragment, article.title, section.heading, section.path, position
        record = dict(zip(_KEYS, (*place, section.text, section.markdown), strict=True))
        # `printable` escapes the separators, such as U+2028, at which some readers end a line.
        lines.append(f"{printable(json.dumps(record, ensure_ascii=False))}\n".encode())
    return lines


def has_only_sections(lines: Iterable[bytes]) -> bool:
    """Tell whether each line has just the keys that an export writes."""
    try:
        return all(isinstance(record, dict) and tuple(record) == _KEYS for record in map(json.loads, lines))
    except (ValueError, RecursionError):
        return False
