"""What a topical crawl takes from outside itself: seeds from the helpers, and the text of stored pages."""

from __future__ import annotations

from typing import Protocol

from squeal.crawl.topical.reading import Reading, lone_characters, read
from squeal.document.contexts import link_contexts
from squeal.helpers import local
from squeal.helpers.outside import Outside
from squeal.mining.turns import in_turns
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.store.bodies import describe, load_document
from squeal.store.database import Store


class Tools(Protocol):
    """An application's `Context` is one."""

    @property
    def job(self) -> Job: ...
    @property
    def store(self) -> Store: ...
    @property
    def pages(self) -> Pages: ...
    @property
    def outside(self) -> Outside: ...


def search_seeds(tools: Tools, words: str, most: int) -> list[str]:
    """The best results of each helper in turn. A notice says who was asked, and what to do if nobody knew a page."""
    job, outside = tools.job, tools.outside
    asks_local = local.NAME in job.settings.helpers
    results = [[match.url for match in local.search(tools.store, job, words)]] if asks_local else []
    results += [[hit.url for hit in hits] for _, _, hits in outside.search(job, [words])]
    seeds = in_turns(results)[:most]
    asked = ", ".join([local.NAME] * asks_local + outside.enabled(job, "search"))
    if seeds:
        job.notice(f"the seeds are search results for “{words}” (helpers asked: {asked})")
        return seeds
    if not asked:
        job.notice("no helper that can search is turned on, so nothing gives seeds: give a URL to start from")
    else:
        only_store = ", which knows only stored pages" * (asked == local.NAME)
        job.notice(
            f"no helper gave a page with all of “{words}” (asked: {asked}{only_store}): "
            "give a URL to start from, or try fewer words"
        )
    if suggestion := outside.suggestion(job, "search"):
        job.notice(suggestion)
    return []


class Reader:
    """Reads stored documents for one topic."""

    def __init__(self, store: Store, words: str) -> None:
        self._store = store
        self._lone = lone_characters(words)

    def read(self, document_id: int) -> Reading | None:
        """None if it is no text."""
        url, body, encoding, is_html = load_document(self._store, document_id)
        if encoding is None:
            return None
        language = describe(self._store, document_id).lang
        return read(link_contexts(body, encoding, is_html, url), language, self._lone)
