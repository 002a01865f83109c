import json

import pytest

from squeal import PartialAnswer
from tests.server import Reply, redirect

SITE = "http://blog.test/"
FEED = f"{SITE}feed.xml"
ENTRY = (f"{SITE}posts/1", "Café & crème", "Ann Lee", "2024-03-01 08:30:00.000", "One two three")

RSS = """<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Blog</title>
<item><title>Café &amp; crème</title><link>/posts/1#top</link><dc:creator>Ann Lee</dc:creator>
<pubDate>Fri, 01 Mar 2024 10:30:00 +0200</pubDate>
<description><![CDATA[<p>One <b>two</b></p><script>x()</script><p>three]]></description></item></channel></rss>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Blog</title></channel>
<item><title>Caf&eacute; &amp; crème</title><link>HTTP://BLOG.test:80/posts/1</link><dc:creator>Ann Lee</dc:creator>
<dc:date>2024-03-01T03:30:00-05:00</dc:date><description>One two three</description></item></rdf:RDF>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/posts/"><author><name>Ann Lee</name></author>
<entry><title type="html">&lt;i>Café&lt;/i> &amp;amp; crème</title><link rel="edit" href="edit"/><link href="1"/>
<id>tag:1</id><updated>2024-03-01T08:30:00Z</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One two</p><p>three</p></div></content>
</entry></feed>"""
ITEM = {
    "id": 1,
    "url": "posts/1",
    "title": "Café & crème",
    "authors": [{"name": "Ann Lee"}],
    "date_published": "2024-03-01T09:30:00+01:00",
    "content_html": "<p>One two<p>three",
}
JSON = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [ITEM]}, ensure_ascii=False)


def typed(body, content_type="application/xml"):
    return Reply(body, headers={"Content-Type": content_type})


def rss(items):
    return typed(f'<rss version="2.0"><channel>{items}</channel></rss>')


def ask(web, url=FEED, columns="url, title, author, published, summary"):
    cursor = web.execute(f"SELECT {columns} FROM feed_entry WHERE feed_url = ?", (url,))
    return cursor.fetchall(), " ".join(cursor.notices)


@pytest.mark.parametrize("content_type", ["application/xml", "text/html", "text/plain", "application/octet-stream"])
@pytest.mark.parametrize("body", [RSS, RDF, ATOM, JSON], ids=["rss", "rdf", "atom", "json"])
def test_every_format_under_every_type(server, web, body, content_type):
    server.pages[FEED] = typed(f"\ufeff\n {body}".encode(), content_type)
    assert ask(web) == ([ENTRY], "")


@pytest.mark.parametrize("content_type", ["text/xml", "text/html", "text/xml; charset=utf-8"])
@pytest.mark.parametrize("encoding", ["koi8-r", "shift_jis", "utf-16"])
def test_a_feed_declares_its_encoding(server, web, encoding, content_type):
    body = f'\n<?xml version="1.0" encoding="{encoding}"?>' + rss("<item><title>Да</title></item>").body
    server.pages[FEED] = typed(body.encode(encoding), content_type)
    assert ask(web, columns="title") == ([("Да",)], "")


def test_warnings_before_a_feed_are_passed_over(server, web):
    server.pages[FEED] = f'<br /><b>Warning</b>: no such key<br />\n<?xml version="1.0"?>{RSS}'
    assert ask(web)[0] == [ENTRY]


