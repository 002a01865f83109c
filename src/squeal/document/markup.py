"""What an audit asks about a page's markup. It is read with the other facts, so that an audit parses nothing."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from turbohtml import Element

from squeal import urls
from squeal.document.base import Markup
from squeal.document.directives import keyword_in
from squeal.document.images import real_source
from squeal.document.references import Resolver
from squeal.document.visible import shorten

MARKUP_TAGS = ("h1", "main", "body")  # besides `meta`, `link` and `img`

# All are chosen by judgement.
_MAX_LISTED = 1000  # images or translations of one page
_SHORTEST_CONTENT = 50  # bytes; less is a caption or a placeholder, which different pages may share
_SHORTEST_ARTICLE = 400  # bytes; so much is a duplicate even under another heading


def read_markup(named: Mapping[str, Sequence[Element]], resolver: Resolver) -> Markup:
    """Read the markup of a page, given its elements by tag."""
    descriptions = (meta.attr("content") for meta in named["meta"] if keyword_in(meta, "name") == "description")
    return Markup(
        description=next(filter(None, (shorten(text or "") for text in descriptions)), None),
        h1=next(filter(None, map(_heading_text, named["h1"])), "") if named["h1"] else None,
        content_digest=_content_digest(named),
        images_without_alt=list(dict.fromkeys(_images_without_alt(named["img"], resolver)))[:_MAX_LISTED],
        translations=list(dict.fromkeys(_translations(named["link"], resolver)))[:_MAX_LISTED],
    )


def _heading_text(heading: Element) -> str:
    return shorten(heading.text) or shorten(" ".join(image.attr("alt") or "" for image in heading.iter_elements("img")))


def _content_digest(named: Mapping[str, Sequence[Element]]) -> str | None:
    """Return a digest of the page's text and of the files that it shows, as a gallery's pages differ in those alone."""
    if not named["body"]:
        return None
    body = named["body"][0]
    mains = named["main"] or body.select("[role=main]")
    content = mains[0] if len(mains) == 1 else body  # of several, scripts choose which to show
    text = _squeezed_text(content)
    if content is not body and named["h1"] and len(text) >= _SHORTEST_ARTICLE:
        text = text.replace(_squeezed_text(named["h1"][0]), b"", 1)
    if len(text) < _SHORTEST_CONTENT:
        return None
    shown = content.iter_elements(("img", "iframe", "video", "audio", "source"))
    names = " ".join((each.attr("data-src") or each.attr("src") or "").lstrip("./") for each in shown)
    return hashlib.sha256(text + names.encode(errors="replace")).hexdigest()[:32]


def _squeezed_text(element: Element) -> bytes:
    return element.text.encode(errors="replace").translate(None, b" \t\r\n")


def _images_without_alt(images: Iterable[Element], resolver: Resolver) -> Iterator[str]:
    for image in images:
        if image.attr("alt") is None and not _needs_no_alt(image) and resolver.characters_left > 0:
            if source := real_source(image):
                yield resolver.resolve(source)[0]
            elif keyword_in(image, "src").startswith("data:"):
                yield "data:"


def _needs_no_alt(image: Element) -> bool:
    """Tell whether an image is named in another way, is marked as decoration, or is a counting pixel."""
    return bool(
        keyword_in(image, "aria-label")
        or keyword_in(image, "aria-labelledby")
        or keyword_in(image, "role") in ("presentation", "none")
        or {keyword_in(image, "width"), keyword_in(image, "height")} <= {"0", "1"}
        or image.closest("[aria-hidden=true]") is not None
    )


def _translations(links: Iterable[Element], resolver: Resolver) -> Iterator[tuple[str, str]]:
    for link in links:
        if link.attr("hreflang") and "alternate" in keyword_in(link, "rel").split() and resolver.characters_left > 0:
            href = link.attr("href")
            is_page = keyword_in(link, "type") in ("", "text/html")  # a feed has a language too
            if href and is_page and urls.is_http(url := resolver.resolve(href)[0]):
                yield shorten(keyword_in(link, "hreflang")), url
