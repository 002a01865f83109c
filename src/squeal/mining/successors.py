"""Decide which live page, if any, is a dead page at a new address."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from squeal.mining.likeness import Profile, compare

Weights = Mapping[str, float]

WITH_TEXT: Weights = {"text": 0.5, "title": 0.2, "name": 0.2, "path": 0.1}
WITHOUT_TEXT: Weights = {"title": 0.3, "name": 0.4, "path": 0.1}  # less than 1 in all: names alone prove less

_ENOUGH = 0.65
_CLEAR = 0.05  # the lead that the best must have over the second
_COPY = 0.9  # likeness of text at which a page that stood beside the dead one is a copy of it
_DOUBT_LEFT = 0.85  # by each independent pointer to a page
_DOUBT_LEFT_WITHOUT_TEXT = 0.5


class Lost(NamedTuple):
    page: Profile
    era_end: float  # a page first seen by then stood beside this one, and so is another page
    pointers: Collection[str] = ()  # where changed links and rewrites lead: a URL once for each kind


class Successor(NamedTuple):
    url: str
    confidence: float
    likeness: dict[str, float]


def successors(
    lost: Sequence[Lost], live: Sequence[Profile], first_seen: Sequence[float], only: Weights | None = None
) -> dict[str, Successor]:
    """A match is good enough, clear of the runner-up, and mutual: no other lost page fits it better."""
    if not lost or not live:
        return {}
    place = {page.url: number for number, page in enumerate(live)}
    seen = np.array(first_seen)
    best_fit = np.zeros(len(live))
    chosen = []
    for one, likeness in zip(lost, compare([one.page for one in lost], live), strict=True):
        weights = only or (WITH_TEXT if one.page.text else WITHOUT_TEXT)
        scores = np.sum([weight * likeness[signal] for signal, weight in weights.items()], axis=0)
        for number in (place[url] for url in one.pointers if url in place):
            scores[number] = 1 - (1 - scores[number]) * (_DOUBT_LEFT if one.page.text else _DOUBT_LEFT_WITHOUT_TEXT)
        scores[(seen <= one.era_end) & (likeness["text"] < _COPY)] = 0
        np.maximum(best_fit, scores, out=best_fit)
        best = int(scores.argmax())
        score, lead = float(scores[best]), float(scores[best] - np.delete(scores, best).max(initial=0))
        if score >= _ENOUGH and lead >= _CLEAR:
            signals = {signal: float(likeness[signal][best]) for signal in weights}
            chosen.append((one.page.url, best, score, Successor(live[best].url, _confidence(score, lead), signals)))
    return {url: successor for url, best, score, successor in chosen if score >= best_fit[best]}


def _confidence(score: float, lead: float) -> float:
    """The doubt that the score leaves, of which a wide lead removes up to half."""
    return round(min(0.99, 1 - (1 - score) * (1 - min(lead, 0.5))), 2)


def promising(wanted: Sequence[Profile], links: Sequence[Profile], each: int) -> list[list[tuple[float, str]]]:
    """For each wanted page, the links that look most like it, with a likeness from 0 to 1."""
    if not wanted or not links:
        return [[] for _ in wanted]
    found = []
    for likeness in compare(wanted, links):
        scores = (likeness["title"] + likeness["name"] + likeness["path"]) / 3
        found.append([(float(scores[n]), links[n].url) for n in np.argsort(-scores, kind="stable")[:each]])
    return found
