"""Which of some pages are copies of an earlier one. Only those that are asked about, and their likes, are compared.

Fingerprints propose, and sketches decide as they do for store/duplicates.py, which compares all the pages.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from squeal import urls
from squeal.mining.duplicates import are_alike
from squeal.mining.fingerprints import Lookalikes
from squeal.mining.shingles import Hashes, distinct
from squeal.mining.sketches import Sketch
from squeal.mining.templates import frame_of
from squeal.store import texts
from squeal.store.duplicates import THRESHOLD, read_sketches
from squeal.store.visits import GoodPage, landed_as_of

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

# These bound the work, and were not tuned.
_TRIES = 3  # earlier pages with which one is compared
_SAMPLE = 40  # pages from which a host's frame is learnt
_BATCH = 1000  # pages whose sketches are in memory together, with those that they are compared with

_PAGES_AT_ORIGIN = f"""SELECT s.text, v.url_id, v.document_id
FROM squeal_string s CROSS JOIN squeal_visit v ON v.url_id = s.id AND {landed_as_of("?2")}
WHERE s.text >= ?1 || '/' AND s.text < ?1 || '0' AND v.verdict = 'ok' AND v.document_id IS NOT NULL ORDER BY s.text"""


class Copies:
    """Pages are rows, numbered as they were given. What is found of one does not depend on what was asked before.

    It does not keep the corpus, so that the corpus may cache it.
    """

    def __init__(self, corpus: Corpus, pages: Sequence[GoodPage]) -> None:
        self._pages = pages
        self._lookalikes = Lookalikes(texts.fingerprints(corpus, [page.document_id for page in pages]))
        self._source: dict[int, int] = {}  # the earlier row of which each is a copy, or else itself

    def originals(self, corpus: Corpus, rows: Iterable[int]) -> dict[int, int]:
        """Return, for each row, the first in its chain of copies. For most that is the row itself."""
        found = {row: row for row in rows}
        while True:
            unknown = sorted(set(found.values()).difference(self._source))
            for start in range(0, len(unknown), _BATCH):
                self._find_sources(corpus, unknown[start : start + _BATCH])
            earlier = {row: self._source[original] for row, original in found.items()}
            if earlier == found:
                return found
            found = earlier

    def of(self, corpus: Corpus, row: int) -> list[int]:
        """Return the rows that have the same original as this one. Of a crowd, only the likest are found."""
        original = self.originals(corpus, [row])[row]
        nearby = {row, original, *self._lookalikes.around(row), *self._lookalikes.around(original)}
        return sorted(other for other, first in self.originals(corpus, nearby).items() if first == original)

    def _find_sources(self, corpus: Corpus, rows: Sequence[int]) -> None:
        pages = self._pages
        proposed = {row: others[:_TRIES] for row, others in self._lookalikes.earlier(rows).items()}
        involved = {*proposed, *(other for others in proposed.values() for other in others)}
        sketches = read_sketches(corpus, [pages[row] for row in involved])
        for row in rows:
            is_copy_of = partial(_are_copies, corpus, sketches, pages[row])
            self._source[row] = next((other for other in proposed.get(row, ()) if is_copy_of(pages[other])), row)


def _are_copies(corpus: Corpus, sketches: dict[GoodPage, Sketch], one: GoodPage, other: GoodPage) -> bool:
    corpus.job.check_cancelled()
    if one not in sketches or other not in sketches:
        return False
    ones, others = sketches[one], sketches[other]
    if np.array_equal(ones.main, others.main) and np.array_equal(ones.whole, others.whole):  # whatever the frames are
        return len(ones.main) > 0
    frames = [_frame(corpus, origin) for origin in {urls.origin(one.url), urls.origin(other.url)}]
    frame = frames[0] if len(frames) == 1 else distinct(np.concatenate(frames))
    return are_alike(ones, others, frame, THRESHOLD, on_one_host=urls.authority(one.url) == urls.authority(other.url))


def _frame(corpus: Corpus, origin: str) -> Hashes:
    """Return the shingles of a host's frame, learnt from pages that are evenly spread over its URLs."""

    def learn() -> Hashes:
        rows = corpus.store.rows(_PAGES_AT_ORIGIN, (origin, corpus.read_time))
        places = np.linspace(0, len(rows), min(len(rows), _SAMPLE), endpoint=False, dtype=int)
        sketches = read_sketches(corpus, [GoodPage(*rows[place]) for place in places]).values()
        return frame_of(list({one.whole.tobytes(): one.whole for one in sketches if len(one.main)}.values()))

    return corpus.cached(f"frame of {origin}", learn)
