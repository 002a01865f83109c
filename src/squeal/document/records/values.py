"""A column of values, and the places in a template that give one value whatever their parts."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import filterfalse, islice
from typing import Literal

from turbohtml import Element

from squeal.document.records.alignment import Slot
from squeal.document.records.names import class_name
from squeal.document.records.prices import is_split_price, price_text
from squeal.document.visible import HEADINGS, collapse, one_line


@dataclass(eq=False)
class Column:
    """The values that one place in the template has, by the record's index."""

    slot: Slot
    role: Literal["text", "link", "image"]
    values: dict[int, str]
    attribute: str | None = None
    label: str | None = None  # what the record itself calls it, as in "Colour: red"

    @property
    def is_constant(self) -> bool:
        return len(self.values) > 1 and len(set(self.values.values())) == 1


def as_one_value(slot: Slot, children: dict[int, list[Element]]) -> Column | None:
    """Return the slot's column if its value is in an attribute, or is one thing although it has parts."""
    elements = slot.elements.values()
    for attribute in ("datetime", "content"):
        if all(element.attr(attribute) for element in elements):
            return _attribute_column(slot, attribute)
    if not any(element.text.strip() for element in elements):
        return _wordless_value(slot) if slot.parent else None
    if any(_is_cut_short(element) for element in elements) and all(element.attr("title") for element in elements):
        return _attribute_column(slot, "title")
    if children and slot.parent and _holds_for_most(is_split_price, elements):
        return Column(slot, "text", slot.read(price_text))
    if slot.first.tag in HEADINGS | {"a"} and any(map(_is_split_into_words, children.values())):
        return Column(slot, "text", slot.read(one_line))
    return None


def _attribute_column(slot: Slot, attribute: str) -> Column:
    return Column(slot, "text", slot.read(lambda element: collapse(element.attr(attribute) or "")), attribute)


def _holds_for_most(test: Callable[[Element], bool], elements: Collection[Element]) -> bool:
    """Return whether more than half of the elements pass a test. It stops as soon as half have failed."""
    failures = filterfalse(test, elements)
    return next(islice(failures, (len(elements) - 1) // 2, None), None) is None


def _wordless_value(slot: Slot) -> Column | None:
    """Return what a named element without text says in other ways, as the stars of a rating do."""
    name = class_name(slot.classes, known_only=True)
    if name is None or not ("rating" in name or "stars" in name):
        return None
    for attribute in ("data-rating", "aria-label", "title"):
        if slot.first.attr(attribute):
            return _attribute_column(slot, attribute)
    varying = slot.read(lambda e: " ".join(c for c in (e.attr("class") or "").split() if c not in slot.classes))
    return Column(slot, "text", varying, "class") if varying else None


def _is_cut_short(element: Element) -> bool:
    if not (title := element.attr("title")):
        return False
    text = collapse(element.text)
    return text.endswith(("...", "…")) and collapse(title).startswith(text.rstrip(".… "))


def _is_split_into_words(children: list[Element]) -> bool:
    return (
        len(children) > 2
        and all(c.tag == "span" and len(c.text.split()) == 1 for c in children)
        and (len({child.attr("class") for child in children}) == 1)
    )
