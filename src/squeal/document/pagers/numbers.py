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
_NUMBER = r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?"  # noqa: RUF001
_LABEL = re.compile(rf"\W{{0,3}}(?:(?:{PAGE_WORDS}) ?)?{_NUMBER}\W{{0,3}}", re.IGNORECASE)
_IN_TEXT = re.compile(_NUMBER)
# These bound the work for each link, and are well above what pagers need.
_MAX_LEVELS = 4
_MAX_NODES = 1000


class Number(NamedTuple):
    first: int
    last: int
    link: Element | None  # None for the number of the page itself

    def follows(self, other: Number) -> bool:
        return self.first == other.last + 1


def number_in(label: str) -> int | None:
    """Return the page number that is all of a label."""
    found = _LABEL.fullmatch(label)
    return int(found[1]) if found else None


def places(labels: Mapping[Element, str]) -> dict[Element, int]:
    """Return how many places after the current page each numbered link stands; a negative number if it is before.

    `labels` has the links that lead to other pages.
    """
    found: dict[Element, int] = {}
    seen: set[Element] = set()
    for link, label in labels.items():
        if number_in(label) is not None:
            for box in islice(link.ancestors, _MAX_LEVELS):
                if not isinstance(box, Element):
                    break
                if box not in seen:
                    seen.add(box)
                    found.update(_places_in(_numbers(box, labels)))
                if link in found:
                    break
    return found


def _numbers(box: Element, labels: Mapping[Element, str]) -> Iterator[Number]:
    pending = list(islice(box, _MAX_NODES))[::-1]
    for _ in range(_MAX_NODES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, Text):
            if not any(map(str.isalpha, node.data)) or len(node.data.split()) <= 6:
                yield from (_number(found, None) for found in _IN_TEXT.finditer(node.data[:100]))
        elif isinstance(node, Element) and node in labels:
            if found := _LABEL.fullmatch(labels[node]):
                yield _number(found, None if is_current(node) else node)
        elif isinstance(node, Element) and node.tag not in ("select", "script", "style"):
            pending += list(islice(node, _MAX_NODES))[::-1]


def _number(found: re.Match[str], link: Element | None) -> Number:
    return Number(int(found[1]), int(found[2] or found[1]), link)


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
