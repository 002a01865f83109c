"""What an audit asks about a page's markup. It is read with the other facts, so that an audit parses nothing."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from turbohtml import Element

from squeal import urls
from squeal.document.base import Markup
from squeal.document.images import real_source
from squeal.document.references import Resolver
from squeal.document.visible import shorten

MARKUP_TAGS = ("h1", "main", "body")  # besides `meta`, `link` and `img`

# Both are chosen by judgement.
_MAX_LISTED = 1000  # images or translations of one page
_SHORTEST_CONTENT = 50  # bytes; less is a caption or a placeholder, which different pages may share


def read_markup(named: Mapping[str, Sequence[Element]], resolver: Resolver) -> Markup:
    """Read the markup of a page, given its elements by tag."""
    descriptions = (meta.attr("content") for meta in named["meta"] if _word(meta, "name") == "description")
    # Of several `main` elements, scripts choose which to show.
    content = named["main"] if len(named["main"]) == 1 else named["body"]
    return Markup(
        description=next(filter(None, (shorten(text or "") for text in descriptions)), None),
        h1=next(filter(None, map(_heading_text, named["h1"])), "") if named["h1"] else None,
        content_digest=_digest(content[0]) if content else None,
        images_without_alt=list(dict.fromkeys(_images_without_alt(named["img"], resolver)))[:_MAX_LISTED],
        translations=list(dict.fromkeys(_translations(named["link"], resolver)))[:_MAX_LISTED],
    )


def _heading_text(heading: Element) -> str:
    return shorten(heading.text) or shorten(" ".join(image.attr("alt") or "" for image in heading.iter_elements("img")))


def _digest(content: Element) -> str | None:
    """Return a digest of the text and of the files that it shows, as a gallery's pages differ in those alone."""
    text = content.text.encode(errors="replace").translate(None, b" \t\r\n")
    if len(text) < _SHORTEST_CONTENT:
        return None
    shown = content.iter_elements(("img", "iframe", "video", "audio", "source"))
    names = " ".join((each.attr("data-src") or each.attr("src") or "").lstrip("./") for each in shown)
    return hashlib.sha256(text + names.encode(errors="replace")).hexdigest()[:32]


def _images_without_alt(images: Iterable[Element], resolver: Resolver) -> Iterator[str]:
    for image in images:
        if image.attr("alt") is None and not _needs_no_alt(image) and resolver.characters_left > 0:
            if source := real_source(image):
                yield resolver.resolve(source)[0]
            elif _word(image, "src").startswith("data:"):
                yield "data:"


def _needs_no_alt(image: Element) -> bool:
    """Tell whether an image is named in another way, is marked as decoration, or is a counting pixel."""
    return bool(
        _word(image, "aria-label")
        or _word(image, "aria-labelledby")
        or _word(image, "role") in ("presentation", "none")
        or {_word(image, "width"), _word(image, "height")} <= {"0", "1"}
        or image.closest("[aria-hidden=true]") is not None
    )


def _translations(links: Iterable[Element], resolver: Resolver) -> Iterator[tuple[str, str]]:
    for link in links:
        if link.attr("hreflang") and "alternate" in _word(link, "rel").split() and resolver.characters_left > 0:
            href, is_page = link.attr("href"), _word(link, "type") in ("", "text/html")  # a feed has a language too
            if href and is_page and urls.is_http(url := resolver.resolve(href)[0]):
                yield shorten(_word(link, "hreflang")), url


def _word(element: Element, attribute: str) -> str:
    return (element.attr(attribute) or "").strip().lower()