def test_an_entry_without_a_link(server, web):
    server.pages[FEED] = rss(
        f"""<item><guid>{SITE}a</guid></item><item><title>B</title><guid>1234</guid></item>
        <item><enclosure url="c.mp3"/></item><item><title>D</title><link>javascript:x()</link></item>"""
    )
    assert ask(web, columns="url")[0] == [(f"{SITE}a",), (None,), (f"{SITE}c.mp3",), (None,)]


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel=alternate type="application/rss+xml" href=/comments/feed/>'
        '<link rel=alternate type="application/json" href=/wp-json/pages/2>'
        '<link rel=Alternate type="application/atom+xml" href=feed.xml>',
        '<link rel=alternate type="application/rss+xml" title="Comments on: A" href=/a><a href=feed.xml>Follow</a>',
        "<a href=http://other.test/rss>RSS</a> <a href=/about-rss.html>RSS</a> <a href=/feed.xml><img src=i.png></a>",
    ],
)
def test_a_page_names_its_feed(server, web, markup):
    server.pages |= {SITE: markup, FEED: typed(RSS)}
    assert ask(web, SITE, "*") == ([(SITE, *ENTRY)], "")
    assert server.requested == [SITE, FEED]


def test_pages_share_a_feed_and_its_entries_join(server, web):
    for name in "ab":
        server.pages[SITE + name] = '<link rel=alternate type="application/rss+xml" href=/old>'
    server.pages |= {f"{SITE}old": redirect(FEED), FEED: typed(RSS), ENTRY[0]: "<title>Post</title>"}
    sql = f"SELECT feed_url, p.title FROM feed_entry JOIN page p USING (url) WHERE feed_url IN ('{SITE}a', '{SITE}b')"
    assert sorted(web.execute(sql)) == [(f"{SITE}a", "Post"), (f"{SITE}b", "Post")]
    assert server.requested.count(FEED) == 1


def test_unbound_it_reads_the_stored_feeds(server, web):
    server.pages |= {SITE: "<a href=feed.xml>RSS</a>", FEED: typed(RSS)}
    ask(web, SITE)
    assert web.execute("SELECT * FROM feed_entry").fetchall() == [(FEED, *ENTRY)]


@pytest.mark.parametrize(
    ("reply", "titles", "words"),
    [
        ("<p>Hello", [], "names no feed"),
        (typed(b"\x89PNG", "image/png"), [], "not a feed"),
        ('<div id="root"></div><script src="app.js"></script>', [], "JavaScript"),
        (Reply(status=404), [], "404"),
        ("<a href=/rss>RSS</a>", [], "/rss: HTTP 404"),
        (rss(""), [], "no entries"),
        (typed("<rss><channel><item><title>A</title></item><item><tit"), ["A"], "damaged"),
        (rss("<item><title>A & B &#xD800;\x01</title></item>"), ["A & B"], "damaged"),
        (typed(JSON[:-2] + ', {"title": "Cu'), [ENTRY[1]], "damaged"),
        (typed('{"version": "https://jsonfeed.org/version/1", "items": 3}'), [], "damaged"),
    ],
)
def test_trouble_is_told(server, connect, reply, titles, words):
    server.pages[FEED] = reply
    rows, notices = ask(connect(), columns="title")
    assert rows == [(title,) for title in titles]
    assert words in notices
    with pytest.raises(PartialAnswer):
        ask(connect(require_ok=True))


def test_entities_are_not_expanded_and_nothing_is_opened(server, web, tmp_path):
    (tmp_path / "own.xml").write_text(RSS)
    dtd = f"""<!DOCTYPE rss SYSTEM "{server.url}/dtd" [<!ENTITY a "]> ha"><!ENTITY b "&a;&a;">
        <!ENTITY c SYSTEM "file://{tmp_path}/own.xml">]>"""
    server.pages[FEED] = typed(dtd + rss("<item><title>&a; &b; &c;</title></item>").body)
    server.pages[SITE] = typed(f"{tmp_path}/own.xml")
    assert ask(web, columns="title")[0] == [("&a; &b; &c;",)]
    assert ask(web, SITE)[0] == []
    assert server.requested == [FEED, SITE]


def test_a_feed_leads_to_its_older_entries(server, web):
    server.pages[FEED] = typed(ATOM.replace("<author>", '<link rel="next" href="/2"/><author>'))
    server.pages[f"{SITE}2"] = json.dumps(json.loads(JSON) | {"next_url": "3"})
    server.pages[f"{SITE}3"] = typed(RSS)
    cursor = web.execute(f"SELECT page_url FROM pagination WHERE url = '{FEED}'")
    assert (cursor.fetchall(), list(cursor.notices)) == ([(FEED,), (f"{SITE}2",), (f"{SITE}3",)], [])


