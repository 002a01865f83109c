"""Decide which pages are shared. Every result, backlink, snippet and profile is made from these alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote

from squeal import urls
from squeal.errors import ProgrammingError, did_you_mean
from squeal.helpers.peering.group import Group, has_credentials
from squeal.helpers.peering.messages import MAX_URL
from squeal.pages.job import Job
from squeal.pages.policy import Policy
from squeal.settings import Settings
from squeal.store import crawls, peers
from squeal.store.corpus import Corpus
from squeal.store.database import Store
from squeal.store.visits import NOW, GoodPage, good_pages


@dataclass(frozen=True)
class ShareOptions:
    """What the owner chose to share. The default is nothing."""

    sites: tuple[str, ...] = ()  # normalised URLs, as `urls.is_under` reads them
    topics: tuple[str, ...] = ()  # of topical crawls
    crawls: bool = False  # all that was crawled or imported
    bookmarks: bool = False
    idle_crawls: bool = False
    withheld: tuple[str, ...] = ()  # normalised URLs too


@contextmanager
def current_share(store: Store, settings: Settings, options: ShareOptions) -> Iterator[Share]:
    """Read in one transaction, or a page could arrive between reading what is withheld and what there is."""
    with store.translating_errors(), store.db:
        yield Share(store, settings, options)


def shared_pages(store: Store, settings: Settings, options: ShareOptions) -> list[GoodPage]:
    with current_share(store, settings, options) as share:
        pages, withheld = Corpus(store, Job(Policy(settings))).pages, peers.unshareable_documents(store)
        return [page for page in pages if page.document_id not in withheld and share.admits(page.url, page.url_id)]


def ineffective_options(store: Store, options: ShareOptions, shared: Sequence[GoodPage]) -> list[str]:
    """Describe the options that have no effect, since a typing error in one would otherwise go unseen."""
    stored = good_pages(store, NOW) if options.withheld else []
    topics = crawls.topics(store)
    return [
        *(
            f"nothing under {root} is shared so far; check the spelling, and name a private host or a bookmark in full"
            for root in options.sites
            if not any(urls.is_under(page.url, root) for page in shared)
        ),
        *(
            f"no stored page is under {root}, so nothing is withheld by it"
            for root in options.withheld
            if not any(_withholds(root, page.url) for page in stored)
        ),
        *["no crawled page is shared so far; one on a private host needs --share HOST"]
        * (options.crawls and not shared),
        *(f"no crawl has the topic “{t}”{did_you_mean(t, topics)}" for t in options.topics if t not in topics),
        *["no page of a bookmark is shared so far; they must be stored, and not private"]
        * (options.bookmarks and not shared),
        *["the idle crawl has found nothing so far; it runs with --crawl"] * (options.idle_crawls and not shared),
    ]


def _withholds(root: str, url: str) -> bool:
    """Match any subdomain, port and spelling of the path: more widely than sharing does, so a slip is safe."""
    domain = (urls.host(root) or "").removeprefix("www.")
    if not f".{urls.host(url)}".endswith(f".{domain}"):
        return False
    folder, path = (unquote(urls.path(one)[1:]).casefold().rstrip("/") for one in (root, url))
    return not folder or (path.startswith(folder) and path[len(folder) :][:1] in "/?&;.")


class Share:
    """The sharing options, applied to the store as it is at one moment."""

    def __init__(self, store: Store, settings: Settings, options: ShareOptions) -> None:
        if settings.as_of:
            raise ProgrammingError("a peer shares the store as it is now, so as-of cannot be set")
        self._store, self._options = store, options
        self.privacy_rules = Group(store, settings).privacy_rules([urls.host(site) or "" for site in options.sites])
        self._private_bookmarks: set[str] = set()
        self._bookmarks: set[str] = set()
        for url, is_private in peers.bookmarked_urls(store):
            (self._private_bookmarks if is_private else self._bookmarks).add(urls.page_key(url))
        self._idle = peers.idle_pages(store)
        self._on_topic = crawls.scored_url_ids(store, options.topics)

    def admits(self, url: str, url_id: int) -> bool:
        """Tell whether a page is shared, given that it is current and good, and its document `is_shareable`."""
        options = self._options
        if has_credentials(url) or len(url) > MAX_URL or any(_withholds(root, url) for root in options.withheld):
            return False
        roots = [root for root in options.sites if urls.is_under(url, root)]
        # Naming a domain lets out none of its private subdomains, and naming a folder nothing else on its host.
        if self.privacy_rules.is_private(url) and urls.host(url) not in map(urls.host, roots):
            return False
        key = urls.page_key(url)
        if key in self._private_bookmarks or key in self._bookmarks:
            return key in map(urls.page_key, roots) or (options.bookmarks and key not in self._private_bookmarks)
        if url_id in self._idle and (self._idle[url_id] or not options.idle_crawls):
            return options.idle_crawls  # one in doubt must be chosen both as the idle crawl's and as the owner's
        # A page that was only looked up, and not followed, may be a row of the user's own table.
        return bool(roots) or url_id in self._on_topic or (options.crawls and peers.was_followed(self._store, url_id))
