"""Find the feed that a page names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from squeal import urls
from squeal.document.decoding import Tree, live_elements
from squeal.document.references import Resolver
from squeal.document.visible import label

_FEED_TYPE = re.compile(r"application/(?:(?:x\.)?(?:rss|atom)\+xml|feed\+json)", re.I)
# These are also the types of other things, such as a page's own data.
_GENERAL_TYPE = re.compile(r"(?:application|text)/(?:xml|json|rdf\+xml)", re.I)
_FEED_WORD = re.compile(r"\b(?:rss|atom|feed)\b", re.I)
_FEED_LABEL = re.compile(
    r"(?:subscribe (?:via|by|to|with) )?(?:(?:rss|atom)(?: [\d.]+)?(?: feed)?|(?:json )?feed)", re.I
)
_FEED_PATH = re.compile(
    r"(?:/(?:feed|rss2?|atom)(?:/|\.xml|\.json|\.php)?|\.rss|\.atom|[?&]feed=(?:rss2?|atom))$", re.I
)
_FORMAT_NAME = re.compile(r"\b(?:rss|atom|json|rdf|xml|feed)\b(?: ?[\d.]+)?|\W", re.I)
_COMMENTS = re.compile(r"\b(?:[ck]omment(?:s|aires|are?|i)|coment[aá]rios|reacties)\b|комментари|コメント|评论", re.I)


def feed_urls(tree: Tree, url: str, resolver: Resolver) -> list[str]:
    """Return the first feed that the page declares, or else that it evidently links to. Comments come last.

    After it come the declared feeds that have other titles, and so are not the same feed in another format.
    """
    declared = list(_declared(tree, resolver))
    usable = [found for found in (*declared, *_linked(tree, url, resolver)) if _is_other_page(found[0], url)]
    if not usable:
        return []
    first = min(usable, key=_is_of_comments)
    by_title: dict[str, str] = {}
    for target, title in (first, *(found for found in declared if not _is_of_comments(found))):
        if _is_other_page(target, url):
            by_title.setdefault(_FORMAT_NAME.sub("", title).casefold(), target)
    return list(dict.fromkeys(by_title.values()))


def _is_other_page(target: str, url: str) -> bool:
    return urls.is_http(target) and target != url


def _is_of_comments(found: tuple[str, str]) -> bool:
    return bool(_COMMENTS.search(" ".join(found)))


def _declared(tree: Tree, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """Yield the URL and the title of each feed that a `rel` or a `type` marks."""
    for link in live_elements(tree, ["link"]):
        href, title, kind = (link.attr(name) or "" for name in ("href", "title", "type"))
        rels = (link.attr("rel") or "").lower().split()
        is_named_so = _GENERAL_TYPE.match(kind) and (_FEED_WORD.search(title) or _FEED_PATH.search(href))
        if href and {"alternate", "feed"}.intersection(rels) and (_FEED_TYPE.match(kind.strip()) or is_named_so):
            yield resolver.resolve(href)[0], title


def _linked(tree: Tree, url: str, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """Yield the URL and the label of each link to a feed of the same site: a blogroll lists those of others."""
    for link in live_elements(tree, ["a"]):
        if resolver.characters_left < 0:
            return
        target = resolver.resolve(link.attr("href") or "")[0]
        if urls.site(target) != urls.site(url):
            continue
        words = label(link, stop_at=("a",))
        is_labelled = _FEED_LABEL.fullmatch(words) and (target.endswith(".xml") or _FEED_WORD.search(target))
        is_evident = is_labelled or _FEED_TYPE.match(link.attr("type") or "") or _FEED_PATH.search(target)
        if is_evident and not target.endswith((".html", ".htm")):  # that would be a page about feeds
            yield target, words
