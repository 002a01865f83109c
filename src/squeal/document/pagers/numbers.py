"""Read rows of page numbers, such as `1 2 [3] 4 … 9`, in which one number stands for the page itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from squeal.document.pagers.labels import PAGE_WORDS
from squeal.document.pagers.markup import is_current

# A page is named by its number, or by the range of its records: 21-40.
_DIGITS = r"(\d{1,3}[,.]\d{3}(?![,.]?\d)|\d{1,6})"
_NUMBER = rf"{_DIGITS}(?: ?[-–] ?{_DIGITS})?"
_LABEL = re.compile(rf"\W{{0,3}}(?:(?:{PAGE_WORDS}) ?)?{_NUMBER}\W{{0,3}}", re.IGNORECASE)
_IN_TEXT = re.compile(_NUMBER)
# These bound the work for each link, and are well above what pagers need.
_MAX_LEVELS = 4
_MAX_NODES = 1000
_MAX_WORDS = 4  # beside a number in a pager, as in "Go to page: 1"; more are prose


class Number(NamedTuple):
    first: int
    last: int
    link: Element | None  # None for the number of the page itself

    def follows(self, other: Number) -> bool:
        return self.first == other.last + 1


def number_in(label: str) -> int | None:
    """Return the page number that is all of a label."""
    found = _LABEL.fullmatch(label)
    return _number(found, None).first if found else None


def places(labels: Mapping[Element, str]) -> dict[Element, int]:
    """Return how many places after the current page each numbered link stands; a negative number if it is before.

    `labels` has the links that lead to other pages.
    """
    found: dict[Element, int] = {}
    seen: set[Element] = set()
    numbered = {link: _link_number(link, label) for link, label in labels.items()}
    for link in (link for link, number in numbered.items() if number):
        for box in islice(link.ancestors, _MAX_LEVELS):
            if isinstance(box, Element) and box not in seen and link not in found:
                seen.add(box)
                found.update(_places_in(_numbers(box, numbered)))
    return found


def _link_number(link: Element, label: str) -> Number | None:
    found = _LABEL.fullmatch(label)
    return _number(found, None if is_current(link) else link) if found else None


def _numbers(box: Element, numbered: Mapping[Element, Number | None]) -> Iterator[Number]:
    pending = list(islice(box, _MAX_NODES))[::-1]
    for _ in range(_MAX_NODES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, Text):
            if len(re.findall(r"[^\W\d]+", node.data[:100])) <= _MAX_WORDS:
                yield from (_number(found, None) for found in _IN_TEXT.finditer(node.data[:100]))
        elif isinstance(node, Element) and node in numbered:
            if number := numbered[node]:
                yield number
        elif isinstance(node, Element) and node.tag not in ("select", "script", "style"):
            pending += list(islice(node, _MAX_NODES))[::-1]


def _number(found: re.Match[str], link: Element | None) -> Number:
    first, last = (int(re.sub("[,.]", "", digits)) for digits in (found[1], found[2] or found[1]))
    return Number(first, last, link)


def _places_in(row: Iterable[Number]) -> Iterator[tuple[Element, int]]:
    runs: list[list[Number]] = []
    for number in row:
        if runs and number.follows(runs[-1][-1]):
            runs[-1].append(number)
        else:
            runs.append([number])
    for run in runs:
        unlinked = [index for index, number in enumerate(run) if number.link is None]
        if len(unlinked) == 1:  # a calendar has many days without a link
            yield from (
                (number.link, index - unlinked[0]) for index, number in enumerate(run) if number.link is not None
            )
