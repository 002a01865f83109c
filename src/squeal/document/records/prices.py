"""Prices that are spread over several elements."""

from __future__ import annotations

import re

from turbohtml import Element

from squeal.document.records.alignment import children_of, is_struck
from squeal.document.records.kinds import is_price
from squeal.document.visible import collapse, one_line

_PRICE_WORDS = 6  # at most


def is_split_price(element: Element) -> bool:
    """Return whether an element holds one price, whose currency or cents are styled apart."""
    if not is_price(" ".join(element.text.split(None, _PRICE_WORDS))[:100].strip()):
        return False
    parts = [collapse(child.text) for child in children_of(element)]
    return bool(parts) and (_has_cents(element) or not any(map(is_price, parts)))


def price_text(element: Element) -> str:
    """Return a price as one text. Raised cents get the decimal point that their position stood for."""
    if not _has_cents(element):
        return one_line(element)
    return re.sub(r"(?<=\d)[.,]? ?(?=\d\d\D*$)", ".", collapse(element.text), count=1)


def is_not_current_price(element: Element) -> bool:
    """Return whether an element holds an old price, or something other than a price."""
    return is_struck(element) or not is_price(one_line(element))


def _has_cents(element: Element) -> bool:
    return any(child.tag == "sup" and re.fullmatch(r"\d\d", child.text) for child in children_of(element))
