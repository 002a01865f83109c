"""Put included files into a page's text, and trace the links of the whole back to the files that hold them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.disk import text_of
from squeal.apps.check.generators.base import Generator
from squeal.document.occurrences import Lines, Occurrence, Spelling
from squeal.errors import DataError
from squeal.formats.markup.markdown import Markdown, without_unused_definitions

MAX_INCLUDES = 10_000  # in one page


class Part(NamedTuple):
    """A stretch of a file, to be included."""

    file: Path
    start: int = 0
    end: int | None = None


class Include(NamedTuple):
    """A directive, and what takes its place."""

    start: int
    end: int
    parts: list[Part]
    indent: str = ""
    link: Occurrence | None = None  # to the file, if that is to be checked
    is_complete: bool = True  # false if it brings in text that cannot be read here


FindIncludes = Callable[[Path, str], Iterable[Include]]  # in a file with this text


class _Piece(NamedTuple):
    file: Path
    start: int
    text: str


class Spliced:
    """A page with all that it includes."""

    def __init__(self, page: Path, text: str, find: FindIncludes, appended: Iterable[Path] = ()) -> None:
        self.is_complete = True
        self._page, self._find, self._texts, self._count = page, find, {page: text}, 0
        self._directives: list[tuple[Path, Occurrence]] = []
        self._pieces = list(self._expanded(Part(page), "", ()))
        for file in appended:
            self._pieces += _Piece(file, 0, "\n\n"), *self._expanded(Part(file), "", ())
        self.text = "".join(piece.text for piece in self._pieces)

    def links_by_file(self, markdown: Markdown, last_wins: bool = False) -> dict[Path, list[Occurrence]]:
        """Place the links of the whole text in their files, with those of the directives.

        An included file may serve several pages, or readers of the repository, so its links get no spelling to repair.
        `last_wins` says which counts of two definitions of one label.
        """
        starts = [0, *accumulate(len(piece.text) for piece in self._pieces)]
        whole, lines = Lines(self.text), {file: Lines(text) for file, text in self._texts.items()}
        placed = list(self._directives)
        for link in without_unused_definitions(markdown.links, markdown.used_labels, last_wins):
            spelling = link.spelling
            offset = spelling.start if spelling else max(whole.starts[link.line] - 2, 0)
            index = bisect_right(starts, offset, hi=len(self._pieces)) - 1
            file, shift = self._pieces[index].file, self._pieces[index].start - starts[index]
            spelling = spelling and Spelling(spelling.start + shift, spelling.end + shift, spelling.syntax)
            placed.append((file, link._replace(line=lines[file].number(offset + shift), spelling=spelling)))
        by_file: dict[Path, list[Occurrence]] = {file: [] for file in self._texts}
        for file, link in sorted(dict.fromkeys(placed), key=lambda each: each[1].line):
            by_file[file].append(link if file == self._page else link._replace(spelling=None))
        return by_file

    def _expanded(self, part: Part, indent: str, within: tuple[Part, ...]) -> Iterator[_Piece]:
        if part in within:
            return
        self._count += 1
        if self._count > MAX_INCLUDES or len(within) > 100:
            raise DataError(f"cannot read {self._page}: its includes are too many or too deeply nested")
        if part.file not in self._texts:
            self._texts[part.file] = text_of(part.file)
        text = self._texts[part.file]
        copied, end = part.start, len(text) if part.end is None else part.end
        for include in sorted(self._find(part.file, text), key=lambda include: include.start):
            if copied <= include.start and include.end <= end:
                yield from _indented(_Piece(part.file, copied, text[copied : include.start]), indent)
                for inner in include.parts:
                    yield from self._expanded(inner, indent + include.indent, (*within, part))
                if include.link:
                    self._directives.append((part.file, include.link))
                self.is_complete &= include.is_complete
                copied = include.end
        yield from _indented(_Piece(part.file, copied, text[copied:end]), indent)


class SplicingGenerator(Generator):
    """A generator whose `scan` splices each page, and notes the links of the included files in `parts`."""

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self.parts: dict[Path, dict[Path, list[Occurrence]]] = {}  # by page, then by included file

    def pages(self) -> Iterable[Path]:
        """Give the Markdown files that are built."""
        raise NotImplementedError

    def included(self, page: Path) -> Iterable[tuple[Path, list[Occurrence]]]:
        return [(file, links) for file, links in self.parts.get(page, {}).items() if links]

    def is_included(self, path: Path) -> bool:
        return path in self._partials

    @cached_property
    def readable_pages(self) -> list[Path]:
        pages = []
        for page in self.pages():
            with suppress(DataError):  # which is reported when that page is checked
                self.scanned(page)
                pages.append(page)
        return pages

    @cached_property
    def _partials(self) -> set[Path]:
        return {file for page in self.readable_pages for file in self.parts.get(page, ())}


def lines_of(file: Path, first: int | None, last: int | None) -> Part:
    """Return the lines from `first` to `last`, counted from 1. A negative number counts from the end."""
    starts = Lines(text_of(file)).starts
    start, stop, _ = slice(first - 1 if first and first > 0 else first, last).indices(len(starts) - 1)
    return Part(file, starts[start], starts[max(start, stop)])


def _indented(piece: _Piece, indent: str) -> Iterator[_Piece]:
    if not indent:
        yield piece
        return
    start = piece.start
    for line in piece.text.splitlines(keepends=True):
        yield _Piece(piece.file, start, line + indent * line.endswith("\n"))
        start += len(line)
