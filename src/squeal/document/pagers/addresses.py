"""What two URLs say about the order of their pages, by the page numbers and offsets in them."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal, NamedTuple

from squeal import urls

Unit = Literal["page", "offset"]

_UNITS: dict[Unit, re.Pattern[str]] = {
    "page": re.compile(
        r"p|pg|pn|pag|pagen|paged|pagina|seite|sayfa|strona|strana|sida|sivu|oldal|trang|halaman"
        r"|(?:c|cur|curr|current|product|list|start)?page(?:no|nr|num|number|index)?"
    ),
    "offset": re.compile(r"\w*offset|\w*start(?:at|index|row)?|st|skip|from|first|begin"),
}
_TOKEN = re.compile(r"[0-9]+|[^\W0-9_]+")
_NAME = re.compile(r"(?:^|[/?&;,])([^/?&;,=]{0,40})=$|([^\W0-9_]{1,20})[-_/:]?$")
_SIZES = re.compile(r"per.?page|page.?size")
_CURSOR = re.compile(r"[?&](?:after|cursor|continue|max_id|next|page_?token)=")
_NOISE = frozenset({"index", "default", "html", "htm", "shtml", "php", "asp", "aspx"})
_MAX_DIGITS = 6  # a longer number is an id or a time
_MAX_LENGTH = 2000  # characters of a URL that are read


class Address(NamedTuple):
    """A URL as its page number or offset, if it names one, and the words and other numbers that name the list."""

    unit: Unit | None
    number: int | None
    tokens: Counter[str]
    path: str
    has_cursor: bool  # whether it names the record after which its page starts


def read_address(url: str) -> Address:
    """Take a URL apart.

    >>> read_address("http://a.test/lamps/page/3/?sort=price")[:3]
    ('page', 3, Counter({'lamps': 1, 'sort': 1, 'price': 1}))
    """
    text = "/" + re.sub(r"^[^/?]*", "", urls.page_key(url[:_MAX_LENGTH])).lower()
    rest, unit, number = text, None, None
    for digits in re.finditer(rf"(?<![0-9])[0-9]{{1,{_MAX_DIGITS}}}(?![^\W_])", text):
        name = _NAME.search(text, max(0, digits.start() - 42), digits.start())
        if name and (found := _unit_of(name[1] or name[2] or "")) and (found == "page" or unit != "page"):
            rest, unit, number = f"{text[: name.start()]} {text[digits.end() :]}", found, int(digits[0])
    tokens = Counter(token for token in _TOKEN.findall(rest) if token not in _NOISE)
    return Address(unit, number, tokens, text.partition("?")[0], bool(_CURSOR.search(text)))


def _unit_of(name: str) -> Unit | None:
    words = re.findall(r"[a-z]+", name)
    if not words or _SIZES.search(name):
        return None
    spellings = "".join(words), words[-1]
    return next((unit for unit, pattern in _UNITS.items() if any(map(pattern.fullmatch, spellings))), None)


Step = Literal["next", "later", "earlier", "alike"]


def _query_moves_on(own: Address, other: Address) -> bool:
    """Return whether only the query may count the pages, because the path has the number, as in `/p1?o=20`."""
    is_in_path = read_address(f"http://host{own.path}").number == own.number
    return is_in_path and (other.has_cursor or any(map(str.isdigit, other.tokens - own.tokens)))


def step_between(own: Address, other: Address) -> Step | None:
    """Return where `other` stands from `own`, or None if it does not seem to be a page of the same list.

    "later" is a step that may be larger than one page, "earlier" also the same page, and
    "alike" a URL that differs only in its query or in one number.
    """
    lost, gained = own.tokens - other.tokens, other.tokens - own.tokens
    is_same_list = not lost and not gained
    if own.unit and (own.path, own.number) == (other.path, other.number) and _query_moves_on(own, other):
        return "alike"
    if (
        other.unit
        and other.number is not None
        and (is_same_list or own.path == other.path or (own.tokens and not lost))
    ):
        current = own.number if own.unit == other.unit and own.number is not None else int(other.unit == "page")
        if other.number == current + 1 and other.unit == "page":
            return "next" if is_same_list else "later"
        if other.number > current:
            return "later" if other.unit == "offset" else None  # a leap, or `p` is the id of a post
        # Without a number, a list that counts from 0 goes on with 1.
        return "alike" if other.number == current == 1 and own.unit is None else "earlier"
    if other.has_cursor and own.path == other.path:
        return "later"
    if is_same_list and own.unit and not other.unit and own.number:
        return "earlier"
    differs_in_a_number = lost.total() <= 1 and gained.total() == 1 and all(map(str.isdigit, lost + gained))
    return "alike" if differs_in_a_number or own.path == other.path else None
