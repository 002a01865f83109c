"""Each change of the counters that place a link under headings and in lists."""

from __future__ import annotations

from squeal.document.outline import LISTS, Outline
from squeal.document.source import Source
from squeal.document.visible import HEADINGS, label


def headers(body: bytes, encoding: str) -> list[tuple[str, int | None, int, str]]:
    """(hstruct, start offset, level, text) of each heading."""
    source = Source(body, encoding)
    outline = Outline()
    rows = []
    for heading in source.tree.iter_elements(HEADINGS):
        level = int(heading.tag[1])
        outline.add_heading(level)
        rows.append((outline.hstruct, source.start(heading), level, label(heading, stop_at=HEADINGS)))
    return rows


def lists(body: bytes, encoding: str) -> list[tuple[str, int | None]]:
    """(lstruct, offset from which it holds), at the start and at the end of each list."""
    source = Source(body, encoding)
    outline = Outline()
    rows: list[tuple[str, int | None]] = []
    closings: list[tuple[str, int | None]] = []  # one for each open list, outermost first
    for element in source.tree.iter_elements(LISTS):
        outside = outline.place_of(element)
        outline.add_list(element)
        inside = outline.place_of(element)
        if inside.lists == outside.lists:
            continue  # deeper than there are counters
        while len(closings) > len(outside.lists):
            rows.append(closings.pop())
        rows.append((inside.lstruct, source.start(element)))
        closings.append((outside.lstruct, source.end(element)))
    return rows + closings[::-1]
