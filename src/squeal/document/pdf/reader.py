"""The parts of a PDF, all of which come from its `Extract`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from html import escape
from itertools import groupby

from squeal import urls
from squeal.document.article import Article, Section
from squeal.document.base import Document, Facts, LinkRow, link_row
from squeal.document.occurrences import Occurrence, Scan
from squeal.document.pdf import extraction
from squeal.document.pdf.fragments import Destinations
from squeal.document.pdf.model import Block, Extract
from squeal.document.readers import read_html
from squeal.document.visible import shorten
from squeal.document.worker import in_worker
from squeal.errors import DataError

_DEEPEST_HEADING = 6
_DAY = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
_NOBODY = re.compile(r"\W*(?:unknown|anonymous|unspecified|admin(?:istrator)?|(?:[\w ]+ )?user|owner|author)?\W*", re.I)


class PdfDocument(Document):
    @cached_property
    def extract(self) -> bytes:
        try:
            return in_worker(extraction.extract, self.body)
        except ChildProcessError as error:
            return Extract.of_failure(str(error)).to_bytes()

    @cached_property
    def _pdf(self) -> Extract:
        return Extract.from_bytes(self.extract)

    @property
    def problem(self) -> str | None:
        return self._pdf.problem

    @cached_property
    def facts(self) -> Facts:
        if self._pdf.is_damaged:
            raise DataError(str(self.problem))
        return Facts(None, self.title, self.lang, self.links, resources=[])

    @cached_property
    def title(self) -> str | None:
        return self._pdf.title

    @cached_property
    def lang(self) -> str | None:
        return self._pdf.lang

    @cached_property
    def links(self) -> list[LinkRow]:
        """The links that lead out of the file. The line of each is the number of its page."""
        rows = []
        for link in self._occurrences():
            url, fragment = urls.resolve(self.url, link.reference) or (link.reference, None)
            rows.append(link_row(url, link.anchor, fragment, link.line))
        return rows

    @cached_property
    def text(self) -> str | None:
        return _text(self._blocks()) or None

    @cached_property
    def main_text(self) -> str:
        return self.article.text or ""

    @cached_property
    def markdown(self) -> str | None:
        return _markdown(self._blocks(), self.url) or None

    @cached_property
    def article(self) -> Article:
        return _PdfArticle(self, [block for block in self._blocks() if not block.is_running_head], self._pdf.properties)

    def link_occurrences(self, for_repair: bool) -> Scan:
        return Scan(list(self._occurrences()), self.fragment_names())

    def fragment_names(self) -> set[str] | None:
        return Destinations(self._pdf.destinations, self._pdf.page_count) if self._pdf.page_count else None

    def metadata(self) -> list[tuple[str, str, str]]:
        rows = [("pdf", key.lower(), value) for key, value in self._pdf.properties.items()]
        return [*rows, ("pdf", "pages", str(self._pdf.page_count))] if self._pdf.page_count else []

    def _blocks(self) -> list[Block]:
        if self.problem:
            self.warn(self.problem)
        return self._pdf.blocks

    def _occurrences(self) -> Iterator[Occurrence]:
        for block in self._pdf.blocks:
            yield from (Occurrence(reference, block.page, shorten(anchor)) for reference, anchor in block.links)


class _PdfArticle(Article):
    """A PDF without its running heads and page numbers."""

    def __init__(self, document: Document, blocks: list[Block], properties: dict[str, str]) -> None:
        super().__init__(document)
        self._blocks, self._properties = blocks, properties

    @cached_property
    def text(self) -> str | None:
        return _text(self._blocks) or None

    @cached_property
    def markdown(self) -> str | None:
        return _markdown(self._blocks, self._document.url) or None

    @cached_property
    def author(self) -> str | None:
        author = shorten(self._properties.get("Author", ""))
        return None if _NOBODY.fullmatch(author) else author.replace("; ", ", ")

    @cached_property
    def published(self) -> str | None:
        for key in ("CreationDate", "ModDate"):
            if day := _DAY.match(self._properties.get(key, "")):
                with suppress(ValueError):
                    return date(*map(int, day.groups())).isoformat()
        return None

    @cached_property
    def sections(self) -> list[Section]:
        sections = []
        above: dict[int, str] = {}
        for blocks in self._divided():
            first, markdown = blocks[0], _markdown(blocks, self._document.url)
            fragment = f"page={first.page}"
            if first.heading:
                heading = shorten(first.heading)
                above = {outer: name for outer, name in above.items() if outer < first.level} | {first.level: heading}
                level, path = min(first.level, _DEEPEST_HEADING), " > ".join(above.values())
                sections.append(Section(level, heading, path, fragment, _text(blocks[1:]), markdown))
            elif text := _text(blocks):
                sections.append(Section(0, None, None, fragment, text, markdown))
        return sections

    def _divided(self) -> list[list[Block]]:
        """Return the blocks of each entry of the outline, or of each page if there is none."""
        if not any(block.heading for block in self._blocks):
            return [list(blocks) for _, blocks in groupby(self._blocks, lambda block: block.page)]
        parts: list[list[Block]] = []
        for block in self._blocks:
            if block.heading or not parts:
                parts.append([])
            parts[-1].append(block)
        return parts


def _text(blocks: Iterable[Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text)


def _markdown(blocks: Sequence[Block], url: str) -> str:
    """Return the blocks as Markdown, by way of HTML, so that they are escaped as any page is."""
    return read_html("".join(map(_html, blocks)), url).markdown or ""


def _html(block: Block) -> str:
    if block.heading:
        tag = f"h{min(block.level, _DEEPEST_HEADING)}"
        return f"<{tag}>{escape(block.text or block.heading)}</{tag}>"
    pieces, rest = [], block.text
    for reference, anchor in block.links:
        if anchor and anchor in rest:
            before, _, rest = rest.partition(anchor)
            pieces.append(f'{escape(before)}<a href="{escape(reference)}">{escape(anchor)}</a>')
    return f"<p>{''.join(pieces)}{escape(rest)}</p>"
