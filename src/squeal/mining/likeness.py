"""How alike pages are in text, title, name and path: each is a cosine of TF-IDF vectors."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?:/index)?\.[a-z]{2,5}$|/$")
_ROWS_AT_ONCE = 100

Scores = NDArray[np.float32]


class Profile:
    """What is known of a page. Of one not yet fetched, the title is the text of a link to it."""

    def __init__(self, url: str, title: str, text: str = "") -> None:
        self.url, self.title, self.text = url, title, text

    @cached_property
    def terms(self) -> dict[str, Counter[str]]:
        path = _ENDING.sub("", "/" + unquote("".join(self.url.split("/", 3)[3:])))
        name = path.rpartition("/")[2]
        return {
            "text": Counter(_WORD.findall(self.text.lower())),
            "title": _trigrams(self.title or name),
            "name": _trigrams(name),
            "path": _phrase(path),
        }


def _trigrams(text: str) -> Counter[str]:
    """Runs of three letters outlast a change in how words are joined or inflected."""
    words = [f" {word} " for word in _WORD.findall(text.lower())]
    return Counter(word[start : start + 3] for word in words for start in range(len(word) - 2))


def _phrase(text: str) -> Counter[str]:
    """Pairs of words count too, because in so short a text their order matters."""
    words = [word.removesuffix("s") for word in _WORD.findall(_HUMP.sub(" ", text).lower())]
    return Counter([*words, *map(" ".join, pairwise(words))])


def compare(ones: Sequence[Profile], others: Sequence[Profile]) -> Iterator[Mapping[str, Scores]]:
    """For each of `ones`, its likeness to all `others`, by signal."""
    vectors = {signal: _vectors([page.terms[signal] for page in (*ones, *others)]) for signal in ones[0].terms}
    columns = {signal: matrix[len(ones) :].T.tocsr() for signal, matrix in vectors.items()}
    for start in range(0, len(ones), _ROWS_AT_ONCE):
        end = min(start + _ROWS_AT_ONCE, len(ones))
        block = {signal: (matrix[start:end] @ columns[signal]).toarray() for signal, matrix in vectors.items()}
        for row in range(end - start):
            yield {signal: scores[row] for signal, scores in block.items()}


def _vectors(bags: Sequence[Counter[str]]) -> sparse.csr_array[np.float32, tuple[int, int]]:
    ids = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(bags)))}
    terms = np.fromiter(map(ids.__getitem__, chain.from_iterable(bags)), np.int64)
    counts = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
    rows = np.repeat(np.arange(len(bags)), list(map(len, bags)))
    weights = (1 + np.log(counts)) * np.log1p(len(bags) / np.bincount(terms)[terms])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), (rows, terms)), shape=(len(bags), len(ids)))
