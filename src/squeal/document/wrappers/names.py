"""The simple CSS selectors that match one element, each with a cost: how little it says about what the element is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turbohtml import Element

# These were set by judgement, and checked with benchmarks/examples.py.
_DECLARED = 0.6  # an attribute whose purpose is to say what the element holds
_MEANINGFUL = 1.0  # an id or a class that a person chose
_PREFIX = 1.3  # the part of a class that a person chose
_LINK_FOLDER = 2.0  # a folder in a link's address, such as /author/
_STYLING = 2.5  # a class that says how the element looks
BARE = 3.0  # a tag
_GENERATED = 4.0  # a class that a build tool made up, and will change
_WITH_TAG = 0.2  # added for a tag before a class
_PER_CLASS = 0.03  # added for each other class: long lists of them tend to describe the page, not its layout
_MAX_OTHER_CLASSES = 10

_MIN_SLUG = 3  # letters; fewer are found in any name by chance
_MAX_NAME = 80  # characters
_MAX_STEPS = 12  # for one element, which may have hundreds of classes

_DECLARING = re.compile(r"itemprop|property|name|rel|data-(test|qa|cy|component|field|label|role|hook).*")
_TELLING_TAGS = {"h1": _MEANINGFUL, "title": 2.2, "main": 1.5, "time": 2.0, "address": 2.0, "article": 2.0, "ol": 2.0}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+?")
# Build tools make names such as x7f3a, css-qwerty and kXbTzQ.
_IS_NUMBERED = re.compile(r"\d{3}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]").search
_IS_HASHED = re.compile(
    r"^(?:css|sc|jsx|svelte|astro|emotion)-|[A-Z][a-z]?[A-Z][a-z]?[A-Z]|^[a-z]{1,2}[A-Z]\w{3,4}$|^[a-z]{6,}\d$"
).search
# A name and then a hash, as in Card_title__a8Xk2.
_CSS_MODULE = re.compile(r"([A-Za-z][A-Za-z_-]{4,80}?(?:__|--|_|-))(?=[\w-]*[A-Z\d])([\w-]{5,8})").fullmatch
_IS_WORDS = re.compile(r"[a-z_-]+\d*|[A-Z]?[a-z]{3,}(?:[A-Z][a-z]+)*").fullmatch
# The vocabulary of Bootstrap, Tailwind and their like.
_IS_STYLING = re.compile(
    r"^\w{1,3}$|^(?:[mp][trblxyse]?|[wh]|u|is|has|d|xs|sm|md|lg|xl|col|row|flex|grid|gap|space|text|font|bg|border|rounded"
    r"|align|justify|items|self|float|pull|leading|tracking|max|min|block|inline|hidden|relative|absolute|clearfix"
    r"|container|wrapper|inner|left|right|center|bold|italic|uppercase|capitalize|underline|small|large|list|overflow"
    r"|active|selected|current|first|last|odd|even)(?:-|$)"
    r"|-(?:bold|normal|italic|left|right|center|small|medium|large|\d+)$"
).search


class Step(NamedTuple):
    """A selector without combinators, such as `span.price`."""

    css: str
    cost: float


def words(text: str) -> list[str]:
    """Split a name or a text into words in lower case.

    >>> words("productCard__sale-price")
    ['product', 'card', 'sale', 'price']
    """
    return [word.lower() for word in _WORD.findall(text)]


def is_plain(name: str) -> bool:
    """Return whether a name can stand in CSS and XPath without escapes."""
    return len(name) <= _MAX_NAME and re.fullmatch(r"[A-Za-z_][\w-]*", name) is not None


def tag_selector(element: Element) -> str:
    """Return an element's tag as CSS and XPath both write it, or `*` if it would need escapes."""
    return element.tag if is_plain(element.tag) else "*"


def steps(element: Element, own_texts: Iterable[str]) -> list[Step]:
    """Return each way to name an element, starting with its tag.

    A name that repeats one of the page's own texts, as "brand-acme" does, would hold for this page alone.
    """
    tag, *others = _steps(element)
    slugs = [slug for text in own_texts if len(slug := "".join(words(text))) >= _MIN_SLUG]
    kept = (step for step in others if not any(slug in "".join(words(step.css)) for slug in slugs))
    return [tag, *sorted(kept, key=lambda step: step.cost)[:_MAX_STEPS]]


def _steps(element: Element) -> Iterator[Step]:
    tag = tag_selector(element)
    yield Step(tag, _TELLING_TAGS.get(tag, BARE))
    for name in element.attrs:
        value = element.attr(name) or ""
        if name == "class":
            classes = value.split()
            for one in classes:
                yield from _class_steps(tag, one, len(classes))
        elif name == "id" and is_plain(value) and not re.search(r"\d", value) and not _IS_HASHED(value):
            yield Step(f"#{value}", _MEANINGFUL)
        elif _DECLARING.fullmatch(name) and is_plain(name) and 0 < len(value) <= _MAX_NAME and not _IS_NUMBERED(value):
            if name != "rel" or not re.search("noopener|noreferrer|nofollow", value):
                prefix = tag if tag in ("meta", "link") else ""
                yield Step(f"{prefix}[{name}={_quoted(value)}]", _DECLARED)
        elif name == "href" and (folder := re.search(r"(?<!/)/[A-Za-z_-]{3,40}/(?=[^/])", value)):
            yield Step(f"{tag}[href*={_quoted(folder[0])}]", _LINK_FOLDER)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'


def _is_generated(name: str) -> bool:
    return bool(_IS_NUMBERED(name) or _IS_HASHED(name))


def _class_steps(tag: str, name: str, among: int) -> Iterator[Step]:
    module = _CSS_MODULE(name)
    if module and not _IS_WORDS(module[2]) and not _is_generated(module[1]):
        yield Step(f"[class*={_quoted(module[1])}]", _PREFIX)
        return
    if not is_plain(name) or re.search(r"(?:^|[-_])\d{3,}(?:$|[-_])", name):  # the number is the page's own
        return
    if _is_generated(name):
        cost = _GENERATED
    elif _IS_STYLING(name):
        cost = _STYLING
    else:
        cost = _MEANINGFUL
    cost += min(among - 1, _MAX_OTHER_CLASSES) * _PER_CLASS
    yield Step(f".{name}", cost)
    yield Step(f"{tag}.{name}", cost + _WITH_TAG)
