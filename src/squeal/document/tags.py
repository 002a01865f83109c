"""Every element of a page, and its attributes."""

from __future__ import annotations

from collections.abc import Iterator

from turbohtml import Document, Element, Namespace

from squeal.document.decoding import parse_html, without_template_contents
from squeal.document.limits import MAX_CHARACTERS, within_limits
from squeal.document.source import Source
from squeal.document.visible import excerpts

MAX_ANCHOR_CHARACTERS = MAX_CHARACTERS // 2  # the rest is for real attributes

_VOID = frozenset(
    {"area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen"}
    | {"link", "meta", "param", "source", "track", "wbr"}
)


def tags(body: bytes, encoding: str) -> list[tuple[str, int | None, int | None]]:
    """(name, start, end) of each element. The offsets are None for one that is not in the source."""
    source = Source(body, encoding)
    elements = source.tree.iter_elements()
    return within_limits((element.tag, source.start(element), source.end(element)) for element in elements)


def attributes(body: bytes, encoding: str) -> list[tuple[int, str, str]]:
    """(index in `tags`, name, value). The text inside an element follows its attributes as `anchor`."""
    return within_limits(_attributes(without_template_contents(parse_html(body, encoding))))


def attributes_of(element: Element) -> dict[str, str]:
    # `attrs` itself would split class and rel into words.
    return {name: element.attr(name) or "" for name in element.attrs}


def _attributes(tree: Document) -> Iterator[tuple[int, str, str]]:
    texts = excerpts(tree)
    longest = _fair_share([text.end - text.start for text in texts.values()], MAX_ANCHOR_CHARACTERS)
    for index, element in enumerate(tree.iter_elements()):
        for name, value in attributes_of(element).items():
            yield index, name, value
        if element.tag not in _VOID or element.namespace is not Namespace.HTML:
            yield index, "anchor", texts[element].read(longest)


def _fair_share(lengths: list[int], total: int) -> int:
    """The length to which the longest must be cut for all to fit in `total`."""
    for index, length in enumerate(sorted(lengths)):
        share = total // (len(lengths) - index)
        if length > share:
            return share
        total -= length
    return max(lengths, default=0)
