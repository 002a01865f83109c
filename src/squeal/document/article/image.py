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
_FURNITURE = re.compile(
    r"(?<![a-z])(?:logo|(?:fav)?icon|(?:gr)?avatar|emoji|smilie|smiley|badge|spacer|blank|pixel|placeholder)s?(?![a-z])",
    re.I,
)
_MIN_PIXELS = 150  # WordPress's size for thumbnails; icons and portraits are smaller
_MAX_IMAGES = 20


def find_image(stated: Stated, content: Callable[[], Element], resolver: Resolver) -> str | None:
    """Return the URL of the picture that the page names, or else of the first large one in its content."""
    for reference in _references(stated, content):
        url, _ = resolver.resolve(reference)
        if urls.is_http(url) and urls.normalize(url) and not _FURNITURE.search(url.rpartition("/")[2]):
            return url
    return None


def _references(stated: Stated, content: Callable[[], Element]) -> Iterator[str]:
    yield from stated.meta("og:image", "og:image:url", "og:image:secure_url")
    yield from stated.values(stated.writings + stated.items(_PRODUCT), "image", inner="url")
    yield from stated.meta("twitter:image", "twitter:image:src")
    for image in islice(content().iter_elements("img"), _MAX_IMAGES):
        sizes = (image.attr(side) or "" for side in ("width", "height"))
        is_small = any(size.isdecimal() and float(size) < _MIN_PIXELS for size in sizes)
        if not is_small and not _FURNITURE.search(image.attr("class") or "") and (source := real_source(image)):
            yield source
