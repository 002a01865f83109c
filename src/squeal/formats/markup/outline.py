"""What a Sphinx page defines and refers to, whichever of the two syntaxes it is written in."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

from squeal.document.occurrences import Lines, Occurrence, Spelling, Syntax

Kind = Literal[
    "doc",  # a document's name, which has no suffix
    "entry",  # of a toctree
    "glob",  # an entry with wildcards
    "label",
    "term",
    "name",  # reStructuredText's `name`_, of a target on the same page
    "any",
    "markdown",  # the destination of a link in MyST
    "anchor",  # one that is only a fragment, and has words of its own
    "undefined",  # a `[text][label]`, until its definition is found
    "file",  # a path among the sources
    "image",
    "url",  # an address that reaches the built page as it is written
    "object",  # code, or whatever else only a build can resolve
]


class Line(NamedTuple):
    """A line of a file, less the indentation and markers of the blocks around it."""

    offset: int
    text: str

    @property
    def indent(self) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs())

    def after(self, count: int) -> Line:
        return Line(self.offset + count, self.text[count:])

    def stripped(self) -> Line:
        return self.after(len(self.text) - len(self.text.lstrip()))


def split_lines(text: str, start: int = 0) -> list[Line]:
    lines = re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text)
    return [Line(start + line.start(), line[1].rstrip()) for line in lines if line[0]]


class Passage:
    """Lines that are read as one text, whose characters can be traced back to the file."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.text = "\n".join(line.text for line in lines)
        self._lines = lines
        self._starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._offset(start), self._offset(end)

    def _offset(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        return self._lines[index].offset + position - self._starts[index]


class Reference(NamedTuple):
    kind: Kind
    target: str
    file: Path  # where it is written, which may be a file that the page includes
    span: tuple[int, int]  # of the target
    folder: Path  # where a relative path starts
    via: str = ""  # the role or directive
    words: str = ""
    syntax: Syntax = "verbatim"
    is_in_table: bool = False

    def occurrence(self, lines: Lines, kind: str = "") -> Occurrence:
        """Give a link in a ruled table no spelling to repair, since one of another length would spoil the table."""
        spelling = None if self.is_in_table else Spelling(*self.span, self.syntax)
        return Occurrence(self.target, lines.number(self.span[0]), self.words, spelling, kind)


@dataclass
class Outline:
    """One page, with all that it includes."""

    references: list[Reference] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)  # which every page can refer to
    names: set[str] = field(default_factory=set)  # which only this page can
    terms: set[str] = field(default_factory=set)
    titles: list[str] = field(default_factory=list)
    headings: list[tuple[str, int]] = field(default_factory=list)  # the words and level from which MyST makes slugs
    definitions: set[str] = field(default_factory=set)  # the labels of Markdown's `[label]: address`
    used_labels: set[str] = field(default_factory=set)  # and those of its `[text][label]`
    front_matter: str = ""
    html_ids: set[str] = field(default_factory=set)
    directives: set[str] = field(default_factory=set)
    arguments: set[str] = field(default_factory=set)  # of directives, which may name what they describe
    generated_folders: set[Path] = field(default_factory=set)
    parts: set[Path] = field(default_factory=set)  # the files that it includes
    unread: list[str] = field(default_factory=list)  # included files that are not there

    def ids(self) -> set[str]:
        """Return the ids that the built page gets from its own text."""
        terms = {"term-" + re.sub(r"[^\w.]+", "-", term).strip("-") for term in self.terms}
        return self.html_ids | terms | set(map(make_id, (*self.labels, *self.names, *self.titles)))


def normal_name(name: str) -> str:
    return " ".join(name.lower().split())


def make_id(name: str) -> str:
    """Return the id that docutils gives to a title or a label."""
    spelled_out = name.lower().translate(_WITHOUT_DECOMPOSITION)
    plain = unicodedata.normalize("NFKD", spelled_out).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain).lstrip("-0123456789").rstrip("-")


_WITHOUT_DECOMPOSITION = str.maketrans(
    {"ß": "sz", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ħ": "h", "ł": "l", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
