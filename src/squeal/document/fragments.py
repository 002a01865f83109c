"""Whether a link's fragment leads anywhere in a page."""

from __future__ import annotations

from collections.abc import Container
from urllib.parse import unquote

from squeal.document.decoding import parse_html, without_template_contents


def targets(body: bytes, encoding: str) -> set[str]:
    """The page's ids, and the names of its `a` elements."""
    tree = without_template_contents(parse_html(body, encoding))
    ids = [element.attr("id") for element in tree.select("[id]")]
    names = [element.attr("name") for element in tree.select("a[name]")]
    return set(filter(None, ids + names))


def has_fragment(targets: Container[str], fragment: str) -> bool:
    """Whether a browser finds a place for `fragment`, which is as in a URL, without the #."""
    fragment = fragment.partition(":~:")[0]  # the rest asks the browser to highlight text
    decoded = unquote(fragment)
    return fragment in targets or decoded in targets or decoded.lower() in ("", "top")
