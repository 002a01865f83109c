from collections.abc import Collection

from squeal.document import Document
from squeal.document.article import ExtractedArticle
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _rows(document: Document, columns: Collection[str]) -> Rows:
    if not document.has("text"):
        return []
    if not document.article.text:
        document.warn("it has no text")
    return [[getattr(document.article, name) if name in columns else None for name in ExtractedArticle._fields]]


ARTICLE = page_part(
    "article",
    "A page without its frame: the story, thread, product or chapter, less menus, sidebars and footers.",
    [
        Column("title", "TEXT", "the headline, without the site's name"),
        Column("text", "TEXT", "the text, with a line for each block"),
        Column("markdown", "TEXT", "the same as Markdown"),
        Column("author", "TEXT", "who wrote it, with commas between names"),
        Column("published", "TEXT", "the day of publication as YYYY-MM-DD; of the last update if it shows no other"),
        Column("image", "URL", "its main picture"),
    ],
    _rows,
    part="text",
    is_kept=True,
)
