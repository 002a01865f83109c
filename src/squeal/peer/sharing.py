"""Which pages are shared. Every result, backlink, snippet and profile is made from these alone."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote

from squeal import urls
from squeal.errors import ProgrammingError, did_you_mean
from squeal.helpers.peering.discretion import has_credentials
from squeal.helpers.peering.group import Group
from squeal.helpers.peering.messages import MAX_URL
from squeal.settings import Settings
from squeal.store import peers
from squeal.store.database import Store
from squeal.store.derived import GoodPage, good_pages
from squeal.store.visits import NOW

# A bookmark, and wherever it has ever redirected to.
_BOOKMARKED = """
SELECT url, flags FROM squeal_bookmark UNION
SELECT landing.text, b.flags FROM squeal_bookmark b CROSS JOIN squeal_string s ON s.text = b.url
CROSS JOIN squeal_visit v ON v.url_id = s.id AND v.final_url_id <> v.url_id
CROSS JOIN squeal_string landing ON landing.id = v.final_url_id"""


@dataclass(frozen=True)
class Choice:
    """What the owner chose. The default is nothing."""

    sites: tuple[str, ...] = ()  # normalised URLs, as `urls.is_under` reads them
    topics: tuple[str, ...] = ()  # of topical crawls
    crawls: bool = False  # all that was crawled or imported
    bookmarks: bool = False
    idle_crawls: bool = False
    withheld: tuple[str, ...] = ()  # normalised URLs too


@contextmanager
def share_of(store: Store, settings: Settings, choice: Choice) -> Iterator[Share]:
    """One transaction, or a page could arrive between reading what is withheld and reading what there is."""
    with store.translating_errors(), store.db:
        yield Share(store, settings, choice)


def shared_pages(store: Store, settings: Settings, choice: Choice) -> list[GoodPage]:
    with share_of(store, settings, choice) as share:
        noindex = {document_id for (document_id,) in store.rows("SELECT id FROM squeal_document WHERE noindex")}
        return [page for page in good_pages(store, NOW) if page.document_id not in noindex and share.admits(page)]


def doubts(store: Store, choice: Choice, shared: Sequence[GoodPage]) -> list[str]:
    """The parts of a choice that have no effect, as a slip in one would otherwise go unseen."""
    stored = good_pages(store, NOW) if choice.withheld else []
    topics = {topic for (topic,) in store.rows("SELECT DISTINCT topic FROM squeal_relevance")}
    return [
        *(
            f"nothing under {root} is shared so far; check the spelling, and name a private host or a bookmark in full"
            for root in choice.sites
            if not any(urls.is_under(page.url, root) for page in shared)
        ),
        *(
            f"no stored page is under {root}, so nothing is withheld by it"
            for root in choice.withheld
            if not any(_withholds(root, page.url) for page in stored)
        ),
        *["no crawled page is shared so far; one on a private host needs --share HOST"]
        * (choice.crawls and not shared),
        *(f"no crawl has the topic “{t}”{did_you_mean(t, topics)}" for t in choice.topics if t not in topics),
    ]


def _withholds(root: str, url: str) -> bool:
    """Wider than sharing, so that a slip keeps too much back: any subdomain or port, and any spelling of the path."""
    domain = (urls.host(root) or "").removeprefix("www.")
    if not f".{urls.host(url)}".endswith(f".{domain}"):
        return False
    folder, path = (unquote(one.split("/", 3)[3]).casefold().rstrip("/") for one in (root, url))
    return not folder or (path.startswith(folder) and path[len(folder) :][:1] in "/?&;.")


class Share:
    """The choice, applied to the store as it is at one moment."""

    def __init__(self, store: Store, settings: Settings, choice: Choice) -> None:
        if settings.as_of:
            raise ProgrammingError("a peer shares the store as it is now, so as-of cannot be set")
        self._store, self._choice = store, choice
        self.discretion = Group(store, settings).discretion([urls.host(site) or "" for site in choice.sites])
        self._private_bookmarks: set[str] = set()
        self._bookmarks: set[str] = set()
        for url, flags in store.rows(_BOOKMARKED):
            (self._private_bookmarks if '"private"' in flags else self._bookmarks).add(urls.loose(url))
        self._idle = peers.idle_pages(store)
        sql = "SELECT url_id FROM squeal_relevance WHERE topic IN (SELECT value FROM json_each(?))"
        self._on_topic = {url_id for (url_id,) in store.rows(sql, (json.dumps(choice.topics),))}

    def admits(self, page: GoodPage) -> bool:
        """For a current, good page that does not say noindex."""
        choice, url = self._choice, page.url
        if has_credentials(url) or len(url) > MAX_URL or any(_withholds(root, url) for root in choice.withheld):
            return False
        roots = [root for root in choice.sites if urls.is_under(url, root)]
        # Naming a domain lets out none of its private subdomains, and naming a folder nothing else on its host.
        if self.discretion.is_private(url) and urls.host(url) not in map(urls.host, roots):
            return False
        key = urls.loose(url)
        if key in self._private_bookmarks or key in self._bookmarks:
            return key in map(urls.loose, roots) or (choice.bookmarks and key not in self._private_bookmarks)
        if page.url_id in self._idle and (self._idle[page.url_id] or not choice.idle_crawls):
            return choice.idle_crawls  # one in doubt must be chosen both as the idle crawl's and as the owner's
        return bool(roots) or page.url_id in self._on_topic or (choice.crawls and self._was_crawled(page))

    def _was_crawled(self, page: GoodPage) -> bool:
        """One that was only looked up may be a row of the user's own table."""
        return bool(self._store.value("SELECT 1 FROM squeal_followed WHERE url_id = ?", (page.url_id,)))
