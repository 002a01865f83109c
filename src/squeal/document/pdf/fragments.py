"""The places in a PDF that a link's fragment may lead to (RFC 8118)."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import unquote

from squeal.wording import counted


class Destinations(set[str]):
    """The names of a PDF's destinations, and the number of its pages."""

    def __init__(self, names: Iterable[str], page_count: int) -> None:
        super().__init__(names)
        self._page_count = page_count

    def why_missing(self, fragment: str) -> str | None:
        """Return why a viewer finds no place for a fragment. Parameters such as `zoom` and `search` name none."""
        fragment = fragment.partition(":~:")[0]
        if unquote(fragment) in self or fragment.lower() == "top":
            return None
        for parameter in filter(None, re.split("[&#]", fragment)):
            key, has_value, value = map(unquote, parameter.partition("="))
            if not has_value:
                key, value = "nameddest", key
            if key.lower() == "page" and not self._has_page(value):
                return f"there is no page {value}: the PDF has {counted(self._page_count, 'page')}"
            if key.lower() == "nameddest" and value not in self:
                return f"the PDF has no destination named {value}"
        return None

    def _has_page(self, value: str) -> bool:
        number = re.match(r"\d{1,9}", value)  # viewers ignore what follows, as in `page=3,zoom=50`
        return number is not None and 1 <= int(number[0]) <= self._page_count
