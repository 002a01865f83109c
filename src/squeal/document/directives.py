"""What a page says about itself: its title, its preferred URL, a redirect, wishes for robots."""

from __future__ import annotations

import re
from collections.abc import Iterable

from turbohtml import Element, Namespace

from squeal import urls
from squeal.document.references import Resolver
from squeal.document.visible import shorten

MAX_REFRESH_DELAY = 5  # seconds; a page that waits longer is meant to be read

_TAKES_A_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_ROBOT_NAMES = ("robots", "squeal")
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
        if "canonical" in _lowered(link, "rel").split() and (href := link.attr("href")):
            return _web_url(href, resolver)
    return None


def robot_rules(metas: Iterable[tuple[str | None, str | None]]) -> set[str]:
    """Of each meta tag's name and content, the words for all robots or for Squeal, with `none` spelled out."""
    rules: set[str] = set()
    for name, content in metas:
        if (name or "").strip().lower() in _ROBOT_NAMES:
            # The value in `max-image-preview: none` is not a rule of its own.
            rules.update(re.findall(r"[\w-]+(?::\s*[\w-]+)?", (content or "").lower()))
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


def header_rules(header: str) -> set[str]:
    """X-Robots-Tag: a rule is for everyone, unless it follows `name:`."""
    rules, applies = set(), True
    for part in header.lower().split(","):
        agent, rule = re.findall(r"^\s*(?:([\w-]+)\s*:)?(.*)", part, re.DOTALL)[0]
        if agent and agent not in _TAKES_A_VALUE:
            applies = agent == "squeal"
        if applies:
            rules.update(rule.split())
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


def refresh_url(metas: Iterable[Element], resolver: Resolver, url: str) -> str | None:
    """Where the page's first meta refresh leads, if it amounts to a redirect."""
    for meta in metas:
        if _lowered(meta, "http-equiv") != "refresh":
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


def _lowered(element: Element, attribute: str) -> str:
    return (element.attr(attribute) or "").strip().lower()
