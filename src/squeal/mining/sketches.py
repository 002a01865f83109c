"""What is kept of a page in order to compare it with others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from squeal.mining.shingles import Hashes, shingles, signature, words_in


class Sketch(NamedTuple):
    """The shingles of a page, in order. The last three parts are empty unless its main text is a guess."""

    signature: Hashes  # of `main`
    main: Hashes
    surrounding: Hashes  # of all the text that the main text was chosen from
    box_ends: Hashes  # the number of words in that text at the end of each box, such as a `div`
    title: Hashes  # one hash, or none if no headline repeats the title

    @classmethod
    def of(cls, main_text: str, boxes: Sequence[str], title: str) -> Sketch:
        main = shingles(main_text)
        box_ends = np.cumsum([len(words_in(box)) for box in boxes], dtype=np.uint32)
        hashed_title = np.array([crc32(title.encode())] if title else [], np.uint32)
        return cls(signature(main), main, shingles(" ".join(boxes)), box_ends, hashed_title)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Sketch:
        numbers, parts = np.frombuffer(packed, np.uint32), len(cls._fields)
        ends = numbers[:parts].tolist()
        return cls(*(numbers[start:end] for start, end in zip([parts, *ends], ends, strict=False)))

    def to_bytes(self) -> bytes:
        """Return the places at which the parts end, and then the parts, all as 32-bit numbers."""
        ends = np.cumsum([len(part) for part in self]) + len(self)
        return np.concatenate([ends.astype(np.uint32), *self]).tobytes()

    @property
    def whole(self) -> Hashes:
        """All the text among which the page's article must be."""
        return self.surrounding if len(self.surrounding) else self.main
