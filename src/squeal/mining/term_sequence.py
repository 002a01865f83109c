"""A text as the ids of its terms, in order: what `terms` and `proper_names` say of it, several times as fast.

The text is cut at ASCII spaces and punctuation, and what each piece comes to is remembered from text to text.
"""

from __future__ import annotations

import struct
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from squeal.mining.function_words import FUNCTION_WORDS
from squeal.mining.terms import is_written_as_name, proper_names, separated, stem, terms
from squeal.mining.vectors import Array, packed_bag, term_id

_ENTRY = struct.Struct("<II")  # a term's id, and whether it is written as a name
# These three bound the memory, at about 15 MB for a language.
_LANGUAGES = 4
_PIECES = 100_000
_LONGEST_PIECE = 40  # bytes; a longer one is mostly a clause of a script without spaces, which will not recur


class TermSequence(NamedTuple):
    term_ids: Array
    is_name: Array  # whether the term has an initial capital at this place

    @classmethod
    def of(cls, text: str, language: str) -> TermSequence:
        entries = b"".join(map(_lexicon(language).__getitem__, separated(text).split()))
        term_ids, is_name = np.frombuffer(entries, "<u4").reshape(-1, 2).T
        return cls(term_ids, is_name.astype(bool))

    def followed_by(self, other: TermSequence) -> TermSequence:
        return TermSequence(*map(np.concatenate, zip(self, other, strict=True)))

    def packed_bag(self) -> bytes:
        """Return the bytes of its `Bag`. A term is a name if it is written as one wherever it occurs."""
        order = self.term_ids.argsort()
        ascending = self.term_ids[order]
        is_edge = np.ones(len(order) + 1, bool)
        is_edge[1:-1] = ascending[1:] != ascending[:-1]
        edges = is_edge.nonzero()[0]
        starts, ends = edges[:-1], edges[1:]
        places, is_name = (np.minimum.reduceat(values, starts) for values in (order, self.is_name[order]))
        return packed_bag(ascending[starts], ends - starts, places, is_name)


class _Lexicon(dict[bytes, bytes]):
    """The entries of each piece of text in one language. A stop word has none."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stop_words = FUNCTION_WORDS.get(language, ())

    def __missing__(self, piece: bytes) -> bytes:
        text = piece.decode()
        entries = self._of_word(text) if text.isascii() else self._of_text(text)
        if len(self) >= _PIECES:
            self.clear()
        if len(piece) <= _LONGEST_PIECE:
            self[piece] = entries
        return entries

    def _of_word(self, word: str) -> bytes:
        if (lower := word.lower()) in self._stop_words:
            return b""
        return _ENTRY.pack(term_id(stem(lower, self._language)), is_written_as_name(word, self._language))

    def _of_text(self, text: str) -> bytes:
        names = () if text == text.lower() else proper_names(text, self._language)
        return b"".join(_ENTRY.pack(term_id(term), term in names) for term in terms(text, self._language))


_lexicon = lru_cache(_LANGUAGES)(_Lexicon)
