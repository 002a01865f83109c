"""An article as passages: pieces of its sections that are short enough to read as an answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from squeal.document.article import Section

# In UTF-8, since a Chinese character says about as much as three letters. It is what a small embedding model reads.
_BYTES = 700
_SENTENCE = re.compile(r".{1,700}?(?:[.!?] |[。！？]|$)|.{1,700} |.{1,700}")


class Passage(NamedTuple):
    """A section, or a part of a long one."""

    headings: list[str]  # the section's own comes last
    fragment: str | None
    text: str
    starts_section: bool


def split_into_passages(sections: Sequence[Section]) -> list[Passage]:
    """Return the passages of the sections. A heading with nothing under it, not even another, is its own text."""
    passages = []
    above: dict[int, str] = {}
    for section, following in zip_longest(sections, sections[1:]):
        if section.heading:
            above = {level: name for level, name in above.items() if level < section.level}
            above[section.level] = section.heading
        is_leaf = following is None or following.level <= section.level
        text = section.text or (is_leaf and section.heading) or ""
        for number, part in enumerate(_parts(text)):
            passages.append(Passage(list(above.values()), section.fragment, part, number == 0))
    return passages


def _parts(text: str) -> Iterator[str]:
    """Divide a text into parts of about equal size, between lines, or else between the sentences of a long line."""
    size = len(text.encode())
    wanted = size / max(1, round(size / _BYTES))
    part, filled = "", 0
    for line in text.splitlines():
        pieces = _SENTENCE.findall(line) if len(line.encode()) > _BYTES else [line]
        for piece in [*pieces[:-1], pieces[-1] + "\n"]:
            length = len(piece.encode())
            if part and filled + length / 2 > wanted:
                yield part.strip()
                part, filled = "", 0
            part, filled = part + piece, filled + length
    if part.strip():
        yield part.strip()
