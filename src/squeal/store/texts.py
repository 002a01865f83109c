"""The terms and the fingerprint of each document, which one reading gives. numpy is loaded only when it is needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from squeal.mining.terms import language_of, separated, stems, words
from squeal.store.bodies import load_documents
from squeal.store.database import Store
from squeal.store.derived import save_values, saved_values, without_values
from squeal.store.parallel import read_documents
from squeal.store.visits import GoodPage

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.mining.vectors import Bag, Bags
    from squeal.store.corpus import Corpus

_TABLES = _TERMS, _FINGERPRINTS = "squeal_terms", "squeal_fingerprint"
_BATCH = 500  # documents in a transaction


def read_bags(corpus: Corpus, pages: Sequence[GoodPage]) -> list[Bag]:
    from squeal.mining.vectors import Bag

    return list(map(Bag.from_bytes, _values(corpus, _TERMS, [page.document_id for page in pages])))


def joined_bags(corpus: Corpus, document_ids: Sequence[int]) -> Bags:
    from squeal.mining.vectors import Bags

    return Bags.from_bytes(_values(corpus, _TERMS, document_ids))


def fingerprints(corpus: Corpus, document_ids: Sequence[int]) -> list[bytes]:
    return _values(corpus, _FINGERPRINTS, document_ids)


def read_new(corpus: Corpus, document_ids: Sequence[int]) -> None:
    """Read those of the documents whose terms are not known. All cores can share that if many are asked for at once."""
    _read(corpus, without_values(corpus.store, _TERMS, document_ids))


def words_of(store: Store, page: GoodPage) -> dict[int, str]:
    from squeal.mining.vectors import term_id

    if not (document := dict(load_documents(store, [page.document_id])).get(page.document_id)):
        return {}  # another process has just forgotten it
    found = words(separated(_text(document)).decode())  # as `TermSequence` reads it
    distinct = sorted(set(found), key=lambda word: (len(word), word), reverse=True)  # so the shortest is kept
    return dict(zip(map(term_id, stems(distinct, _language(document))), distinct, strict=True))


def _values(corpus: Corpus, table: str, document_ids: Sequence[int]) -> list[bytes]:
    """Return each document's value in one of the tables. It is empty if the document has no text, or is gone."""
    values = saved_values(corpus.store, table, document_ids)
    if missing := [one for one in document_ids if one not in values]:
        _read(corpus, missing)
        unsaved, column = _unsaved(corpus), _TABLES.index(table)
        values |= saved_values(corpus.store, table, missing)
        values |= {one: unsaved[one][column] for one in missing if one in unsaved}
    return [values.get(one, b"") for one in document_ids]


def _read(corpus: Corpus, document_ids: Sequence[int]) -> None:
    store, unsaved = corpus.store, _unsaved(corpus)
    wanted = sorted(set(document_ids).difference(unsaved))

    def texts() -> Iterator[tuple[int, tuple[bytes, bytes]]]:
        for place, values in read_documents(store, corpus.job, _analysed, [(one,) for one in wanted]):
            if values:
                yield wanted[place], values
            else:  # which is not saved, as a later reader may find text in it
                unsaved[wanted[place]] = b"", b""

    found = texts()
    while batch := dict(islice(found, _BATCH)):
        if not save_values(store, _TABLES, batch):
            unsaved.update(batch)


def _unsaved(corpus: Corpus) -> dict[int, tuple[bytes, bytes]]:
    return corpus.cached("unsaved terms", dict)


def _analysed(document: Document) -> tuple[bytes, bytes] | None:
    """Return the bag of a document's title and main text, and the fingerprint of its main text."""
    from squeal.mining.fingerprints import fingerprint
    from squeal.mining.term_sequence import TermSequence

    if not document.has_text:
        return None
    language = _language(document)
    title, main = (TermSequence.of(text, language) for text in (document.title or "", document.main_text))
    return title.followed_by(main).packed_bag(), fingerprint(main.term_ids)


def _text(document: Document) -> str:
    return f"{document.title or ''}\n{document.main_text}"


def _language(document: Document) -> str:
    return language_of(_text(document), document.lang)
