"""The words of the corpus, as terms and vectors. numpy is loaded only when a function is called."""

from __future__ import annotations

import io
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import apsw

from squeal.errors import OperationalError
from squeal.mining.terms import language_of, proper_names, stems, terms, words
from squeal.store.bodies import load_document
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store
from squeal.store.derived import saved_per_document
from squeal.store.visits import GoodPage

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.mining.vectors import Bag, TextSpace
    from squeal.store.corpus import Corpus


def read_bags(corpus: Corpus, pages: Sequence[GoodPage]) -> list[Bag]:
    from squeal.mining.vectors import Bag

    def pack(document: Document) -> bytes:
        text, language = _read(document)
        return Bag.of(terms(text, language), proper_names(text, language)).to_bytes()

    packed = saved_per_document(corpus, "squeal_terms", pages, pack)
    return [Bag.from_bytes(packed.get(page.document_id, b"")) for page in pages]


def text_space(corpus: Corpus) -> TextSpace:
    """Load the saved space. It is built again only if the set of documents has changed, not for a new failure."""
    import hashlib

    import numpy as np

    from squeal.mining.vectors import TextSpace

    store = corpus.store
    digest = hashlib.sha256(np.array([page.document_id for page in corpus.pages], "<i8").tobytes()).digest()
    if saved := store.value("SELECT arrays FROM squeal_text_space WHERE digest = ?", (digest,)):
        return TextSpace(**np.load(io.BytesIO(saved)))
    space, packed = TextSpace.of(read_bags(corpus, corpus.pages)), io.BytesIO()
    np.savez(packed, **space._asdict())
    with suppress(OperationalError, apsw.TooBigError), store.writing(SHORT_BUSY_TIMEOUT):
        store.rows("DELETE FROM squeal_text_space")
        store.rows("INSERT INTO squeal_text_space VALUES (?, ?)", (digest, packed.getbuffer()))
    return space


def words_of(store: Store, page: GoodPage) -> dict[int, str]:
    from squeal.mining.vectors import term_id

    text, language = _read(load_document(store, page.document_id))
    distinct = sorted(set(words(text)), key=lambda word: (len(word), word), reverse=True)  # so the shortest is kept
    return dict(zip(map(term_id, stems(distinct, language)), distinct, strict=True))


def _read(document: Document) -> tuple[str, str]:
    """Return the text that stands for a document, and its language."""
    text = f"{document.title or ''}\n{document.main_text}"
    return text, language_of(text, document.lang)