@pytest.mark.parametrize(
    "written",
    [
        "Fri, 01 Mar 2024 22:30:00 CET",
        "Sat, 2 March 2024 06:30 JST",
        "Fri, 01 Mar 2024 4:30 PM EST",
        "Mar 1, 2024 9:30 p.m.",
        "Fri, 01 Mar 2024 16:30:00 UTC-5",
        "Fri,01 Mar 2024 23:30:00.000 +200",
        "Fri, 01 Mar 24 18:00:00 -0330",
        "Fri, 01 Mar 2024 22:30:00 Europe/Paris",
        "Fri Mar 01 2024 23:30:00 GMT+0200 (Eastern European Time)",
        "Fri Mar  1 22:30:00 CET 2024",
        "Fr, 01 Mär 2024 22:30:00 +0100",
        "2024-03-01 13:30:00 PST",
        "2024-03-01 21:30:00 UTC",
        "2024/03/01 21:30:00",
        "2024-03-01T16:30:00-05:00",
        "1709328600",
    ],
)
def test_a_time_is_read_in_its_zone(server, web, written):
    server.pages[FEED] = rss(f"<item><pubDate>{written}</pubDate></item>")
    server.pages[SITE] = JSON.replace(ITEM["date_published"], written)
    assert ask(web, FEED, "published") == ask(web, SITE, "published") == ([("2024-03-01 21:30:00.000",)], "")


@pytest.mark.parametrize(
    "written", ["2024-02-31T00:00:00Z", "2024-13-45", "03/01/2024 - 10:30", "1 Mar 2024 10:30 IST", "today"]
)
def test_an_unclear_time_is_null_and_is_told(server, web, written):
    server.pages[FEED] = rss(f"<item><title>A</title><pubDate>{written}</pubDate></item>")
    rows, notices = ask(web, columns="published")
    assert rows == [(None,)]
    assert written in notices
    assert ask(web, columns="title") == ([("A",)], "")


def test_a_picture_does_not_speak_for_its_entry(server, web):
    caption = '<media:description type="plain">A gull</media:description>'
    server.pages[FEED] = typed(
        f"""<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>
        <item><title>A</title><media:content>{caption}</media:content><description>Tides</description></item>
        <item><title>B</title><image><title>Logo</title></image><media:group>{caption}</media:group></item>
        </channel></rss>"""
    )
    assert ask(web, columns="title, summary") == ([("A", "Tides"), ("B", "A gull")], "")


@pytest.mark.parametrize(
    ("written", "author"),
    [
        ("ann@blog.example (Ann Lee)", "Ann Lee"),
        ("Ann Lee &lt;ann@blog.example>", "Ann Lee"),
        ("ann@blog.example", "ann@blog.example"),
    ],
)
def test_an_author_with_an_address(server, web, written, author):
    server.pages[FEED] = rss(f"<item><author>{written}</author></item>")
    assert ask(web, columns="author")[0] == [(author,)]


def test_letters_that_are_not_in_the_stated_encoding_are_told(server, web):
    server.pages[FEED] = typed(f'<?xml version="1.0" encoding="utf-8"?>{RSS}'.encode("latin-1"))
    assert "damaged" in ask(web)[1]


@pytest.mark.parametrize(("title", "is_told"), [("Sport", True), ("News (Atom 1.0)", False), ("Comments", False)])
def test_a_choice_among_feeds_is_told(server, web, title, is_told):
    link = '<link rel=alternate type="application/rss+xml" title="{}" href={}>'
    server.pages |= {SITE: link.format("News RSS", FEED) + link.format(title, "/other"), FEED: typed(RSS)}
    rows, notices = ask(web, SITE)
    assert rows == [ENTRY]
    assert (f"the others are {SITE}other" in notices) == is_told
