"""Whether a link's fragment leads anywhere in a page."""

from __future__ import annotations

from collections.abc import Container
from urllib.parse import unquote

from squeal.document import read_stored  # TRANSITIONAL


def targets(body: bytes, encoding: str) -> set[str]:  # TRANSITIONAL
    return read_stored("", body, None, encoding, True).fragment_names() or set()


def has_fragment(targets: Container[str], fragment: str) -> bool:
    """Return whether a browser finds a place for `fragment`, which is as in a URL, without the #."""
    fragment = fragment.partition(":~:")[0]  # the rest asks the browser to highlight text
    decoded = unquote(fragment)
    return fragment in targets or decoded in targets or decoded.lower() in ("", "top")
