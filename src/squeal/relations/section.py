from collections.abc import Collection

from squeal.document import Document
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _rows(document: Document, columns: Collection[str]) -> Rows:
    if not document.has("text"):
        return []
    sections = document.article.sections if "markdown" in columns else document.article.plain_sections
    if not sections:
        document.warn("it has no text")
    return [(position, *section) for position, section in enumerate(sections, 1)]


SECTION = page_part(
    "section",
    "A page's article, split at its headings. What comes before the first heading is a section too.",
    [
        Column("position", "INTEGER", "from 1"),
        Column("level", "INTEGER", "1 to 6, as in h1 to h6; 0 before the first heading"),
        Column("heading", "TEXT", "the heading's text"),
        Column("path", "TEXT", "the headings above it and its own, joined by ' > '"),
        Column("fragment", "TEXT", "the id that leads to it, without the #; null if the page has none"),
        Column("text", "TEXT", "the text after the heading, up to the next heading of any level"),
        Column("markdown", "TEXT", "the heading and that text as Markdown"),
    ],
    _rows,
    part="text",
    is_kept=True,
)
