"""Template detection: find the frame of text that a site repeats around its articles, where no markup shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squeal.mining.shingles import Hashes, distinct, is_among

# All three are chosen by judgement, not tuned.
MIN_PAGES = 4
_MIN_SHARE = 0.2  # of a host's texts, which leaves room for several templates
_MIN_ARTICLE = 25  # shingles in a row; an edit here and there makes shorter runs


def frame_of(texts: Sequence[Hashes]) -> Hashes:
    """Return the shingles of one host's templates, given its different texts.

    Copies of one article repeat too, so a frame counts only if several pages put an article of their own in it.
    """
    none = np.empty(0, np.uint32)
    if len(texts) < MIN_PAGES:
        return none
    hashes, pages = np.unique(np.concatenate([distinct(text) for text in texts]), return_counts=True)
    frame, shared = hashes[pages >= max(MIN_PAGES, _MIN_SHARE * len(texts))], hashes[pages > 1]
    framed = (text for text in texts if len(frame) and is_among(text, frame).mean() >= 0.5)
    return frame if sum(_has_article(is_among(text, shared)) for text in framed) >= MIN_PAGES else none


def article_in(text: Hashes, frame: Hashes) -> Hashes | None:
    """Return what is left of a text that is mostly frame, if that amounts to an article."""
    if not len(frame):
        return None
    in_frame = is_among(text, frame)
    return text[~in_frame] if in_frame.mean() >= 0.5 and _has_article(in_frame) else None


def _has_article(is_repeated: NDArray[Any]) -> bool:
    gaps = np.diff(np.flatnonzero(is_repeated), prepend=-1, append=len(is_repeated)) - 1
    return bool(gaps.max() >= _MIN_ARTICLE)
