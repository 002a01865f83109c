"""The picture that an `img` shows once scripts have loaded it."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element

# A candidate's URL runs to white space, so it may hold commas. If it ends in one, it has no descriptor.
SRCSET_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|(?:[^,(]|\([^)]*\)?)*+)", re.ASCII)

# Where the common lazy-loading scripts keep the address, while `src` holds a placeholder.
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo")
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset")

_MAX_PICTURE_NODES = 50  # read before an `img`; this only bounds the work on odd pages
_SIZE = re.compile(r"\s(\d+(?:\.\d+)?)[wx]\b")


def real_source(image: Element) -> str | None:
    """Return the address of an image's file as the page wrote it, or None if it has only a placeholder."""
    written = (
        *(value for name in LAZY_SOURCES if is_address(value := image.attr(name) or "")),
        *(_largest(image.attr(name)) for name in LAZY_SRCSETS),
        image.attr("src"),
        _largest(image.attr("srcset")),
        *(_largest(source.attr("srcset") or source.attr("data-srcset")) for source in _alternatives(image)),
    )
    addresses = filter(None, (address.strip() for address in written if address))
    return next((address for address in addresses if not address.lower().startswith(("data:", "about:"))), None)


def is_address(lazy_source: str) -> bool:
    """Tell an address from a switch, such as `data-lazy="true"`, for which some scripts use the same attributes."""
    return "/" in lazy_source or "." in lazy_source


def _alternatives(image: Element) -> list[Element]:
    """Return the `source` elements that a `picture` offers before its image."""
    picture = image.parent
    if not isinstance(picture, Element) or picture.tag != "picture":
        return []
    before = islice(image.previous_siblings, _MAX_PICTURE_NODES)
    return [node for node in before if isinstance(node, Element) and node.tag == "source"][::-1]


def _largest(srcset: str | None) -> str | None:
    def size(candidate: re.Match[str]) -> float:
        return float(stated[1]) if (stated := _SIZE.search(candidate[0])) else 1

    largest = max(SRCSET_CANDIDATE.finditer(srcset or ""), key=size, default=None)
    return largest[1].rstrip(",") if largest else None
