"""Aligning the parts of records, so that each value lands in its own column though others are missing.

This is partial tree alignment, as in DEPTA (Zhai and Liu, 2005), done one level at a time: the longest list of
children is the seed, each other list is matched to it by dynamic programming, and what has no match is inserted.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from turbohtml import Element

from squeal.document.hiding import is_hidden
from squeal.document.records.blocks import SKIPPED, jaccard
from squeal.document.records.kinds import kind_of
from squeal.document.records.names import class_name
from squeal.document.visible import collapse

MAX_CHILDREN = 100  # of one element that are aligned; it bounds the quadratic matching

_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_STRUCK_CLASS = re.compile(r"(?<![a-z])(?:old|was|original|compare|strike\w*|line-through|crossed|rrp|msrp)(?![a-z])")
_QUANTITY = re.compile(r"[\d.,]+ ?([^\W\d]{1,3})\w*")
_MAX_LABEL = 30  # characters
_PARTS = 8  # descendants by which elements are compared

# What each likeness adds to the similarity of two elements that may match. These were set by judgement.
_ANY_MATCH = 1
_SAME_NAME = 2
_SAME_CLASSES = 2
_SAME_PARTS = 1
_SAME_LABEL = 2
_SAME_KIND = 1
_SAME_SIZE = 0.5
_SIMILAR_PARTS = 0.5  # Jaccard similarity, which elements with no class in common need


@dataclass(eq=False)
class Slot:
    """One place in the records' common template, with the element that each record has there, if it has one."""

    parent: Slot | None
    elements: dict[int, Element] = field(default_factory=dict)  # by the record's index
    previous: Slot | None = None  # the sibling before it

    @cached_property
    def first(self) -> Element:
        return next(iter(self.elements.values()))

    @cached_property
    def classes(self) -> list[str]:
        """The classes that all its elements have."""
        lists = [written.split() for written in dict.fromkeys(e.attr("class") or "" for e in self.elements.values())]
        return [name for name in lists[0] if all(name in other for other in lists)]

    def read(self, value_of: Callable[[Element], str | None]) -> dict[int, str]:
        """Return each element's value by its record's index, leaving out those that are empty."""
        return {index: value for index, element in self.elements.items() if (value := value_of(element))}


class _Signature(NamedTuple):
    """What is compared of two elements."""

    tag: str
    name: str | None  # what the markup says that it holds
    is_struck: bool
    classes: frozenset[object]
    parts: frozenset[object]
    kind: str
    size: tuple[int, bool]  # its text's order of length, and whether that has digits
    label: str  # as in "Colour: red"

    def has_same_markup(self, other: _Signature) -> bool:
        """Return whether the elements themselves are written alike, whatever they hold."""
        return (
            self.tag == other.tag
            and self.name == other.name
            and self.is_struck == other.is_struck
            and self.classes == other.classes
        )


def children_of(element: Element) -> list[Element]:
    """Return the children that may hold a value. A hidden one may, if it is microdata or keeps a cell's place."""
    return [
        child
        for child in element
        if type(child) is Element and child.tag not in SKIPPED
        if not is_hidden(child) or child.tag == "td" or child.attr("itemprop")
    ]


def is_struck(element: Element) -> bool:
    """Return whether an element holds a value that no longer applies, such as the price before a sale."""
    return element.tag in _STRUCK_TAGS or _is_struck_class(element.attr("class"))


@lru_cache(maxsize=4096)
def _is_struck_class(classes: str | None) -> bool:
    return bool(classes and _STRUCK_CLASS.search(classes.lower()))


def align(parent: Slot | None, children: Mapping[int, Sequence[Element]]) -> list[Slot]:
    """Return the slots, in order, into which each record's `children` fall."""
    if _is_uniform(children):
        columns = islice(zip(*children.values(), strict=True), MAX_CHILDREN)
        slots = [Slot(parent, dict(zip(children, elements, strict=True))) for elements in columns]
    else:
        slots = _match(parent, children)
    for previous, slot in pairwise(slots):
        slot.previous = previous
    return slots


def _match(parent: Slot | None, children: Mapping[int, Sequence[Element]]) -> list[Slot]:
    alike: dict[tuple[_Signature, ...], list[int]] = defaultdict(list)
    for index, elements in children.items():
        alike[tuple(map(_signature, elements[:MAX_CHILDREN]))].append(index)
    template: list[tuple[_Signature, Slot]] = []
    for signatures, indexes in sorted(alike.items(), key=lambda item: (-len(item[0]), -len(item[1]))):
        for place, slot in enumerate(_merge(template, signatures, parent)):
            slot.elements.update((index, children[index][place]) for index in indexes)
        del template[2 * MAX_CHILDREN :]
    return [slot for _, slot in template]


