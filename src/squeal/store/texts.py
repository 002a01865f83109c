"""The stored pages' own words, as vectors."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

import apsw
import numpy as np

from squeal.errors import OperationalError
from squeal.mining.terms import language_of, stems, terms, words
from squeal.mining.vectors import Bag, TextSpace, term_id
from squeal.store.bodies import describe, load_document
from squeal.store.database import Store
from squeal.store.derived import PATIENCE, GoodPage, TextBody, Work, good_pages, kept_for_documents

_loaded: WeakKeyDictionary[Store, tuple[bytes, TextSpace]] = WeakKeyDictionary()


class Texts:
    """`pages[n]` is row n of `space`. The space is built again only when the set of documents has changed."""

    def __init__(self, store: Store, job: Work) -> None:
        self._store = store
        self.pages = good_pages(store, job.read_time)
        self.row_of = {page.url: row for row, page in enumerate(self.pages)}
        digest = hashlib.sha256(np.array([page.document_id for page in self.pages], "<i8").tobytes()).digest()
        if store in _loaded and _loaded[store][0] == digest:
            self.space = _loaded[store][1]
        elif packed := store.value("SELECT arrays FROM squeal_text_space WHERE digest = ?", (digest,)):
            self.space = TextSpace(**np.load(io.BytesIO(packed)))
        else:
            self.space = TextSpace.of(bags(store, job, self.pages))
            self._keep(digest)
        _loaded[store] = digest, self.space

    def words(self, row: int) -> dict[int, str]:
        """For each term id of a page, a word as the page spells it."""
        document_id = self.pages[row].document_id
        _, body, encoding, is_html = load_document(self._store, document_id)
        if encoding is None:
            return {}
        described = describe(self._store, document_id)
        text, language = _read(TextBody(body, encoding, is_html, described.title, described.lang))
        distinct = sorted(set(words(text)), key=lambda word: (len(word), word), reverse=True)
        return dict(zip(map(term_id, stems(distinct, language)), distinct, strict=True))

    def _keep(self, digest: bytes) -> None:
        packed = io.BytesIO()
        np.savez(packed, **self.space._asdict())
        with suppress(OperationalError, apsw.TooBigError), self._store.writing(PATIENCE):
            self._store.rows("DELETE FROM squeal_text_space")
            self._store.rows("INSERT INTO squeal_text_space VALUES (?, ?)", (digest, packed.getbuffer()))


def bags(store: Store, job: Work, pages: Sequence[GoodPage]) -> list[Bag]:
    """The terms of each page's title and main text. A page that is not text has none."""
    packed = kept_for_documents(store, job, "squeal_terms", pages, lambda page: Bag.of(terms(*_read(page))).to_bytes())
    return [Bag.from_bytes(packed.get(page.document_id, b"")) for page in pages]


def _read(page: TextBody) -> tuple[str, str]:
    from squeal.document.text import main_text

    text = f"{page.title or ''}\n{main_text(page.body, page.encoding, page.is_html)}"
    return text, language_of(text, page.lang)
