"""Template detection: find the frame of text that a site repeats around its articles, where no markup shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squeal.mining.shingles import Hashes, distinct, is_among
from squeal.mining.sketches import Sketch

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


def article_in(page: Sketch, frame: Hashes) -> Hashes | None:
    """Return what is left of a page whose main text is mostly frame, if that amounts to an article."""
    if not len(frame) or is_among(page.main, frame).mean() < 0.5:
        return None
    in_frame = is_among(page.whole, frame)
    return page.whole[~in_frame] if _has_article(in_frame) else None


def hold_different_articles(one: Sketch, other: Sketch) -> bool:
    """Tell whether two alike pages of one host only share a frame, which has too few pages to be learnt.

    Their words cannot tell that from one long article with a paragraph rewritten, but their layout can: a template
    puts the article in boxes of its own. Pages with the same headline and title are one article all the same.
    """
    if not (len(one.surrounding) and len(other.surrounding)):
        return False
    if len(one.title) and np.array_equal(one.title, other.title):
        return False
    return _has_article(_in_shared_boxes(one, other)) and _has_article(_in_shared_boxes(other, one))


def _in_shared_boxes(page: Sketch, other: Sketch) -> NDArray[np.bool_]:
    """Tell for each shingle whether it starts in a box of which the other page has at least half."""
    is_shared = is_among(page.surrounding, np.sort(other.surrounding))
    box = page.box_ends.searchsorted(np.arange(len(is_shared)), side="right")
    return np.asarray(2 * np.bincount(box, is_shared) >= np.bincount(box))[box]


def _has_article(is_repeated: NDArray[Any]) -> bool:
    gaps = np.diff(np.flatnonzero(is_repeated), prepend=-1, append=len(is_repeated)) - 1
    return bool(gaps.max() >= _MIN_ARTICLE)
