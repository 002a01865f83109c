"""What a page says about itself: its title, its language, its preferred URL and any redirect."""

from __future__ import annotations

import re
from collections.abc import Iterable

from turbohtml import Element, Namespace

from squeal import urls
from squeal.document.references import Resolver
from squeal.document.visible import shorten

MAX_REFRESH_DELAY = 5  # seconds; a page that waits longer is meant to be read

_REFRESH = re.compile(
    r"\s*+(?=[\d.])(?P<delay>\d*+)[\d.]*+(?:[;,\s]\s*+[;,]?\s*+(?:url\s*=\s*)?(?P<target>.*))?",
    re.ASCII | re.IGNORECASE | re.DOTALL,
)


def title(titles: Iterable[Element]) -> str | None:
    # An SVG image's title is only its tooltip.
    first = next((element for element in titles if element.namespace is Namespace.HTML), None)
    return None if first is None else shorten(first.text) or None


def language(root: Element | None) -> str | None:
    stated = None if root is None else root.attr("lang") or root.attr("xml:lang")
    return shorten(stated or "").lower() or None


def canonical_url(links: Iterable[Element], resolver: Resolver) -> str | None:
    for link in links:
        if "canonical" in keyword_in(link, "rel").split() and (href := link.attr("href")):
            return _web_url(href, resolver)
    return None


def refresh_url(metas: Iterable[Element], resolver: Resolver, url: str) -> str | None:
    """Return where the page's first meta refresh leads, if it amounts to a redirect."""
    for meta in metas:
        if keyword_in(meta, "http-equiv") != "refresh":
            continue
        match = _REFRESH.fullmatch(meta.attr("content") or "")
        if not match or meta.closest("noscript") is not None:
            continue
        target = _unquote(match["target"] or "")
        if not target.strip() or float(match["delay"] or 0) > MAX_REFRESH_DELAY:
            return None
        destination = _web_url(target, resolver)
        return None if destination == url else destination
    return None


def _unquote(target: str) -> str:
    return target[1:].partition(target[0])[0] if target.startswith(("'", '"')) else target


def _web_url(reference: str, resolver: Resolver) -> str | None:
    url, _ = resolver.resolve(reference)
    return urls.normalize(url) if urls.is_http(url) else None


def keyword_in(element: Element, attribute: str) -> str:
    """Return an attribute whose case and surrounding white space mean nothing."""
    return (element.attr(attribute) or "").strip().lower()
