"""How statements use documents: one parse for all relations, and a reader for each media type."""

from functools import cached_property

import pytest

from squeal.document import Document, html, readers
from squeal.document.base import link_row
from squeal.store import bodies
from tests.server import Reply

PAGES = 20
HTML = "<title>{}</title><meta name=a content=b><h1>Tea</h1><ul><li>green</ul><table><tr><td>3</table>"
EVERY_PART = """SELECT count(DISTINCT p.url), min(p.text), min(p.markdown) FROM wanted w JOIN page p USING (url)
    JOIN cell c USING (url) JOIN metadata m USING (url) JOIN header h USING (url) JOIN list l USING (url)
    JOIN tag t USING (url) JOIN att a ON a.tag_id = t.tag_id
    JOIN element one ON one.url = w.url AND one.selector = 'h1'
    JOIN element two ON two.url = w.url AND two.selector = 'li'
    WHERE p.text LIKE '%green%'"""


@pytest.fixture
def parsed(server, web, monkeypatch):
    """The bodies that are parsed after the pages of the table `wanted` have been stored."""
    urls = [f"http://a.test/{number:02}" for number in range(PAGES)]
    server.pages.update({url: HTML.format(url) for url in urls})
    web.execute("CREATE TABLE wanted (url)")
    web.executemany("INSERT INTO wanted VALUES (?)", zip(urls))
    web.execute("SELECT status FROM wanted JOIN page USING (url)").fetchall()
    found, parse = [], html.parse_html
    monkeypatch.setattr(html, "parse_html", lambda body, *a, **k: found.append(body) or parse(body, *a, **k))
    return found


def test_a_statement_parses_each_page_once(web, parsed):
    assert web.execute(EVERY_PART).fetchall()[0][:2] == (PAGES, "Tea\ngreen\n3")
    assert len(set(parsed)) == PAGES and len(parsed) == 2 * PAGES  # the text, which comes first, uses up its tree


def test_the_columns_of_a_row_share_a_parse_without_any_room(web, parsed, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_SHARED_BYTES", 0)
    assert len(web.execute("SELECT text, markdown FROM page WHERE markdown LIKE '%tea%'").fetchall()) == PAGES
    assert len(parsed) == PAGES


def test_only_the_pages_that_do_not_fit_in_memory_are_parsed_again(web, parsed, monkeypatch):
    size = bodies._size_when_parsed(HTML.format("http://a.test/00").encode())
    monkeypatch.setattr(bodies, "MAX_SHARED_BYTES", 15 * size)
    assert len(web.execute("SELECT * FROM cell, metadata").fetchall()) == PAGES * PAGES
    assert len(parsed) == PAGES + 5


def test_nothing_is_kept_after_the_statement(web, parsed):
    for _ in range(2):
        web.execute("SELECT * FROM cell, metadata").fetchall()
    assert len(parsed) == 2 * PAGES


class FakeBook(Document):
    """A binary type with a title, a text and a link, a line for each."""

    @cached_property
    def title(self):
        return self.body.decode().splitlines()[1]

    @cached_property
    def text(self):
        return self.body.decode().splitlines()[2]

    @cached_property
    def links(self):
        return [link_row(url, "next") for url in self.body.decode().splitlines()[3:]]


@pytest.fixture
def papers(server, monkeypatch):
    monkeypatch.setitem(readers.READERS, "application/x-book", f"{__name__}:FakeBook")
    server.pages["http://a.test/"] = "<a href=one>first</a> <a href=other>second</a>"
    server.pages["http://a.test/other"] = "<p>Tides follow the moon"
    for name, body in (
        ("one", "Otters\nsea otters crack urchins\nhttp://a.test/two"),
        ("two", "More\nsea otters crack clams"),
    ):
        server.pages[f"http://a.test/{name}"] = Reply(f"\0\n{body}", headers={"Content-Type": "application/x-book"})


def test_a_new_reader_gives_pages_and_links(web, papers):
    row = web.execute("SELECT title, text, markdown, contents FROM page WHERE url = 'a.test/one'").fetchone()
    assert row == ("Otters", "sea otters crack urchins", "sea otters crack urchins", None)
    assert web.execute("SELECT dest_url FROM link WHERE source_url = 'a.test/one'").fetchall() == [
        ("http://a.test/two",)
    ]
    assert web.execute("SELECT * FROM cell WHERE url = 'a.test/one'").fetchall() == []


def test_a_new_reader_serves_crawling_search_and_similarity(web, papers):
    web.crawl("http://a.test/")
    assert web.execute("SELECT url FROM rcontains WHERE value = 'clams'").fetchall() == [("http://a.test/two",)]
    assert web.execute("SELECT content_similarity('a.test/one', 'a.test/two')").fetchone()[0] > 0
