"""This peer's own contribution to a response."""

from __future__ import annotations

from collections.abc import Mapping

from squeal.document.text import page_text
from squeal.helpers import local
from squeal.helpers.peering import holdings, messages
from squeal.helpers.peering.discretion import Discretion
from squeal.helpers.peering.messages import Contribution, Query, Result, one_line
from squeal.helpers.peering.routing import BEST, quality
from squeal.helpers.snippets import snippet
from squeal.mining.peer_scores import leading_terms, profile_of, related_terms
from squeal.pages.job import Job
from squeal.peer.sharing import Choice, share_of
from squeal.store.bodies import load_document
from squeal.store.database import Store
from squeal.store.derived import GoodPage
from squeal.store.texts import bags

_MOST_READ = messages.MAX_WANTED  # matches of one search
_WITH_SNIPPETS = 20  # each takes parsing its page


def prepare(store: Store, job: Job, pages: list[GoodPage]) -> dict[int, float]:
    """Do the slow reading ahead of any query. Returns the profile of these pages."""
    if pages:
        local.update_index(store, job)
    return profile_of(map(leading_terms, bags(store, job, pages)), messages.MAX_PROFILE)


def contribute(
    store: Store, job: Job, choice: Choice, query: Query, name: str, profile: Mapping[int, float]
) -> Contribution:
    """The choice is applied anew, so that a page is withheld from the moment that it is bookmarked or forgotten."""
    with share_of(store, job.settings, choice) as share:
        is_secret = share.discretion.mentions_secret(query.text)
        found = [] if is_secret else holdings.matches(store, job, query, share.admits, _MOST_READ)
        results = tuple(
            _described(
                store, match, share.discretion, query.text if query.kind == "search" and n < _WITH_SNIPPETS else ""
            )
            for n, match in enumerate(found)
        )
    related = related_terms((match.leading for match in found[:BEST]), query.terms, messages.MAX_RELATED)
    return Contribution("", name, results, quality(results), related, profile)


def _described(store: Store, match: holdings.Match, discretion: Discretion, words: str) -> Result:
    passage = None
    if words:
        _, body, encoding, is_html = load_document(store, match.document_id)
        # Redacting comes first: a passage may begin in the middle of an address.
        passage = snippet(encoding and discretion.redacted(page_text(body, encoding, is_html)), words)
    title = one_line(discretion.redacted(match.result.title), messages.MAX_TITLE)
    return match.result._replace(title=title, snippet=one_line(passage, messages.MAX_SNIPPET))
