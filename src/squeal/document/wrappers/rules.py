"""A rule says how to read one field. Here it is tried on an example; apps/learn.py writes it as equivalent SQL."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, Literal, NamedTuple

from turbohtml import Element

from squeal import urls
from squeal.document.base import Document
from squeal.document.decoding import live_elements
from squeal.document.fragments import parse_fragment
from squeal.document.visible import UNSEEN, text_spans

_MAX_VALUE = 20_000  # characters of a text that may be a value: about ten pages of print


class Rule(NamedTuple):
    """A way to read a field from a page.

    For `entity`, the selector is a JSON path from the entity's type, and `[*]` in it stands for each item.
    """

    language: Literal["css", "xpath", "entity"]
    selector: str
    attribute: str | None = None  # for CSS, what to read in place of the text
    is_url: bool = False  # whether to make it absolute
    pattern: str | None = None  # a regular expression whose group is the value


class ExamplePage:
    """An HTML page, with the texts in which a value may stand."""

    def __init__(self, document: Document) -> None:
        assert document.tree is not None and document.contents is not None
        self._document, self._tree = document, document.tree
        self._fragment = parse_fragment(document.contents)
        self.stated_base = next(self._fragment.css("base[href]", "href"), None)
        self._base = (self.stated_base and _resolved(document.url, self.stated_base)) or document.url

    @cached_property
    def texts(self) -> dict[Element, str]:
        """The text of each element that has some, in the order of the page."""
        return {
            node: text
            for node, span in text_spans(self._tree).items()
            if isinstance(node, Element) and node.tag not in UNSEEN
            if span.end - span.start <= _MAX_VALUE and (text := span.read(_MAX_VALUE))
        }

    @cached_property
    def headline(self) -> list[str]:
        """The page's `h1`, if it has several words. A single one may well be the site's name or a common word."""
        return [text for text in islice(self._fragment.css("h1"), 1) if text and " " in text]

    @cached_property
    def words(self) -> list[str]:
        return (self._document.text or "").split()

    @cached_property
    def attributes(self) -> list[tuple[Element, str, str]]:
        """Each attribute, as (element, name, value)."""
        return [
            (element, name, value)
            for element in live_elements(self._tree)
            for name in element.attrs
            if (value := element.attr(name)) and len(value) <= _MAX_VALUE
        ]

    @cached_property
    def entity_values(self) -> list[tuple[str, str]]:
        """Each value in the first entity of each type, as (JSON path, text)."""
        by_type: dict[str, Any] = {}
        for _, kind, data in self._document.entities():
            by_type.setdefault(kind or "", json.loads(data))
        return list(_leaves("$", by_type))

    def absolute(self, reference: str) -> str | None:
        return _resolved(self._base, reference)

    def values(self, rule: Rule) -> Iterator[str | None]:
        """Yield what a rule reads from each node that it matches."""
        for value in self._read(rule):
            if value and rule.is_url:
                yield self.absolute(value)
            elif value and rule.pattern:
                yield found[1] if (found := re.search(rule.pattern, value)) else None
            else:
                yield value

    def _read(self, rule: Rule) -> Iterable[str | None]:
        if rule.language == "css":
            return self._fragment.css(rule.selector, rule.attribute)
        if rule.language == "xpath":
            return map(normalize_space, self._fragment.xpath_all(rule.selector))
        is_wanted = re.compile(re.escape(rule.selector).replace(r"\[\*\]", r"\[\d+\]")).fullmatch
        return (text for path, text in self.entity_values if is_wanted(path))


def normalize_space(text: str) -> str:
    """Collapse white space as XPath does, which keeps no-break spaces."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _resolved(base: str, reference: str) -> str | None:
    return target[0] if (target := urls.resolve(base, reference)) else None


def _leaves(path: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            if re.fullmatch(r"@?[\w:-]+", key):  # other keys would need quotes in a path
                yield from _leaves(f"{path}.{key}", member)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _leaves(f"{path}[{index}]", member)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield path, str(value)
