"""The picture that stands for an article."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from turbohtml import Element

from squeal import urls
from squeal.document.article.stated import Stated
from squeal.document.images import real_source
from squeal.document.references import Resolver

_PRODUCT = re.compile("Product")
_PLACEHOLDER = re.compile(r"(?<![a-z])(?:logo|favicon|placeholder)(?![a-z])[^/]*$", re.I)  # named for want of a picture
_DECORATION = re.compile(
    r"(?<![a-z])(?:icon|(?:gr)?avatar|emoji|smilie|smiley|badge|spacer|button|banner|arrow)s?(?![a-z])|\.(?:gif|svg)\b",
    re.I,
)
_MIN_PIXELS = 150  # WordPress's size for thumbnails; icons and portraits are smaller
_MAX_NAME = 255  # characters in the name of a file
_MAX_IMAGES = 20  # tried in the content; this only bounds the work


def find_image(stated: Stated, content: Callable[[], Element], resolver: Resolver) -> str | None:
    """Return the URL of the picture that the page names, or else of the first large one in its content."""
    for reference in _references(stated, content):
        url, _ = resolver.resolve(reference)
        if urls.is_http(url) and urls.normalize(url) and not _PLACEHOLDER.search(url[-_MAX_NAME:]):
            return url
    return None


def _references(stated: Stated, content: Callable[[], Element]) -> Iterator[str]:
    yield from stated.meta("og:image", "og:image:url", "og:image:secure_url")
    yield from stated.values(stated.writings + stated.items(_PRODUCT), "image", inner="url")
    yield from stated.meta("twitter:image", "twitter:image:src")
    for image in islice(content().iter_elements("img"), _MAX_IMAGES):
        if (source := real_source(image)) and _is_illustration(image, source):
            yield source


def _is_illustration(image: Element, source: str) -> bool:
    if _DECORATION.search(f"{source} {image.attr('class')}"):
        return False
    if sizes := [float(size) for side in ("width", "height") if (size := image.attr(side) or "").isdecimal()]:
        return min(sizes) >= _MIN_PIXELS
    return ".png" not in source.lower() or image.closest("figure") is not None  # most unsized PNGs are icons
