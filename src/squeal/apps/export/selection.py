"""Choose the pages of an export for reading, and say which of them cannot be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from squeal import urls
from squeal.apps.export.query import QueryListener
from squeal.document import Document
from squeal.errors import ProgrammingError
from squeal.pages.masking import Mask
from squeal.relations import unusable
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.exports import fetch_times
from squeal.store.visits import Page
from squeal.wording import counted


class Source(NamedTuple):
    """A page that works, at its own address."""

    url: str
    page: Page
    fetched_at: int


@dataclass
class Selection:
    context: Context
    digest: str  # of the site or the query, whose text may hold a password
    sources: list[Source] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)  # those of `left_out` that their site says are no more
    is_partial: bool = False  # the query may have missed some pages
    same_as: dict[str, str] = field(default_factory=dict)  # for a second spelling of a page, the first

    def documents(self, doing: str) -> Iterator[tuple[Source, Document]]:
        """Yield each page's document, one at a time, and show the progress."""
        job = self.context.job
        for number, source in enumerate(self.sources, 1):
            job.check_cancelled()
            job.on_status(f"{doing} {number:,} of {counted(len(self.sources), 'page')}")
            if document := self.context.document(source.page):
                yield source, document

    def articles(self) -> Iterator[tuple[Source, Document]]:
        """Yield the pages that have text. Of spellings such as `/` and `/index.html`, one is enough if they agree."""
        job, first_with = self.context.job, dict[tuple[str, bytes], str]()
        for source, document in self.documents("reading"):
            document.warn = partial(job.report_page, source.url)
            if not (document.has("text") and (text := document.article.text)):
                self._report_textless(source, document)
                continue
            if self._shows_secret(source, document):
                self.leave_out(source.url, "it repeats a secret of yours in a form that could not be masked")
                continue
            first = first_with.setdefault((urls.page_key(source.url), sha256(text.encode()).digest()), source.url)
            if first == source.url:
                yield source, document
            else:
                self.same_as[source.url] = first
        if self.left_out:
            job.notice(f"{counted(len(self.left_out), 'page')} left out")
        job.require_complete("nothing was written (allow-partial would write the rest)")

    def add(self, pages: Sequence[Page]) -> None:
        job, store = self.context.job, self.context.store
        unusable.report_failures(job, pages)
        self.left_out.update(page.url for page in pages if page.document_id is None)
        self.gone.update(page.url for page in pages if page.verdict == "gone")
        working = {visits.landing_of(store, page): page for page in pages if page.document_id is not None}
        working.update((url, page) for url, page in self.context.corpus.outcomes(working).items() if page.document_id)
        unusable.report_shells(job, store, list(working.values()))
        times = fetch_times(store, [page.visit_id for page in working.values()])
        self.sources += (Source(url, page, times[page.visit_id]) for url, page in working.items())

    def leave_out(self, url: str, cause: str) -> None:
        self.left_out.add(url)
        self.context.job.report_page(url, cause)

    def _shows_secret(self, source: Source, document: Document) -> bool:
        """Tell whether a page's words hold a secret. Masking works on bytes, so it misses those in a PDF."""
        try:
            secrets = self.context.job.credentials.of_page([source.url], is_rendered=False).secrets()
        except ProgrammingError:  # a variable is not set, which reading stored pages does not need
            return False
        if not secrets:
            return False
        words = "\n".join(filter(None, document.article.extracted()))
        return Mask(secrets).text(words) != words

    def _report_textless(self, source: Source, document: Document) -> None:
        if document.has("text"):
            self.leave_out(source.url, document.problem or "it has no text")
        else:
            self.left_out.add(source.url)
            unusable.report_types(self.context.job, self.context.store, [source.page], ["text"], "text")


def select_stored(context: Context, site: str | None) -> Selection:
    """Select the stored pages of a site, or all of them, in the order of their URLs."""
    root = site_root(site)
    selection, pages = Selection(context, _digest(f"site {root}")), []
    for page in sorted(visits.all_pages(context.store, context.job.read_time), key=lambda page: page.url):
        if not root or urls.is_under(page.url, root):
            if root and page.document_id and not urls.is_under(page.addresses[-1], root):
                selection.leave_out(page.url, f"it redirects to {urls.authority(page.addresses[-1])}, outside {root}")
            else:
                pages.append(page)
    selection.add(pages)
    if not pages and not selection.left_out and not context.report_empty_store():
        context.job.notice(f"no page of {urls.without_password(site or '')} is stored; crawl it first")
    return selection


def select_answer(context: Context, query: QueryListener) -> Selection:
    """Select the pages that a query listed, in its order, and fetch those that need it."""
    wanted, context = query.urls, query.continued_in(context)
    selection = Selection(context, _digest(f"query {query.text}"), is_partial=bool(query.partial_reasons))
    by_url = {page.url: page for page in context.fetch(wanted)}
    for url in wanted:
        if url not in by_url:
            selection.leave_out(url, "it is not stored, and MSELECT fetches nothing")
    selection.add([by_url[url] for url in wanted if url in by_url])
    if not wanted:
        context.job.notice("the query gave no URL")
    return selection


def site_root(site: str | None) -> str | None:
    """Return the URL under which the pages of the `site` option are."""
    root = None if site is None else urls.normalize_http(site)
    if site is not None and not root:
        raise ProgrammingError(f"site: expected a host such as example.org, not {urls.without_password(site)!r}")
    return root


def _digest(text: str) -> str:
    return sha256(" ".join(text.split()).encode()).hexdigest()[:6]
