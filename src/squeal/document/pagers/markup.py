"""What the classes, ids and ARIA attributes on and around a link say about it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from turbohtml import Element

PAGER = re.compile(r"pagin|pager|paging|pagenav|\bpages?\b (?:nav|numbers|links|list)|\bpages\b")
WIDGET = re.compile(r"carousel|slider|slideshow|slick|swiper|\bowl\b|lightbox|calendar|datepicker")
_NAMING = ("class", "id", "rel", "data-testid", "data-icon")
_MAX_NAME = 300  # characters read of an attribute
_MAX_PARTS = 8  # elements read inside a link
_MAX_LEVELS = 5  # ancestors read; a pager's links lie two or three levels below it


def names(elements: Iterable[Element], attributes: Iterable[str] = _NAMING) -> str:
    """Return the elements' classes and ids as words in lower case: `pagerNext` gives `pager next`."""
    text = " ".join((element.attr(name) or "")[:_MAX_NAME] for element in elements for name in attributes)
    return " ".join(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text))


def ancestors(link: Element) -> Iterator[Element]:
    """Yield the nearest elements around a link. Those of the whole page say nothing about it."""
    nearest = (node for node in islice(link.ancestors, _MAX_LEVELS) if isinstance(node, Element))
    return takewhile(lambda element: element.tag not in ("body", "html"), nearest)


def with_wrappers(link: Element) -> list[Element]:
    """Return a link and the elements that hold nothing else, such as its `li`."""
    found = [link]
    for parent in islice(ancestors(link), 2):
        # Listing the parent's children would take time for each of a long list's links.
        beside = (*islice(found[-1].previous_siblings, _MAX_PARTS), *islice(found[-1].next_siblings, _MAX_PARTS))
        if any(isinstance(node, Element) for node in beside):
            break
        found.append(parent)
    return found


def parts(link: Element) -> list[Element]:
    """Return the first elements inside a link, which is where its icon is."""
    return [node for node in islice(link.descendants, 2 * _MAX_PARTS) if isinstance(node, Element)]


def is_current(link: Element) -> bool:
    return _has_state(link, "aria-current", r"(?<!not )\b(?:current|cur|active|selected|on)\b")


def is_disabled(link: Element) -> bool:
    return _has_state(link, "aria-disabled", r"\b(?:disabled?|inactive|unavailable)\b") or "disabled" in link.attrs


def _has_state(link: Element, attribute: str, pattern: str) -> bool:
    elements = with_wrappers(link)
    # A class such as `disabled:opacity-50` only says how the state would look.
    classes = " ".join(
        name for element in elements for name in (element.attr("class") or "").split() if ":" not in name
    )
    is_stated = any(element.attr(attribute) not in (None, "false") for element in elements)
    return is_stated or bool(re.search(pattern, re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", classes).lower()))
