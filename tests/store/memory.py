"""A corpus in memory, made from a few pages with no server and no file."""

from dataclasses import dataclass, field
from pathlib import Path

from squeal.errors import Cancelled
from squeal.pages.content import read_content
from squeal.store.corpus import Corpus
from squeal.store.database import Store, now
from squeal.store.visits import NOW
from squeal.store.writer import Visit, Writer


@dataclass
class Reader:
    read_time: int = NOW
    is_cancelled: bool = False
    notices: list[str] = field(default_factory=list)

    def on_status(self, text):
        pass

    def check_cancelled(self):
        if self.is_cancelled:
            raise Cancelled

    def notice(self, text):
        self.notices.append(text)


def write(store, pages, redirects=None, gone=()):
    """Store {URL: HTML}, {old URL: the URL of one of those pages}, and URLs that answered 404."""
    contents = {url: read_content(url, html.encode(), "text/html", None) for url, html in pages.items()}
    visits = [Visit(url, url, now(), "ok", 200, content=content) for url, content in contents.items()]
    for old, new in (redirects or {}).items():
        visits.append(Visit(old, new, now(), "ok", 200, content=contents[new], hops=[(old, 301, new)]))
    Writer(store).write(visits + [Visit(url, url, now(), "gone", 404) for url in gone])


def corpus_of(pages, redirects=None, gone=()):
    store = Store(Path(":memory:"))
    write(store, pages, redirects, gone)
    return Corpus(store, Reader())
