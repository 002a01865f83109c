"""Write pages as one Markdown file, with a table of contents."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from squeal.apps.export.conversion import ConvertedPages, ExportedPage


def contents_and_pages(pages: ConvertedPages) -> Iterator[str]:
    """Yield the Markdown that follows the file's front matter, piece by piece."""
    numbers = {url: number for number, url in enumerate(pages.by_url, 1)}

    def anchor(page: ExportedPage, place: str | None = None) -> str:
        # No heading's slug has a dot, so none can take one of these.
        return f"page.{numbers[page.url]}" + (f".{place}" if place else "")

    yield "\n# Contents\n\n"
    for page in pages.by_url.values():
        yield f"- [{page.title}](#{anchor(page)})\n"
    for page, markdown in pages.texts(lambda _, target, place: f"#{quote(anchor(target, place))}", anchor):
        yield f'\n---\n\n<a id="{anchor(page)}"></a>Source: <{page.url}>\n\n{markdown}\n'
