"""Turn the selected pages into Markdown whose links lead to one another.

There are three passes, with one page in memory at a time. The first finds the fragments that links use. The second
converts each page, with a mark at those places, into a temporary file. Only then is it known which pages and places
exist, so the third rewrites the links.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import IO, NamedTuple
from urllib.parse import unquote

from squeal import urls
from squeal.apps.export.selection import Selection, Source
from squeal.document import Document
from squeal.document.article.places import MARK, marked_markdown
from squeal.formats.escaping import printable
from squeal.formats.markup.markdown import plain_words, read_markdown
from squeal.formats.markup.slugs import github_slug, hyphenated, numbered
from squeal.formats.times import iso_time
from squeal.wording import counted, some_of

_LONGEST_ID = 80
_DOLLAR = "\ue000"  # a private character, which no URL has
_MARKUP = re.compile(r"[\\`*_\[\]<~$]|&(?=#?\w+;)|#$")
_TOP = ("", "top")  # browsers take these for the start of any page


class Chapter(NamedTuple):
    """An exported page, without its text."""

    url: str
    title: str  # as Markdown
    fields: dict[str, str | None]  # its front matter
    ids: dict[int, str]  # of its marks; no other heading has the same slug
    places: dict[str, int]  # the mark that each fragment leads to
    above: Collection[str]  # the fragments that lead to somewhere before the article
    outside: Collection[str]  # and those whose place is only in the page on the Web
    start: int  # in the temporary file
    size: int


Address = Callable[[Chapter, Chapter, str | None], str]


class Chapters:
    """The converted pages, which wait in `spool`."""

    def __init__(self, selection: Selection, spool: IO[bytes]) -> None:
        self._selection, self._spool = selection, spool
        self._corpus = selection.context.corpus
        self._placeless: defaultdict[str, set[str]] = defaultdict(set)  # links, by what became of them
        fragments = self._linked_fragments()
        self.by_url = {
            source.url: self._convert(source, document, fragments[urls.page_key(source.url)])
            for source, document in selection.articles()
        }
        self._by_key = {urls.page_key(url): chapter for url, chapter in reversed(self.by_url.items())}

    def find(self, url: str) -> Chapter | None:
        """Return the chapter that a URL leads to, through redirects and other spellings."""
        url = self._landing(url)
        return self.by_url.get(self._selection.same_as.get(url, url)) or self._by_key.get(urls.page_key(url))

    def texts(self, address: Address, anchor: Callable[[Chapter, str], str]) -> Iterator[tuple[Chapter, str]]:
        """Yield each chapter with its Markdown.

        `address(source, target, id)` gives what a link is to say, and `anchor(chapter, id)` the id to write.
        """
        job = self._selection.context.job
        for number, chapter in enumerate(self.by_url.values(), 1):
            job.check_cancelled()
            job.on_status(f"writing {number:,} of {counted(len(self.by_url), 'page')}")
            self._spool.seek(chapter.start)
            markdown = _relinked(self._spool.read(chapter.size).decode(), partial(self._relink, address, chapter))
            yield chapter, _anchored(markdown, {mark: anchor(chapter, name) for mark, name in chapter.ids.items()})
        for outcome, references in self._placeless.items():
            job.notice(f"links to {counted(len(references), 'place')} ({some_of(sorted(references), 3)}) {outcome}")

    def _relink(self, address: Address, source: Chapter, reference: str) -> str | None:
        """Return what a link is to say, or None if it stays as it is."""
        url, fragment = _split(reference)
        if not urls.is_http(url) or not (target := self.find(url)):
            return None
        if fragment in target.places:
            return address(source, target, target.ids[target.places[fragment]])
        if fragment in target.outside:
            self._placeless["lead to the Web, since the article lacks that part of the page"].add(reference)
            return None
        if fragment not in target.above and fragment.lower() not in _TOP:
            self._placeless["lead to the top of the page, which has no such place"].add(reference)
        return address(source, target, None)

    def _landing(self, url: str) -> str:
        row = self._corpus.find(url)
        return url if row is None else self._corpus.pages[row].url

    def _linked_fragments(self) -> defaultdict[str, set[str]]:
        """Return the fragments of all links, by the key of the page that they lead to."""
        fragments = defaultdict(set)
        for _, document in self._selection.documents("finding the links of"):
            for url, fragment in (_split(f"{link[0]}#{link[2]}") for link in document.links if link[2]):
                if fragment and urls.is_http(url):
                    fragments[urls.page_key(self._landing(url))].add(fragment)
        return fragments

    def _convert(self, source: Source, document: Document, fragments: set[str]) -> Chapter:
        article = document.article
        markdown, places, above, outside = marked_markdown(document, fragments)
        title = _escaped(article.title or source.url)
        headings = [heading.text for heading in read_markdown(markdown).headings]
        has_title = (article.title or "") in map(_words, headings) or MARK.sub("", markdown).lstrip().startswith("#")
        if article.title and not has_title:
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
        return Chapter(source.url, title, fields, _ids(places, headings), places, above, outside, start, size)


def _split(reference: str) -> tuple[str, str]:
    """Return a link's page and fragment. A route is part of the page, and a text directive names no place."""
    url, _, fragment = reference.partition("#")
    return (reference, "") if urls.is_route(fragment) else (url, fragment.partition(":~:")[0])


def _ids(places: Mapping[str, int], headings: list[str]) -> dict[int, str]:
    """Name each mark after a fragment that leads to it. The ids that viewers give to other headings are avoided."""
    fragments = {mark: unquote(fragment) for fragment, mark in sorted(places.items(), reverse=True)}
    names = {mark: hyphenated(fragment)[:_LONGEST_ID] or "place" for mark, fragment in fragments.items()}
    unique = list(numbered([*(github_slug(_words(heading)) for heading in headings), *names.values()]))
    ids = dict(zip(names, unique[len(headings) :], strict=True))
    for heading, slug in zip(headings, unique, strict=False):
        if (mark := MARK.match(heading)) and names.get(int(mark[1])) == slug:
            ids[int(mark[1])] = slug
    return ids


def _escaped(text: str) -> str:
    """Return text for a heading or for the words of a link, where a URL must not become a link of its own."""
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def _words(heading: str) -> str:
    return plain_words(MARK.sub("", heading))


def _relinked(markdown: str, relink: Callable[[str], str | None]) -> str:
    """Give links the addresses that `relink` has for them. Images and code stay as they are."""
    pieces: list[str] = []
    copied = 0
    # What stands between two dollar signs would be skipped as a formula, but a real formula is written without links.
    for link in read_markdown(markdown.replace("$", _DOLLAR)).links:
        if not link.spelling or link.kind == "image":
            continue
        start, end, syntax = link.spelling
        reference = link.reference.replace(_DOLLAR, "$")
        is_autolink = syntax == "bare" and markdown[start - 1 : start] + markdown[end : end + 1] == "<>"
        if (syntax == "markdown" or is_autolink) and (address := relink(reference)):
            if is_autolink:
                start, end, address = start - 1, end + 1, f"[{_escaped(reference)}]({address})"
            pieces += markdown[copied:start], address
            copied = end
    return "".join(pieces) + markdown[copied:]


def _anchored(markdown: str, ids: Mapping[int, str]) -> str:
    """Put an anchor in place of each mark. A table's cell that spans rows repeats its mark, and one is enough."""
    unwritten = dict(ids)

    def anchor(mark: re.Match[str]) -> str:
        name = unwritten.pop(int(mark[1]), None)
        return f'<a id="{name}"></a>' if name else ""

    return MARK.sub(anchor, markdown)
