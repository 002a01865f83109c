"""The entries of a feed, which may be given by a page that names it."""

from __future__ import annotations

from collections.abc import Collection
from operator import attrgetter

from squeal.document import Document
from squeal.document.feeds import Entry, Feed
from squeal.document.problems import Kind
from squeal.planner.signature import Access, Key
from squeal.relations import unusable
from squeal.relations.page_parts import read_pages
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store.visits import all_pages
from squeal.wording import counted

_MAX_LISTED = 5


def _fill(context: Context, request: Request) -> Rows:
    job, pages = context.job, context.fetch(request.values)
    unusable.report_failures(job, pages)
    named_by: dict[str, list[str]] = {}
    choices: dict[str, list[str]] = {}
    without_feed = []
    for page, (feed, feed_urls) in read_pages(context, _feed_or_links, ((page, ()) for page in pages)):
        if feed:
            yield from ((page.url, *entry) for entry in _entries(context, page.url, feed, request.columns))
        elif feed_urls:
            named_by.setdefault(feed_urls[0], []).append(page.url)
            if len(feed_urls) > 1:
                choices[page.url] = feed_urls
        else:
            job.report_page(page.url, "it is not a feed, and names no feed")
            without_feed.append(page)
    unusable.report_shells(job, context.store, without_feed)
    if choices:
        job.notice(_of_several_feeds(choices))

    feeds = context.fetch(list(named_by))
    unusable.report_failures(job, feeds)
    for page, feed in read_pages(context, attrgetter("feed"), ((page, ()) for page in feeds)):
        if feed:
            entries = _entries(context, page.url, feed, request.columns)
            yield from ((url, *entry) for url in named_by[page.url] for entry in entries)
        else:
            job.report_page(page.url, "a page names it as its feed, but it is not a feed")


def _feed_or_links(document: Document) -> tuple[Feed | None, list[str]]:
    return document.feed, [] if document.feed else document.feed_urls


def _stored(context: Context, columns: Collection[str]) -> Rows:
    pages = all_pages(context.store, context.job.read_time, with_document=True)
    has_feeds = False
    for page, feed in read_pages(context, attrgetter("feed"), ((page, ()) for page in pages)):
        if feed:
            has_feeds = True
            yield from ((page.url, *entry) for entry in _entries(context, page.url, feed, columns))
    if pages and not has_feeds:
        context.job.notice("the store holds no feeds; give a feed_url to fetch one")


def _of_several_feeds(choices: dict[str, list[str]]) -> str:
    url, (first, *others) = min(choices.items())
    listed = ", ".join(others[:_MAX_LISTED]) + (", ..." if len(others) > _MAX_LISTED else "")
    likewise = f" (and likewise for {counted(len(choices) - 1, 'other page')})" if len(choices) > 1 else ""
    return f"{url} names several feeds, and only {first} was read{likewise}; the others are {listed}"


def _entries(context: Context, url: str, feed: Feed, columns: Collection[str]) -> list[Entry]:
    if feed.is_damaged:
        outcome = "entries may be missing or incomplete" if feed.entries else "no entry could be read"
        context.job.report_page(url, f"the feed is damaged, so {outcome}")
    elif not feed.entries:
        context.job.report_page(url, "the feed is empty: it has no entries", Kind.EMPTY)
    if feed.unread_time and "published" in columns:
        cause = f"published is null where a time is unclear, such as {feed.unread_time[:60]!r}"
        context.job.report_page(url, cause, Kind.MINOR)
    return feed.entries


FEED_ENTRY = Relation(
    "feed_entry",
    "The entries of an RSS, Atom or JSON feed.",
    [
        Column("feed_url", "URL", "a feed, or a page that names one"),
        Column("url", "URL", "the entry's page"),
        Column("title", "TEXT", "as plain text"),
        Column("author", "TEXT", "the entry's authors, or else the feed's"),
        Column("published", "TEXT", "when it was published, or else updated (UTC)"),
        Column("summary", "TEXT", "its summary, or else its content, as plain text"),
    ],
    accesses=[Access((Key("feed_url"),))],
    fill=_fill,
    stored=_stored,
    parses_pages=True,
    part="feed",
    explains_failures=True,
)
