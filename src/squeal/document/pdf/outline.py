"""Find the line at which each entry of a PDF's outline starts its section."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from squeal.document.pdf.model import Bookmark, Line

_MAX_HEADING_LINES = 4
# What a page or an outline may put before a heading: "2.1", "A.3", "IV.", "Chapter 2".
_NUMBER = re.compile(r"(?:\w+ )??(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]? ")
_NOT_LETTERS = re.compile(r"[\W_]+")


def mark_sections(pages: Sequence[list[Line]], bookmarks: Iterable[Bookmark]) -> None:
    """Give each bookmark to a line: the one that prints its title, or else the first one below its destination."""
    for bookmark in bookmarks:
        if bookmark.page > len(pages):
            continue
        page = pages[bookmark.page - 1]
        below = [number for number, line in enumerate(page) if _is_below(line, bookmark)]
        if heading := _printed_title(page, below, bookmark):
            for line in heading:
                line.is_heading = True
            heading[0].bookmarks += (bookmark,)
        elif below:
            page[below[0]].bookmarks += (bookmark,)
        else:  # its text starts on the next page
            page.append(Line("", bookmark.page, 0, 0, 0, 0, True, False, [], bookmarks=(bookmark,)))


def _is_below(line: Line, bookmark: Bookmark) -> bool:
    """Return whether a line is in the view that a bookmark opens, which may begin at its heading's baseline."""
    is_lower = bookmark.y is None or line.baseline <= bookmark.y + line.size / 2
    return bool(line.text) and is_lower and (bookmark.x is None or line.right >= bookmark.x)


def _printed_title(page: Sequence[Line], below: Sequence[int], bookmark: Bookmark) -> Sequence[Line]:
    """Return the lines that spell a bookmark's title. Some destinations are just under their heading."""
    wanted = _spellings(bookmark.title)
    nearest = below[0] if below else len(page)
    before = range(max(0, nearest - _MAX_HEADING_LINES), nearest)
    matches = []
    for start in (*below[:1], *reversed(before), *below[1:]):
        for end in range(start + 1, min(start + _MAX_HEADING_LINES, len(page)) + 1):
            if page[end - 1].is_heading:
                break
            if wanted & _spellings(" ".join(line.text for line in page[start:end])):
                matches.append(page[start:end])
                break
        if matches and bookmark.y is not None:
            break
    # With no place to go by, the largest is the heading, and the others may be running heads.
    return max(matches, key=lambda lines: lines[-1].size, default=())


def _spellings(title: str) -> set[str]:
    """Return the letters and digits of a title, with its number and without."""
    number = _NUMBER.match(title)
    return {_NOT_LETTERS.sub("", text).casefold() for text in (title, title[number.end() if number else 0 :])} - {""}
