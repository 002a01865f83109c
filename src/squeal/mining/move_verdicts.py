"""Decide from the evidence which candidate, if any, a missing page has become.

A conditional logit model (McFadden, 1974) turns the evidence into probabilities, with "none of them" as one more
choice. So equally good candidates take from each other. The likeliest is the answer unless some doubt remains.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from squeal.mining.move_evidence import Age, Evidence
from squeal.mining.successors import COPY, COPY_CONFIDENCE

# Fitted to the even cases by `benchmarks.moved --parts fit`.
WEIGHTS = {
    "text": 2.8,
    "words": 3.7,
    "gained_words": 2.4,
    "phrases": 2.2,
    "names": 1.5,
    "path": 2.1,
    "votes": 2.2,
    "rule": 2.9,
    "parent": 2.2,
    "cited": 1.4,
}
_WEIGHT_OF_NONE = 5.9
_ROOTED = ("gained_words", "phrases", "votes")  # of these, the first few say the most
# Chosen on the same cases.
_SURE = 0.75
_SURE_IF_BORNE_OUT = 0.5  # for a clear match, and for a rule that the links bear out
_MUCH_PHRASES, _MUCH_WORDS = 0.2, 0.75  # a page with another title and name must have one of these
# Chosen on the errors made on a small site.
_MOST = 0.5  # of the votes, or of the old page's words
_SAME_NAMES = 0.8
_ENDORSED = 0.8  # the least probability of a new page with those votes, and those names or words
_MIN_PART = 0.04  # of the old page's phrases, for a page to be one of those that it was split into
_MIN_TEXT = 0.1  # the cosine of a stub that has taken a page's place
# Chosen by judgement, not tuned.
_MOST_CONFIDENCE = 0.99
_DOUBTED = 0.5  # the most for a candidate that the model likes, but another test rejects
_PLAUSIBLE = 0.1
_GAINED_PHRASES, _GAINED_WORDS = 0.1, 0.3  # of the old page, for an older one to have taken it in
_MIN_WORDS = 0.15  # of the old page, which even a rewritten one keeps
_MIN_LENGTH = 0.25  # of a page that was written anew, against the old one
_MIN_SUBJECT = 0.25
_UNMISTAKABLE_PHRASES = 0.3


class Doubt(StrEnum):
    """Why a candidate is only a guess."""

    PARALLEL = "it belongs to another edition of the same pages"
    STOOD_BESIDE = "it stood beside the old page, and has taken in little of it"
    UNKNOWN_AGE = "it may have stood beside the old page"
    LITTLE_TEXT = "it has little of the old page's text"
    OTHER_SUBJECT = "it seems to be about something else, in similar words"
    ALL_CHANGED = "its title, its name and much of its text are different"
    SPLIT = "the old page seems to have been split"
    UNLIKELY = "the evidence for it is too weak"


class Candidate(NamedTuple):
    url: str
    probability: float
    evidence: Evidence
    doubt: Doubt | None  # None for the answer

    @property
    def is_plausible(self) -> bool:
        """Whether it is worth offering as a guess. A page that gained the old links or text always is."""
        row = self.evidence
        return self.probability >= _PLAUSIBLE or row.votes >= _MOST or row.phrases >= _MIN_PART


def terms(row: Evidence) -> dict[str, float]:
    """Return what the model weighs."""
    return {name: math.sqrt(getattr(row, name)) if name in _ROOTED else getattr(row, name) for name in WEIGHTS}


def judge(rows: Mapping[str, Evidence]) -> list[Candidate]:
    """Order a missing page's candidates, the likeliest first. Only that one can be without a doubt."""
    chances, candidates = _probabilities(rows), []
    for url in sorted(rows, key=lambda url: (_is_other_edition(rows[url]), -chances[url])):
        row, doubt = rows[url], _doubt_about(rows[url])
        if not doubt and any(_is_other_part(rows[other], row) for other in rows if other != url):
            doubt = Doubt.SPLIT
        chance = min(chances[url], COPY_CONFIDENCE if _is_bare_copy(row) else _MOST_CONFIDENCE)
        if doubt:
            chance = min(chance, _DOUBTED)
        elif chance <= (_SURE_IF_BORNE_OUT if row.is_match or _rule_is_borne_out(row) else _SURE):
            doubt = Doubt.UNLIKELY
        candidates.append(Candidate(url, chance, row, doubt))
    return candidates


