"""One page, or one section of it, as Markdown."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import unquote

from squeal.errors import DataError
from squeal.relations import unusable
from squeal.relations.relation import Context
from squeal.store.visits import Page


class PageMarkdown(NamedTuple):
    """A page for reading. `url` is where its redirects ended, and has a fragment if this is only that section."""

    url: str
    title: str | None
    markdown: str


def read_page(context: Context, page: Page, typed_url: str, whole_page: bool) -> PageMarkdown:
    """Return the section at the fragment of `typed_url`, or else the article, or if asked the page with its frame."""
    job, url = context.job, page.addresses[-1]
    unusable.report_shells(job, context.store, [page])
    unusable.report_types(job, context.store, [page], ["text"], "text")
    if (document := context.document(page)) is None or not document.has("text"):
        raise DataError(f"cannot read {url}: it is of a type that has no text")
    is_route = "#" in page.url  # which names a page of its own
    if (fragment := typed_url.strip().partition("#")[2]) and not (whole_page or is_route):
        # Browsers too try the fragment as it is written, and then decoded.
        if section := document.article.markdown_at(fragment) or document.article.markdown_at(unquote(fragment)):
            return PageMarkdown(f"{url}#{fragment}", document.title, section)
        job.notice(f"no section of {url} begins at #{fragment}, so this is all of it")
    if not (markdown := document.markdown if whole_page else document.article.markdown):
        document.warn("it has no text")
    return PageMarkdown(url, document.title, markdown or "")
