"""What each method has to offer for a folder, best first, and why."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from squeal.apps.recommend.shelf import Shelf
from squeal.apps.recommend.tastes import Taste
from squeal.apps.similar import social
from squeal.apps.similar.candidates import TERMS_TO_NAME_FROM, shared_words
from squeal.mining.givealink import Found, Library
from squeal.mining.profiles import ContentProfile, LinkSpace, weight_against
from squeal.mining.vectors import Array
from squeal.wording import some_of

# Scores below these are chance.
_LEAST_BY_CONTENT = 0.2
_LEAST_BY_LINKS = 0.05

_NAMED = 2


class Offer(NamedTuple):
    url: str
    score: float
    reason: Callable[[], str]  # costly, and few are needed
    title: str | None = None  # for a page that may not be stored


def offers(shelf: Shelf, method: str, taste: Taste) -> Iterator[Offer]:
    if method in social.RANKINGS:
        return _by_collections(shelf, method, taste)
    return _by_content(shelf, taste) if method == "content" else _by_links(shelf, taste)


def _by_content(shelf: Shelf, taste: Taste) -> Iterator[Offer]:
    if not (liked := shelf.rows(taste.liked)):
        return
    profile = ContentProfile(shelf.texts.space, liked, shelf.rows(taste.disliked))
    for row, score in _best_first(profile.scores(), _LEAST_BY_CONTENT):
        if terms := profile.shared_terms(row, TERMS_TO_NAME_FROM):
            yield Offer(shelf.texts.pages[row].url, score, partial(_shared_words, shelf, row, terms))


def _shared_words(shelf: Shelf, row: int, terms: Sequence[int]) -> str:
    return shared_words(shelf.words(row)[term] for term in terms)


def _by_links(shelf: Shelf, taste: Taste) -> Iterator[Offer]:
    liked, disliked = shelf.by_key(taste.liked), shelf.by_key(taste.disliked)
    profile = shelf.links.profile(liked)
    against = weight_against(len(liked), len(disliked)) * shelf.links.profile(disliked)
    for row, score in _best_first(shelf.links.scores(profile - against), _LEAST_BY_LINKS):
        yield Offer(shelf.links.parents[row].url, score, partial(_shared_links, shelf.links, profile, row, liked))


def _shared_links(links: LinkSpace, profile: Array, row: int, liked: dict[str, str]) -> str:
    parent = links.parents[row]
    url_of = {link.page: link.url for link in parent.links}
    shared = links.shared(profile, row)
    common = [url_of[page] for page in shared if page in url_of and page not in liked]
    hosts = [host.removeprefix("//") for host in shared if host not in url_of and host != parent.page]
    reasons = {
        "cited by your {}": links.citing(parent.page, liked),
        "links to your {}": [url_of[page] for page in shared if page in url_of and page in liked],
        "shares links to {}": common,
    }
    said = [form.format(some_of(named, _NAMED)) for form, named in reasons.items() if named]
    return "; ".join(said) or f"shares links to pages on {some_of(hosts, _NAMED)}"


def _by_collections(shelf: Shelf, method: str, taste: Taste) -> Iterator[Offer]:
    library = social.library_of(shelf.store, shelf.job)
    liked = set(shelf.by_key(taste.liked))
    for found in social.RANKINGS[method](library, liked):
        entry = library.entry(found.page)
        yield Offer(entry.url, found.score, partial(_filed_together, library, liked, found), entry.title)


def _filed_together(library: Library, liked: set[str], found: Found) -> str:
    witnesses = library.witnesses(liked, found.page)
    named = [one.name + (f' under "{one.entry.heading}"' if one.entry.heading else "") for one in witnesses]
    reason = f"filed with your {witnesses[0].seed.url} in {some_of(named, _NAMED)}"
    return "; ".join(filter(None, [reason, social.detour(library, found)]))


def _best_first(scores: Array, least: float) -> Iterator[tuple[int, float]]:
    rows = np.flatnonzero(scores >= least)
    return ((int(row), float(scores[row])) for row in rows[np.argsort(-scores[rows], kind="stable")])
