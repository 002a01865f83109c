"""The text that stands for a whole page, and the vectors of stored pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squeal.embeddings.embedder import Embedder, Text
from squeal.mining.terms import language_of
from squeal.store.bodies import load_documents
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.mining.dense import Vectors

_LENGTH = 800  # characters, which is a little more than a model reads
_PROSE = 12  # words in a line; shorter ones are mostly labels, captions and breadcrumbs


def page_text(document: Document) -> str:
    """Return a page's title and lead: its first paragraphs, and after them its short lines if there is room.

    It is empty for a page without text, or in another language than English, which the default model cannot read.
    """
    if not document.has_text:
        return ""
    lines = sorted(document.main_text.splitlines(), key=lambda line: line.count(" ") + 1 < _PROSE)
    text = "\n".join([document.title or "", *lines])[:_LENGTH].strip()
    return text if _is_english(text, document.lang) else ""


def page_vectors(embedder: Embedder, store: Store, document_ids: Sequence[int]) -> Vectors:
    """Return a row for each stored document: the vector of its `page_text`, or zeros if that is empty."""
    import numpy as np

    text_of = {document_id: page_text(document) for document_id, document in load_documents(store, set(document_ids))}
    rows = [row for row, document_id in enumerate(document_ids) if text_of.get(document_id)]
    found = np.zeros((len(document_ids), embedder.model.dimensions), np.int8)
    found[rows] = embedder.vectors([Text(text_of[document_ids[row]], document_ids[row]) for row in rows])
    return found


def _is_english(text: str, declared: str | None) -> bool:
    """`language_of` takes English for granted where it knows no better, so the letters must be English too."""
    letters = [character for character in text if character.isalpha()]
    return language_of(text, declared) == "en" and sum(map(str.isascii, letters)) > 0.9 * len(letters)
