"""The files that a browser loads to show a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from turbohtml import Element

from squeal.document.images import LAZY_SOURCES, LAZY_SRCSETS, SRCSET_CANDIDATE, is_address
from squeal.document.references import Resolver

# The attributes that name a file, and its kind. `link` and `input` depend on more than the tag.
_SOURCES = {
    "img": {"src": "image", "srcset": "image"},
    "script": {"src": "script"},
    "iframe": {"src": "frame"},
    "frame": {"src": "frame"},
    "video": {"src": "media", "poster": "image"},
    "audio": {"src": "media"},
    "source": {"src": "media", "srcset": "image"},
    "track": {"src": "media"},
    "embed": {"src": "media"},
    "object": {"data": "media"},
}
# Lazy-loading scripts copy these into `src` and `srcset`.
_WITH_LAZY = {
    "img": _SOURCES["img"] | dict.fromkeys(LAZY_SOURCES + LAZY_SRCSETS, "image"),
    "source": _SOURCES["source"] | {"data-src": "media"} | dict.fromkeys(LAZY_SRCSETS, "image"),
    "iframe": _SOURCES["iframe"] | {"data-src": "frame"},
}
RESOURCE_TAGS = (*_SOURCES, "link", "input")

_KIND_OF_REL = {
    "stylesheet": "style",
    "modulepreload": "script",
    "icon": "image",
    "apple-touch-icon": "image",
    "apple-touch-icon-precomposed": "image",
    "mask-icon": "image",
}
_PRELOADED_KINDS = ("image", "script", "style")
_NOT_FILES = ("data:", "about:", "javascript:", "blob:")


def read_resources(elements: Iterable[Element], resolver: Resolver) -> list[tuple[str, str]]:
    """Return the distinct (URL, kind) pairs that `elements` name, in order."""
    found: dict[tuple[str, str], None] = {}
    for element in elements:
        for reference, kind in _references(element):
            if reference.strip() and resolver.characters_left > 0:
                url, _ = resolver.resolve(reference)
                if not url.startswith(_NOT_FILES):
                    found[url, kind] = None
    return list(found)


def _references(element: Element) -> Iterator[tuple[str, str]]:
    for attribute, kind in (_WITH_LAZY.get(element.tag) or loading_attributes(element)).items():
        if not (value := element.attr(attribute)):
            continue
        if attribute.endswith("srcset"):
            yield from ((url.rstrip(","), kind) for url in SRCSET_CANDIDATE.findall(value))
        elif attribute not in LAZY_SOURCES or is_address(value):
            yield value, kind


def loading_attributes(element: Element) -> dict[str, str]:
    match element.tag:
        case "link":
            kind = _linked_kind(element)
            return {"href": kind} if kind else {}
        case "input":
            return {"src": "image"} if (element.attr("type") or "").lower() == "image" else {}
        case tag:
            return _SOURCES.get(tag, {})


def _linked_kind(link: Element) -> str | None:
    for rel in (link.attr("rel") or "").lower().split():
        if rel in _KIND_OF_REL:
            return _KIND_OF_REL[rel]
        if rel == "preload" and (kind := (link.attr("as") or "").lower()) in _PRELOADED_KINDS:
            return kind
    return None