def _probabilities(rows: Mapping[str, Evidence]) -> dict[str, float]:
    odds = {
        url: math.exp(sum(WEIGHTS[name] * value for name, value in terms(row).items()) - _WEIGHT_OF_NONE)
        for url, row in rows.items()
    }
    # Another edition always has the same text, so it must not take from the page's real successor.
    total = 1 + sum(odds[url] for url, row in rows.items() if not _is_other_edition(row))
    chances = {url: min(odds[url] / total, _PLAUSIBLE if _is_other_edition(row) else 1) for url, row in rows.items()}
    endorsed = [url for url, row in rows.items() if _is_endorsed(row)]
    if len(endorsed) == 1:
        return {url: (1 - _ENDORSED) * chance + _ENDORSED * (url in endorsed) for url, chance in chances.items()}
    return chances


def _doubt_about(row: Evidence) -> Doubt | None:
    """Return what shows that a page is another page, however alike the two are."""
    if _is_other_edition(row):
        return Doubt.PARALLEL
    if row.words < _MIN_WORDS and not (_is_endorsed(row) and (row.text >= _MIN_TEXT or row.length >= _MIN_LENGTH)):
        return Doubt.LITTLE_TEXT
    is_named = row.by_anchor > 0 or row.rule
    if _is_older(row):
        if not _has_taken_in(row):
            return None if _is_bare_copy(row) else Doubt.STOOD_BESIDE
        # It may have taken in another page from the same template.
        is_on_subject = is_named or row.subject >= _MIN_SUBJECT or row.phrases >= _UNMISTAKABLE_PHRASES
        return None if is_on_subject else Doubt.OTHER_SUBJECT
    if row.age is Age.UNKNOWN and not (is_named or row.is_match):
        return Doubt.UNKNOWN_AGE
    if row.subject < _MIN_SUBJECT and not (is_named or row.keeps_name):
        return Doubt.OTHER_SUBJECT
    if not (row.is_match or row.keeps_name or row.phrases >= _MUCH_PHRASES or row.words >= _MUCH_WORDS):
        return Doubt.ALL_CHANGED
    return None


def _is_older(row: Evidence) -> bool:
    return row.age in (Age.OLDER, Age.LINKED_BESIDE)


def _is_other_edition(row: Evidence) -> bool:
    return row.is_parallel and not row.by_anchor


def _has_taken_in(row: Evidence) -> bool:
    """Tell whether an older page has gained the old one's text or links."""
    has_gained_text = row.phrases >= _GAINED_PHRASES or row.gained_words >= _GAINED_WORDS
    return has_gained_text or row.by_anchor > 0 or _rule_is_borne_out(row)


def _rule_is_borne_out(row: Evidence) -> bool:
    """Tell whether a rule gives an older page that also linked to the old one, or stands in its place in links."""
    return _is_older(row) and row.rule and (row.cited or row.votes > 0)


def _is_bare_copy(row: Evidence) -> bool:
    """Tell whether an older page is a mere copy. It may be the new one, stored before the old one was missed."""
    return row.age is Age.OLDER and row.is_match and row.text >= COPY and not _has_taken_in(row)


def _is_endorsed(row: Evidence) -> bool:
    """Tell whether the referrers treat a new page as the old one, and its names or its words bear them out."""
    has_names = row.names >= _SAME_NAMES or (row.keeps_name and row.by_anchor >= _MOST and row.words >= _MIN_WORDS)
    return not _is_older(row) and row.votes >= _MOST and (has_names or row.words >= _MOST)


def _is_other_part(other: Evidence, row: Evidence) -> bool:
    """Tell whether another new page has some of the text too, and more of the old page's names and links."""
    if _is_older(other) or _is_other_edition(other) or other.phrases < _MIN_PART or row.is_match:
        return False
    return other.names + math.sqrt(other.votes) > row.names + math.sqrt(row.votes)
