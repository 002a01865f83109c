"""XPath expressions that find a value by the label beside it, which CSS cannot read. Each comes with its cost."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Text

from squeal.document.visible import HEADINGS
from squeal.document.wrappers.names import tag_selector
from squeal.document.wrappers.rules import normalize_space
from squeal.document.wrappers.selectors import ancestors

# These were set by judgement, and checked with benchmarks/examples.py.
_LABELLED = 1.6  # the least that such an expression costs
_UNMARKED = 0.8  # neither a colon nor a tag says that the words are a label
_PER_LEVEL = 0.2
_MAX_LEVELS = 4
_MAX_LABEL = 40  # characters

_LABEL_TAGS = {"dt": 0, "th": 0, "label": 0} | dict.fromkeys(HEADINGS, 0.5)  # what each adds to the cost


def after_label(node: Element | Text) -> Iterator[tuple[str, float]]:
    """Yield expressions that find a node by the words before it, as a `dd` is found by its `dt`."""
    path = ""
    for level, inner in enumerate([node, *islice(ancestors(node), _MAX_LEVELS)]):
        step = _step(inner)
        before = (one for one in inner.previous_siblings if isinstance(one, Element | Text))
        label = next((one for one in before if any(map(str.isalnum, one.text))), None)
        if label is not None and _is_label_of(label, inner):
            text = normalize_space(label.text)
            between = takewhile(inner.__ne__, label.next_siblings)
            # Where another page has something else after the label, a later node must not be taken for the value.
            is_next = isinstance(inner, Element) and not any(isinstance(one, Element) for one in between)
            following = f"*[1][self::{step}]" if is_next else f"{step}[1]"
            doubt = 0 if text.rstrip().endswith((":", "：")) else _LABEL_TAGS.get(_step(label), _UNMARKED)
            start = f"//{_step(label)}[normalize-space()={_quoted(text)}]"
            cost = _LABELLED + level * _PER_LEVEL + doubt
            yield f"{start}/following-sibling::{following}{path}", cost
        path = f"/{step}{path}"


def opening_with(element: Element, before: str) -> Iterator[tuple[str, float]]:
    """Yield an expression that finds an element by the label with which its own text starts."""
    label, colon, _ = before.partition(":")
    # Without a colon, more words than "Written by" are likely to be the page's own.
    if _reads_as_label(text := (label + colon).strip()) and (colon or len(text.split()) <= 2):
        step, test = _step(element), f"starts-with(normalize-space(), {_quoted(text)})"
        # The elements around it may start with the same words.
        innermost = f"[not(.//{step}[{test}])]" if any(one.tag == step for one in ancestors(element)) else ""
        doubt = 0 if colon else 2 * _UNMARKED  # not even an element's end sets the label apart
        yield f"//{step}[{test}]{innermost}", _LABELLED + doubt


def _is_label_of(label: Element | Text, node: Element | Text) -> bool:
    """Return whether a node is the label of the next, rather than another value."""
    text = normalize_space(label.text)
    if isinstance(label, Element) and not text.endswith(":"):
        is_alike = isinstance(node, Element) and (label.tag, label.attr("class")) == (node.tag, node.attr("class"))
        if label.tag in ("a", "h1", "script", "style"):
            return False
        if is_alike and label.tag != "td" and (label.tag in ("li", "option", "p", "tr") or label.select("a")):
            return False
    return _reads_as_label(text)


def _reads_as_label(text: str) -> bool:
    """Return whether a text is short and has words. A number makes it a value, unless a colon ends it."""
    return len(text) <= _MAX_LABEL and any(map(str.isalpha, text)) and not re.search(r"\b\d+\b(?!.*:$)", text)


def _step(node: Element | Text) -> str:
    return "text()" if isinstance(node, Text) else tag_selector(node)


def _quoted(text: str) -> str:
    """Quote a text for XPath 1.0, which has no escapes."""
    pieces = [f'"{piece}"' for piece in text.split('"')]
    return pieces[0] if len(pieces) == 1 else "concat({})".format(", '\"', ".join(pieces))
