import gzip

import pytest

from squeal.formats import sitemaps
from squeal.formats.sitemaps import Sitemap

A, B = "http://a.test/caf%C3%A9", "http://a.test/b?x=1&copy=2&y=3"
URLSET = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>HTTP://A.test:80/café#top</loc><lastmod> 2024-05 </lastmod></url>
<url><loc>http://a.test/b?x=1&amp;copy=2&amp;y=3</loc></url>
</urlset>"""
IMAGES = "<url><image:loc>/i</image:loc><image><loc>/j</loc></image><xhtml:link href='/k'/>"


def read(body):
    return sitemaps.read_sitemap(body.encode() if isinstance(body, str) else body, "http://a.test/map.xml")


FORMS = {
    "plain": URLSET,
    "blank line": "\n" + URLSET,
    "BOM": "\ufeff\r\n" + URLSET,
    "warning first": "<b>Warning</b>: slow\n" + URLSET,
    "gzip": gzip.compress(URLSET.encode()),
    "UTF-16": URLSET.encode("utf-16"),
    "UTF-16 without BOM": URLSET.encode("utf-16-be"),
    "Latin-1": URLSET.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "prefix": URLSET.replace("<url", "<s:url").replace("<l", "<s:l").replace("</", "</s:"),
    "CDATA": URLSET.replace("&amp;", "&").replace("<loc>", "<loc><![CDATA[").replace("</loc>", "]]></loc>"),
    "padded": URLSET.replace("<loc>", "<loc>\n  ").replace("</loc>", "\n</loc>"),
    "bare ampersand": URLSET.replace("&amp;", "&"),
    "numeric references": URLSET.replace("&amp;", "&#38;").replace("é", "&#xE9;"),
    "images": URLSET.replace("<url>", IMAGES),
    "comment": URLSET.replace("<url>", "<!-- <url><loc>/old</loc></url> --><url>"),
    "unclosed entries": URLSET.replace("</url>", ""),
    "relative": URLSET.replace("http://a.test/b", "/b"),
    "no scheme": URLSET.replace("http://a.test/b", "a.test/b"),
    "twice": URLSET * 2,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pages(form):
    assert read(FORMS[form]) == Sitemap([(A, "2024-05"), (B, None)], [], None)


def test_index():
    index = "<sitemapindex><sitemap><loc>http://a.test/1.xml.gz</loc></sitemap></sitemapindex>"
    assert read(index) == Sitemap([], ["http://a.test/1.xml.gz"], None)


def test_text():
    assert read(f"\ufeff{A}\r\n\r\n# note\r\n  {B} ") == Sitemap([(A, None), (B, None)], [], None)


def test_feeds():
    rss = f"<rss><channel><link>/</link><item><link>{A}</link><pubDate>May</pubDate></item></channel></rss>"
    atom = f"""<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href='{A}'/>
        <published>April</published><updated>May</updated></entry></feed>"""
    assert read(rss) == read(atom) == Sitemap([(A, "May")], [], None)


@pytest.mark.parametrize(
    "body",
    [
        URLSET[: URLSET.index("copy")],
        URLSET[: URLSET.index("</url>") + 3],
        gzip.compress(f"{A}\n{B}".encode(), compresslevel=0)[:-12],
    ],
)
def test_a_cut_file_keeps_its_whole_urls(body):
    pages, _, problem = read(body)
    assert ([url for url, _ in pages], problem) == ([A], "the file is cut short")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (" \n", "empty"),
        ("<!DOCTYPE html><p>Not found", "HTML page"),
        ("<Error><Code>Denied</Code></Error>", "no urlset"),
        ("Not found", "not a sitemap"),
        (b"\x1f\x8b" + b"junk" * 9, "gzip data is damaged"),
        ("<urlset><url><loc>mailto:x</loc></url><url></url></urlset>", "2 entries have no HTTP URL"),
    ],
)
def test_problems(body, problem):
    sitemap = read(body)
    assert not sitemap.pages
    assert problem in sitemap.problem


def test_an_empty_sitemap_is_no_problem():
    assert read("<urlset/>") == read("<urlset></urlset>") == Sitemap([], [], None)


def test_entities_are_not_expanded():
    body = '<!DOCTYPE urlset [<!ENTITY e "grown">]><urlset><url><loc>/&e;</loc></url></urlset>'
    assert read(body).pages == [("http://a.test/&e;", None)]


def test_unpacking_stops_at_the_limit():
    pages, _, problem = read(gzip.compress(URLSET.encode()) + gzip.compress(b" " * 2**20) * 5000)
    assert len(pages) == 2
    assert "first 50 MB" in problem
