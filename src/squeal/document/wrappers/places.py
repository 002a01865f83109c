"""Where a value stands on a page: in an element's text, in an attribute or in an entity, whole or as a part."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from squeal.document.images import LAZY_SOURCES
from squeal.document.visible import collapse
from squeal.document.wrappers.patterns import occurrence
from squeal.document.wrappers.rules import ExamplePage, normalize_space

_URL_ATTRIBUTES = frozenset({"href", "src", "poster", *LAZY_SOURCES})
_NOT_DATA = frozenset({"style", "srcset", "sizes", "d"})

_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\xad\u200b\u200e\u200f\u2060\ufeff")

_MAX_PLACES = 30  # of each kind; a value such as "1" may stand in thousands
_MAX_PHRASE = 5  # words of a value that is compared with each run of words, and not just with whole texts
_MAX_SHOWN = 200  # characters of the nearest text


class Place(NamedTuple):
    """One occurrence of a value."""

    node: Element | Text | None  # None in an entity
    name: str | None = None  # of the attribute, or the path in the entity
    is_url: bool = False
    before: str = ""  # the rest of the text, if the value is only a part
    after: str = ""


def comparison_key(text: str) -> str:
    """Return a text as it is compared with an example: without the differences that people do not see or type."""
    return "".join(text.split()).translate(_AS_TYPED)


def places(page: ExamplePage, value: str) -> list[Place]:
    """Return where a value stands: as a whole text, as the target of a link, and as a part of a text."""
    value = collapse(value)
    kinds = _whole(page, value), _links(page, value), _parts(page, value)
    return [place for kind in kinds for place in islice(kind, _MAX_PLACES)]


def nearest_text(page: ExamplePage, value: str) -> str | None:
    """Return the text on the page that is most like a value which is not there."""
    texts = [*page.texts.values(), *(text for _, text in page.entity_values)]
    texts += [text for _, name, text in page.attributes if name == "content" or name in _URL_ATTRIBUTES]
    words, count = page.words, len(value.split())
    if count <= _MAX_PHRASE:
        texts += [" ".join(words[start : start + count]) for start in range(len(words))]
    by_key = {text[:_MAX_SHOWN].casefold(): text[:_MAX_SHOWN] for text in reversed(texts)}
    for cutoff in (0.8, 0.5, 0.0):  # a high cutoff spares most comparisons
        if close := difflib.get_close_matches(value[:_MAX_SHOWN].casefold(), by_key, 1, cutoff):
            return by_key[close[0]]
    return None


def _whole(page: ExamplePage, value: str) -> Iterator[Place]:
    key = comparison_key(value)

    def is_it(text: str) -> bool:
        has_like_length = len(key) <= len(text) <= 2 * len(value) + 10  # this spares most comparisons
        return has_like_length and comparison_key(text) == key

    yield from (Place(element) for element, text in page.texts.items() if is_it(text))
    for element, name, text in page.attributes:
        if name not in _NOT_DATA and is_it(text) and not _is_link(name, value):
            yield Place(element, name)
    yield from (Place(None, name) for name, text in page.entity_values if is_it(text))


def _links(page: ExamplePage, value: str) -> Iterator[Place]:
    if target := page.absolute(value):
        for element, name, text in page.attributes:
            if _is_link(name, value) and page.absolute(text) == target:
                yield Place(element, name, is_url=True)


def _is_link(attribute: str, value: str) -> bool:
    """Return whether a value that stands in this attribute is meant as an address."""
    if attribute == "content":
        return value.startswith(("http://", "https://"))
    return attribute in _URL_ATTRIBUTES and " " not in value and any(mark in value for mark in "/.:?")


def _parts(page: ExamplePage, value: str) -> Iterator[Place]:
    def around(node: Element | Text | None, name: str | None, text: str) -> Iterator[Place]:
        if text != value and (found := occurrence(value, text)):
            yield Place(node, name, before=text[: found.start()], after=text[found.end() :])

    for element, text in page.texts.items():
        children = (page.texts.get(child, "") for child in element if isinstance(child, Element))
        if value in text and not any(value in inner for inner in children):
            yield from around(element, None, text)
            if len(element) > 1:  # a run of text between other nodes can be selected by itself
                for child in (node for node in element if isinstance(node, Text)):
                    if (own := normalize_space(child.data)) == value:
                        yield Place(child)
                    else:
                        yield from around(child, None, own)
    for element, name, text in page.attributes:
        if name not in _NOT_DATA and not _is_link(name, value):
            yield from around(element, name, text)
    for name, text in page.entity_values:
        yield from around(None, name, text)
