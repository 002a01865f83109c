"""What is taken out of a PDF, as plain data. Pages count from 1, and lengths are points from the bottom left."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import NamedTuple

SOFT_HYPHEN = "\u00ad"  # ends a line that ends in the middle of a word


class Link(NamedTuple):
    reference: str  # as written, so it may be relative
    anchor: str


class Bookmark(NamedTuple):
    """An entry of the outline, and the place that it leads to."""

    level: int
    title: str
    page: int
    x: float | None
    y: float | None


@dataclass(slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float  # of the font
    is_upright: bool
    in_margin: bool  # near the top or the bottom of the page
    links: list[Link]
    is_running_head: bool = False  # or a foot, or a page number
    is_heading: bool = False  # it spells the title of the last bookmark, or a part of it
    bookmarks: tuple[Bookmark, ...] = ()  # those that lead here


class Block(NamedTuple):
    """A paragraph, a running head, or the start of a section, whose text is its heading as the page prints it."""

    page: int
    text: str
    links: list[Link]
    is_running_head: bool = False
    level: int = 0  # from 1 at the start of a section
    heading: str | None = None  # as the outline has it


class Extract(NamedTuple):
    page_count: int  # 0 if the file could not be opened
    blocks: list[Block]
    destinations: list[str]  # their names
    properties: dict[str, str]  # the document information dictionary
    title: str | None = None
    lang: str | None = None
    problem: str | None = None  # why some or all of the text is missing
    is_damaged: bool = False  # beyond reading

    @classmethod
    def of_failure(cls, problem: str, is_damaged: bool = True) -> Extract:
        return cls(0, [], [], {}, problem=problem, is_damaged=is_damaged)

    @classmethod
    def from_bytes(cls, data: bytes) -> Extract:
        page_count, rows, *rest = json.loads(data)
        blocks = [Block(page, text, list(map(Link._make, links)), *role) for page, text, links, *role in rows]
        return cls(page_count, blocks, *rest)

    def to_bytes(self) -> bytes:
        return json.dumps(self, ensure_ascii=False, separators=(",", ":")).encode()
