"""Telling the labels in a record from its values, as in "Colour: red"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from statistics import fmean

from turbohtml import Element, Text

from squeal.document.records.alignment import Slot, children_of
from squeal.document.records.values import Column
from squeal.document.visible import collapse, lines

INLINE = frozenset({"a", "abbr", "b", "cite", "code", "em", "font", "i", "mark", "q", "span", "strong", "sub", "sup"})
SEPARATORS = " |·•,;/()[]–—-"
_LABELLED = re.compile(r"([^\W\d][^:]{0,28}):(?: (.+))?")


def text_column(slot: Slot, texts: dict[int, str]) -> Column:
    """Return a column of texts, without the label that all of them may start with."""
    texts = {index: text for index, text in texts.items() if text.strip(SEPARATORS)}
    matches = {index: _LABELLED.fullmatch(text) for index, text in texts.items()}
    labels = {match and match[1] for match in matches.values()}
    if (
        len(labels) == 1
        and (label := labels.pop())
        and (len(texts) > 1 or not any(m and m[2] for m in matches.values()))
    ):
        return Column(slot, "text", {i: match[2] for i, match in matches.items() if match and match[2]}, label=label)
    return Column(slot, "text", texts, label=label_in(slot.previous) if slot.previous else None)


def label_in(slot: Slot) -> str | None:
    """Return the text of a slot that only says what the next one holds."""
    text = collapse(slot.first.text)
    is_label = text.endswith(":") or (slot.parent and (slot.first.tag in ("dt", "th") or "label" in slot.classes))
    return text if is_label and all(collapse(e.text) == text for e in slot.elements.values()) else None


def labelled_values(slot: Slot, children: dict[int, list[Element]]) -> list[Column]:
    """Return a column for each label, if one element holds several, as in "Phone: 1<br>Fax: 2"."""
    if any(child.tag not in INLINE for found in children.values() for child in found):
        return []
    if not any(element.text.count(":") > 1 for element in slot.elements.values()):
        return []
    by_label: dict[str | None, dict[int, str]] = defaultdict(dict)
    for index, element in slot.elements.items():
        for segment in _segments(element):
            match = _LABELLED.fullmatch(segment)
            label, text = (match[1], match[2]) if match else (None, segment)
            if text:
                by_label[label][index] = f"{by_label[label].get(index, '')} {text}".lstrip()
    # A colon also occurs in titles, but what stands before it there does not recur.
    labels = [values for label, values in by_label.items() if label]
    if len(labels) < 2 or (len(slot.elements) > 1 and fmean(map(len, labels)) < 1.5):
        return []
    return [Column(slot, "text", values, label=label) for label, values in by_label.items()]


def _segments(element: Element) -> Iterator[str]:
    """Yield an element's lines, with a new one at each child that is a label."""
    copy = deepcopy(element)
    for child in children_of(copy):
        if child.text.rstrip().endswith(":"):
            child.insert_before(Element("br"))
            child.insert_after(Text(" "))
    return (line.strip(SEPARATORS) for line in lines(copy))
