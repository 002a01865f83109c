"""The text that stands for a whole page, and the vectors of stored pages and of their titles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from squeal.embeddings.embedder import Embedder, Text
from squeal.mining.terms import language_of
from squeal.store.bodies import describe, load_documents
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.mining.dense import Vectors

_LENGTH = 800  # characters, which is a little more than a model reads
_PROSE = 12  # words in a line; shorter ones are mostly labels, captions and breadcrumbs


def page_text(document: Document, embedder: Embedder) -> str:
    """Return a page's title and lead: its first paragraphs, and after them its short lines if there is room.

    It is empty for a page without text, or in a language that the model cannot read.
    """
    if not document.has_text:
        return ""
    lines = sorted(document.main_text.splitlines(), key=lambda line: line.count(" ") + 1 < _PROSE)
    text = "\n".join([document.title or "", *lines])[:_LENGTH].strip()
    return text if embedder.model.reads(language_of(text, document.lang), text) else ""


def page_vectors(embedder: Embedder, store: Store, document_ids: Sequence[int]) -> Vectors:
    """Return a row for each stored document: the vector of its `page_text`, or zeros if that is empty."""
    text_of = {key: page_text(document, embedder) for key, document in load_documents(store, set(document_ids))}
    return _vectors(embedder, document_ids, text_of)


def title_vectors(embedder: Embedder, store: Store, document_ids: Sequence[int]) -> Vectors:
    """Return a row for each stored document: the vector of its title, or zeros if it has none that the model can read.

    No document is read, so this is many times quicker than `page_vectors`.
    """
    title_of = {}
    for document_id in document_ids:
        title, lang, *_ = describe(store, document_id)
        if title and embedder.model.reads(language_of(title, lang), title):
            title_of[document_id] = title
    return _vectors(embedder, document_ids, title_of)


def _vectors(embedder: Embedder, document_ids: Sequence[int], text_of: Mapping[int, str]) -> Vectors:
    import numpy as np

    rows = [row for row, document_id in enumerate(document_ids) if text_of.get(document_id)]
    found = np.zeros((len(document_ids), embedder.model.dimensions), np.int8)
    found[rows] = embedder.vectors([Text(text_of[document_ids[row]], document_ids[row]) for row in rows])
    return found
