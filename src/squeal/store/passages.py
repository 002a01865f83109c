"""The passages of documents, and the segments of their index. A document is taken in when it is asked about."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from squeal.document import Document
from squeal.document.article.passages import Passage, split_into_passages
from squeal.document.robots import nofollow_sql
from squeal.mining.terms import language_of
from squeal.store import vectors
from squeal.store.compression import compress, decompress
from squeal.store.database import Store, as_json
from squeal.store.derived import ReadingJob, use_temporary_copies
from squeal.store.parallel import read_documents

if TYPE_CHECKING:
    from squeal.mining.passages.segment import PageText, Segment

_BATCH = 250  # documents in a segment, which is the most that an interruption loses
_MAX_SMALL_SEGMENTS = 32
_MAX_CONTEXT = 200  # characters of the title and headings that are embedded with a passage
_AMONG = "IN (SELECT value FROM json_each(?))"
_LINKS = f"""SELECT l.dest_id, l.fragment, anchor.text, min(heading.text) FROM squeal_document d
    CROSS JOIN squeal_link l ON l.document_id = d.id AND NOT {nofollow_sql("l.rel")}
    CROSS JOIN squeal_place place ON place.id = l.place_id AND place.region = 'main'
    CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id
    LEFT JOIN squeal_string heading ON heading.id = l.heading_id
    WHERE d.id = ? AND NOT d.nofollow GROUP BY l.dest_id, l.fragment, l.anchor_id"""


class PagePassages(NamedTuple):
    title: str  # of the article, so without the name of its site
    language: str
    passages: Sequence[Passage]

    def to_embed(self, position: int) -> str:
        """Return a passage after the title and headings that say what it is about."""
        passage = self.passages[position]
        context = " > ".join(dict.fromkeys(filter(None, [self.title, *passage.headings])))
        return f"{context[:_MAX_CONTEXT]}\n{passage.text}"


class _SavedPassages(Sequence[Passage]):
    """Lines of JSON, each parsed only if it is wanted: a question reads one or two of a page's hundreds."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, position: Any) -> Any:
        return Passage(*json.loads(self._lines[position]))


def _packed(page: PagePassages) -> bytes:
    lines = (json.dumps(line, ensure_ascii=False) for line in ((page.title, page.language), *page.passages))
    return compress("\n".join(lines).encode())


def passages_of(store: Store, document_ids: Iterable[int]) -> dict[int, PagePassages]:
    """Return the saved passages of those of the documents that have been indexed."""
    found = {}
    sql = f"SELECT document_id, zstd FROM squeal_passages WHERE document_id {_AMONG}"
    for document_id, packed in store.db.execute(sql, (as_json(document_ids),)):
        head, *lines = decompress(packed).split(b"\n")
        title, language = json.loads(head)
        found[document_id] = PagePassages(title, language, _SavedPassages(lines))
    return found


def segments_of(store: Store, job: ReadingJob, document_ids: Collection[int]) -> dict[int, Segment]:
    """Return, by id, the segments that hold these documents. Those that are in none are indexed first."""
    import numpy as np

    from squeal.mining.passages.segment import LINK, PAGE, PASSAGE, Segment

    if _unindexed(store, document_ids):
        if use_temporary_copies(store, "squeal_passages", "squeal_segment", "squeal_postings"):
            store.rows("INSERT INTO temp.squeal_passages SELECT document_id, NULL, zstd FROM main.squeal_passages")
        _drop_small_segments(store)
    while missing := _unindexed(store, document_ids):
        pages = _saved_or_read(store, job, missing)
        while batch := dict(islice(pages, _BATCH)):
            _add_segment(store, batch)
    sql = f"""SELECT id, pages, passages, links FROM squeal_segment
        WHERE id IN (SELECT segment_id FROM squeal_passages WHERE document_id {_AMONG})"""
    return {
        segment_id: Segment(*map(np.frombuffer, map(decompress, packed), (PAGE, PASSAGE, LINK)))
        for segment_id, *packed in store.db.execute(sql, (as_json(document_ids),))
    }


def has_segments(store: Store, segment_ids: Collection[int]) -> bool:
    count: int = store.value(f"SELECT count(*) FROM squeal_segment WHERE id {_AMONG}", (as_json(segment_ids),))
    return count == len(segment_ids)


def postings(store: Store, segment_ids: Iterable[int], terms: Iterable[str]) -> list[tuple[int, bytes]]:
    """Return the postings of some terms, each with the id of its segment."""
    sql = f"SELECT segment_id, postings FROM squeal_postings WHERE segment_id {_AMONG} AND term {_AMONG}"
    return store.rows(sql, (as_json(segment_ids), as_json(terms)))


