"""Which elements a reader does not see, as far as an element's own markup tells.

No style sheet is read, so that a piece of HTML gives the same text alone as in its page. The class names are those
that widespread CSS frameworks and publishing tools give one meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Element, Namespace

# Readings above a word, the suggestions of a field, and what stands in for a player in browsers that have none.
_HIDDEN_TAGS = frozenset({"rt", "rp", "datalist", "audio", "video"})
_SVG_TOOLTIPS = frozenset({"title", "desc", "metadata"})

_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "sortkey"})
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xx?l)[:-](?:block|flex|grid|inline|table|contents|not-sr)")
_NEVER_READ = re.compile(
    r"""
        (?:\w+-+)?(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?) | show-for-sr | element-invisible
        | material-(?:icons|symbols)[\w-]*      # an icon font draws the word as a picture
        | linenos? | line-numbers-rows | copy-?(?:btn|button) | headerlink | mw-editsection     # controls, not words
        | katex-html                            # the drawing of a formula, which stands beside its MathML
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PANEL_NAME = re.compile(
    r"accordion|collaps|expand|toggle|answer|spoiler"
    # These are also parts of other words, such as "Japanese" and "Baltimore".
    r"|(?<![a-z])tabs?(?![a-z])|panel|panes?(?![a-z])|(?:(?<![a-z])|read|show|see|view|load)more"
)
_PERMALINK_SIGNS = frozenset("¶#§🔗⚓")
_STREAMED_PART = re.compile(r"S:[0-9a-f]+")  # React sends late parts of a page hidden, under such ids
_PAGE_PARTS = ("main", "article", "h1")


def is_hidden(element: Element) -> bool:
    """Return whether a reader is not meant to read the element. What a click would open is not hidden."""
    tag = element.tag
    if tag in _HIDDEN_TAGS or (tag in _SVG_TOOLTIPS and element.namespace is Namespace.SVG):
        return True
    if tag == "a" and _is_permalink(element):
        return True
    is_never_read, has_hiding_class = _read_classes(element.attr("class"))
    if is_never_read:
        return not _holds_formula(element)
    # This is asked of every element, and one match in C takes less time than reading two attributes.
    is_off = has_hiding_class or (element.matches("[style],[hidden]") and is_switched_off(element))
    return is_off and not (_is_panel(element) or _holds_page(element) or _holds_formula(element))


def perhaps_hidden(root: Element) -> Iterator[Element]:
    """Yield the few elements under `root` that `is_hidden` has to be asked about, some perhaps twice."""
    yield from root.iter_elements(_HIDDEN_TAGS | _SVG_TOOLTIPS)
    yield from root.select("[style],[hidden]")
    yield from [element for element in root.select("[class]") if True in _read_classes(element.attr("class"))]
    yield from [link for link in root.iter_elements("a") if link.text.strip() in _PERMALINK_SIGNS]


def is_switched_off(element: Element) -> bool:
    """Return whether a class, a style or the `hidden` attribute keeps the element from being drawn."""
    _, has_hiding_class = _read_classes(element.attr("class"))
    style = element.attr("style")
    return has_hiding_class or element.attr("hidden") is not None or bool(style and _HIDING_STYLE.search(style))


@lru_cache(maxsize=4096)
def _read_classes(classes: str | None) -> tuple[bool, bool]:
    """Return whether the classes mark text that is never for the eye, and whether they switch the element off."""
    names = (classes or "").split()
    is_never_read, is_hiding = any(map(_NEVER_READ.fullmatch, names)), not _HIDING_CLASSES.isdisjoint(names)
    if (is_never_read or is_hiding) and any(map(_SHOWN_ON_WIDE_SCREENS.search, names)):
        return False, False
    return is_never_read, is_hiding


def _is_permalink(link: Element) -> bool:
    """Return whether the link is the sign that appears beside a heading under the pointer."""
    if not (href := link.attr("href")) or "#" not in href[:-1] or (sign := link.text.strip()) not in _PERMALINK_SIGNS:
        return False
    return sign == "¶" or link.closest("h1,h2,h3,h4,h5,h6,dt") is not None


def _is_panel(element: Element) -> bool:
    """Return whether the element is a closed tab, the answer in an accordion, or the rest of a shortened text."""
    if element.attr("hidden") == "until-found" or element.attr("role") in ("tabpanel", "region"):
        return True
    if element.attr("aria-labelledby") and not element.attr("role"):
        return True
    return bool(_PANEL_NAME.search(f"{element.attr('class', '')} {element.attr('id', '')}".lower()))


def _holds_page(element: Element) -> bool:
    """Return whether the element wraps the content, which some pages hide until their scripts have run."""
    if element.tag in ("html", "body", *_PAGE_PARTS) or _STREAMED_PART.fullmatch(element.attr("id") or ""):
        return True
    return next(element.iter_elements(_PAGE_PARTS), None) is not None


def _holds_formula(element: Element) -> bool:
    """Return whether the element wraps MathML, which is hidden where a picture shows the same formula."""
    return any(isinstance(child, Element) and child.tag == "math" for child in element)
