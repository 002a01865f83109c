"""Turn the selected pages into Markdown whose links lead to one another.

There are three passes, with one page in memory at a time. The first finds the fragments that links use. The second
converts each page, with a mark at those places, into a temporary file. Only then is it known which pages and places
exist, so the third rewrites the links.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple

from squeal import urls
from squeal.apps.export.articles import Articles, documents
from squeal.apps.export.linking import anchor_ids, anchored, escaped, heading_words, relinked, split_reference
from squeal.apps.export.selection import Selection, Source
from squeal.document import Document
from squeal.document.article.places import MARK, marked_markdown
from squeal.formats.markup.markdown import read_markdown
from squeal.formats.times import iso_time
from squeal.relations.relation import Context
from squeal.wording import counted, some_of

_TOP = ("", "top")  # browsers take these for the start of any page


class ExportedPage(NamedTuple):
    """An exported page, without its text."""

    url: str
    title: str  # as Markdown
    fields: dict[str, str | None]  # its front matter
    ids: dict[int, str]  # of its marks; no other heading has the same slug
    places: dict[str, int]  # the mark that each fragment leads to
    fragments_before_article: Collection[str]
    fragments_elsewhere_in_page: Collection[str]
    start: int  # in the temporary file
    size: int


Address = Callable[[ExportedPage, ExportedPage, str | None], str]


class ConvertedPages:
    """The converted pages, which wait in `spool`."""

    def __init__(self, context: Context, selection: Selection, spool: IO[bytes]) -> None:
        self._job, self._corpus, self._spool = context.job, context.corpus, spool
        self._unanchored_links: defaultdict[str, set[str]] = defaultdict(set)  # by where they lead instead
        fragments = self._linked_fragments(documents(context, selection, "finding the links of"))
        articles = Articles(context, selection)
        self.by_url = {
            source.url: self._convert(source, document, fragments[urls.page_key(source.url)])
            for source, document in articles
        }
        articles.require_complete()
        self._first_spellings = articles.first_spellings
        self._by_key = {urls.page_key(url): page for url, page in reversed(self.by_url.items())}

    def landing(self, url: str) -> str:
        """Return the URL of the page that the store has found this one to redirect to, or to repeat."""
        row = self._corpus.row_of.get(url)
        url = url if row is None else self._corpus.pages[row].url
        return self._first_spellings.get(url, url)

    def find(self, url: str) -> ExportedPage | None:
        """Return the page that a URL leads to, through redirects and other spellings."""
        url = self._stored_url(url)
        return self.by_url.get(self.landing(url)) or self._by_key.get(urls.page_key(url))

    def texts(self, address: Address, anchor: Callable[[ExportedPage, str], str]) -> Iterator[tuple[ExportedPage, str]]:
        """Yield each page with its Markdown.

        `address(source, target, id)` gives what a link is to say, and `anchor(page, id)` the id to write.
        """
        job = self._job
        for number, page in enumerate(self.by_url.values(), 1):
            job.check_cancelled()
            job.on_status(f"writing {number:,} of {counted(len(self.by_url), 'page')}")
            self._spool.seek(page.start)
            markdown = relinked(self._spool.read(page.size).decode(), partial(self._relink, address, page))
            yield page, anchored(markdown, {mark: anchor(page, name) for mark, name in page.ids.items()})
        for outcome, references in self._unanchored_links.items():
            job.notice(f"links to {counted(len(references), 'place')} ({some_of(sorted(references), 3)}) {outcome}")

    def _relink(self, address: Address, source: ExportedPage, reference: str) -> str | None:
        """Return what a link is to say, or None if it stays as it is."""
        url, fragment = split_reference(reference)
        if not urls.is_http(url) or not (target := self.find(url)):
            return None
        if fragment in target.places:
            return address(source, target, target.ids[target.places[fragment]])
        if fragment in target.fragments_elsewhere_in_page:
            self._unanchored_links["lead to the Web, since the article lacks that part of the page"].add(reference)
            return None
        if fragment not in target.fragments_before_article and fragment.lower() not in _TOP:
            self._unanchored_links["lead to the top of the page, which has no such place"].add(reference)
        return address(source, target, None)

    def _stored_url(self, url: str) -> str:
        row = self._corpus.find(url)
        return url if row is None else self._corpus.pages[row].url

    def _linked_fragments(self, pages: Iterable[tuple[Source, Document]]) -> defaultdict[str, set[str]]:
        """Return the fragments of all links, by the key of the page that they lead to."""
        fragments = defaultdict(set)
        for _, document in pages:
            for url, fragment in (split_reference(f"{link[0]}#{link[2]}") for link in document.links if link[2]):
                if fragment and urls.is_http(url):
                    fragments[urls.page_key(self._stored_url(url))].add(fragment)
        return fragments

    def _convert(self, source: Source, document: Document, fragments: set[str]) -> ExportedPage:
        article = document.article
        markdown, places, before, elsewhere = marked_markdown(document, fragments)
        title = escaped(article.title or source.url)
        headings = [heading.text for heading in read_markdown(markdown).headings]
        opens_with_heading = MARK.sub("", markdown).lstrip().startswith("#")
        if article.title and article.title not in map(heading_words, headings) and not opens_with_heading:
            markdown, headings = f"# {title}\n\n{markdown}", [title, *headings]
        fields = {
            "url": source.url,
            "title": article.title,
            "author": article.author,
            "published": article.published,
            "fetched": iso_time(source.fetched_at // 1_000_000 * 1_000_000),
            "lang": document.lang,
            "image": article.image,
        }
        start = self._spool.tell()
        size = self._spool.write(markdown.encode())
        ids = anchor_ids(places, headings)
        return ExportedPage(source.url, title, fields, ids, places, before, elsewhere, start, size)