def forget(store: Store, document_ids: Iterable[int]) -> None:
    """Drop these documents' passages, and their segments. The caller holds the write lock."""
    sql = f"DELETE FROM squeal_passages WHERE document_id {_AMONG} RETURNING segment_id"
    _drop_segments(store, {row[0] for row in store.rows(sql, (as_json(document_ids),))})


def _drop_small_segments(store: Store) -> None:
    """Let many small segments be built again as few, since every word of a question is looked up in each."""
    sql = "SELECT segment_id FROM squeal_passages WHERE segment_id IS NOT NULL GROUP BY 1 HAVING count(*) < ?"
    if len(small := store.rows(sql, (_BATCH // 4,))) > _MAX_SMALL_SEGMENTS:
        with store.writing():
            _drop_segments(store, [segment_id for (segment_id,) in small])


def _drop_segments(store: Store, segment_ids: Iterable[int]) -> None:
    """Drop segments but keep their documents' passages, from which they are quickly indexed again."""
    among = (as_json(segment_ids),)
    store.rows(f"DELETE FROM squeal_segment WHERE id {_AMONG}", among)
    store.rows(f"DELETE FROM squeal_postings WHERE segment_id {_AMONG}", among)
    store.rows(f"UPDATE squeal_passages SET segment_id = NULL WHERE segment_id {_AMONG}", among)


def _unindexed(store: Store, document_ids: Collection[int]) -> list[int]:
    sql = f"""SELECT d.id FROM squeal_document d LEFT JOIN squeal_passages p ON p.document_id = d.id
        WHERE d.id {_AMONG} AND p.segment_id IS NULL"""
    return [document_id for (document_id,) in store.rows(sql, (as_json(document_ids),))]


def _saved_or_read(store: Store, job: ReadingJob, document_ids: Sequence[int]) -> Iterator[tuple[int, PagePassages]]:
    sql = f"SELECT document_id FROM squeal_passages WHERE document_id {_AMONG}"
    saved = {document_id for (document_id,) in store.rows(sql, (as_json(document_ids),))}
    for document_id in sorted(saved):
        job.check_cancelled()
        yield from passages_of(store, [document_id]).items()
    tasks = [(document_id,) for document_id in document_ids if document_id not in saved]
    for place, page in read_documents(store, job, _read, tasks, doing="indexing passages"):
        yield tasks[place][0], page


def _add_segment(store: Store, pages: dict[int, PagePassages]) -> None:
    from squeal.mining.passages.segment import build

    pages = {document_id: pages[document_id] for document_id in _unindexed(store, pages)}
    texts = [_text(store, document_id, page) for document_id, page in sorted(pages.items())]
    segment, by_term = build(texts)
    packed = {key: _packed(page) for key, page in pages.items()}
    with store.writing():
        if not pages or len(_unindexed(store, pages)) < len(pages):  # another process has indexed or pruned some
            return
        # The id is random, or the segment after a rollback would take it again and pass for the one that is cached.
        sql = "INSERT INTO squeal_segment VALUES (random(), ?, ?, ?) RETURNING id"
        segment_id = store.value(sql, [compress(units.tobytes()) for units in segment])
        store.db.executemany(f"INSERT INTO squeal_postings VALUES ({segment_id:d}, ?, ?)", sorted(by_term.items()))
        store.db.executemany(f"REPLACE INTO squeal_passages VALUES (?, {segment_id:d}, ?)", packed.items())
        vectors.reassign_to_newest(store, {text.document_id: text.digests for text in texts})


def _read(document: Document) -> PagePassages:
    if not (document.is_prose and document.has_text):
        return PagePassages("", "en", [])
    title, passages = document.article.title or "", split_into_passages(document.article.finest_sections)
    passages = passages or [Passage([], None, text, True) for text in [document.article.text or title] if text]
    sample = " ".join([title, *(passage.text for passage in passages[:5])])
    return PagePassages(title, language_of(sample, document.lang), passages)


def _text(store: Store, document_id: int, page: PagePassages) -> PageText:
    from squeal.mining.passages.segment import Link, PageText

    digests = [vectors.digest(page.to_embed(position)) for position in range(len(page.passages))]
    links = list(map(Link._make, store.rows(_LINKS, (document_id,))))
    title = store.value("SELECT title FROM squeal_document WHERE id = ?", (document_id,)) or ""
    title = title if page.title in title else f"{page.title} {title}"
    return PageText(document_id, page.language, title, list(page.passages), digests, links)
