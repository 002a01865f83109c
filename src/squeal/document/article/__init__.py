"""A page without its frame, and who wrote it when. This module is cheap to import: it needs no parser."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from squeal.document.base import Document


class Section(NamedTuple):
    """A heading and what follows it. The text before an article's first heading has level 0."""

    level: int
    heading: str | None
    path: str | None
    fragment: str | None
    text: str
    markdown: str


class ExtractedArticle(NamedTuple):
    """A page without its frame, as in the relation `article`."""

    title: str | None
    text: str | None
    markdown: str | None
    author: str | None
    published: str | None
    image: str | None


class Article:
    """The article of a document that has no frame, such as plain text: all of it.

    Each part is worked out when it is asked for. A type that knows more has a subclass.
    """

    def __init__(self, document: Document) -> None:
        self._document = copy(document)  # which does not refer to this, so both are freed without the garbage collector

    @cached_property
    def title(self) -> str | None:
        return self._document.title

    @cached_property
    def text(self) -> str | None:
        return self._document.text

    @cached_property
    def markdown(self) -> str | None:
        return self._document.markdown

    @cached_property
    def sections(self) -> list[Section]:
        return [Section(0, None, None, None, self.text, self.markdown or self.text)] if self.text else []

    @cached_property
    def plain_sections(self) -> list[Section]:
        """The same sections, whose Markdown may be left out."""
        return self.sections

    @cached_property
    def finest_sections(self) -> list[Section]:
        """The sections, divided further wherever a fragment leads to an entry. Their Markdown may be left out."""
        return self.sections

    @cached_property
    def author(self) -> str | None:
        return None

    @cached_property
    def published(self) -> str | None:
        return None

    @cached_property
    def image(self) -> str | None:
        return None

    def markdown_at(self, fragment: str) -> str | None:
        """Return the part that a fragment leads to, with the parts below it. None if no part begins there."""
        return markdown_of_section(self.sections, fragment)

    def extracted(self) -> ExtractedArticle:
        return ExtractedArticle(self.title, self.text, self.markdown, self.author, self.published, self.image)


def markdown_of_section(sections: Sequence[Section], fragment: str) -> str | None:
    """Return the Markdown from the first section with this fragment up to the next that is not below it."""
    start = next((number for number, section in enumerate(sections) if section.fragment == fragment), None)
    if start is None:
        return None
    chosen = [sections[start]]
    for section in sections[start + 1 :]:
        is_below = section.level > chosen[0].level > 0
        shares_text = section.level == chosen[0].level and not any(one.text for one in chosen)  # as synonyms do
        if not (is_below or shares_text or section.fragment == fragment):
            break
        chosen.append(section)
    return "\n\n".join(section.markdown for section in chosen)