def _is_uniform(children: Mapping[int, Sequence[Element]]) -> bool:
    """Return whether the children can be matched by their places alone, as the cells of a full table can."""
    forms = (
        [e.tag if e.tag in ("td", "th") else (e.tag, e.attr("class")) for e in elements]
        for elements in children.values()
    )
    form = next(forms)
    return (len(set(form)) == len(form) or set(form) <= {"td", "th"}) and all(other == form for other in forms)


def _signature(element: Element) -> _Signature:
    classes, name = _read_classes(element.attr("class"))
    text = " ".join(element.text[:200].split())
    label, colon, _ = text[:_MAX_LABEL].partition(":")
    if element.tag == "dd" and (term := next((e for e in element.previous_siblings if isinstance(e, Element)), None)):
        label, colon = collapse(term.text[:_MAX_LABEL]), ":" * (term.tag == "dt")
    elif element.tag == "dt":
        colon = ":"
    return _Signature(
        element.tag,
        element.attr("itemprop") or name,
        is_struck(element),
        classes,
        frozenset((part.tag, part.attr("class")) for part in islice(element.iter_elements(), _PARTS)),
        _pattern(text),
        (len(text).bit_length() // 2, any(map(str.isdigit, text))),
        label if colon and not label[-1:].isdigit() else "",
    )


@lru_cache(maxsize=4096)
def _read_classes(written: str | None) -> tuple[frozenset[object], str | None]:
    """Return an element's classes, and the name that they give to what it holds."""
    classes = (written or "").split()
    return frozenset(classes), class_name(classes, known_only=True)


def _pattern(text: str) -> str:
    """Return the kind of a text, or for a quantity such as "3 beds" the start of its unit."""
    kind = kind_of(text)
    quantity = kind == "text" and _QUANTITY.fullmatch(text)
    return quantity[1] if quantity else kind


@lru_cache(maxsize=4096)
def _similarity(a: _Signature, b: _Signature) -> float:
    """Return how well two elements match. Zero forbids the match."""
    is_same_name = a.name is not None and a.name == b.name
    is_same_class = bool(a.classes) and a.classes == b.classes
    if a.is_struck != b.is_struck or not (a.tag == b.tag or is_same_name or is_same_class):
        return 0
    shared_classes, shared_parts = jaccard(a.classes, b.classes), jaccard(a.parts, b.parts)
    if not is_same_name and a.tag not in ("td", "img"):
        if a.name and b.name and not shared_classes:
            return 0
        if (a.classes or b.classes) and not shared_classes and shared_parts < _SIMILAR_PARTS and a.tag != "a":
            return 0
    by_markup = _ANY_MATCH + _SAME_NAME * is_same_name + _SAME_CLASSES * shared_classes + _SAME_PARTS * shared_parts
    by_text = _SAME_LABEL * (a.label == b.label) + _SAME_KIND * (a.kind == b.kind) + _SAME_SIZE * (a.size == b.size)
    return by_markup + by_text


def _merge(
    template: list[tuple[_Signature, Slot]], signatures: Sequence[_Signature], parent: Slot | None
) -> list[Slot]:
    """Return a slot for each signature, and insert those that are new into `template`."""
    scores = [[_similarity(known, signature) for signature in signatures] for known, _ in template]
    # best[i][j] is the greatest total for template[i:] and signatures[j:].
    best = [[0.0] * (len(signatures) + 1) for _ in range(len(template) + 1)]
    for i in reversed(range(len(template))):
        for j in reversed(range(len(signatures))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + scores[i][j])
    matched: dict[int, int] = {}
    i = j = 0
    while i < len(template) and j < len(signatures):
        if scores[i][j] and best[i][j] == best[i + 1][j + 1] + scores[i][j]:
            matched[j] = i
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    # An element may also have moved, as when a sale price comes before the old one in some records only.
    for j, signature in enumerate(signatures):
        if j not in matched and signature.classes:
            same = (i for i, (known, _) in enumerate(template) if known.has_same_markup(signature))
            if (moved := next((i for i in same if i not in matched.values()), None)) is not None:
                matched[j] = moved
    slots = [template[matched[j]][1] if j in matched else Slot(parent) for j in range(len(signatures))]
    place = 0
    for j, slot in enumerate(slots):
        if j not in matched:
            template.insert(place, (signatures[j], slot))
        place = 1 + next(i for i, (_, known) in enumerate(template) if known is slot)
    return slots
