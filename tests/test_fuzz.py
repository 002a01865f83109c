"""Damaged input gives a result or one of Squeal's own errors, never a crash. FUZZ_CASES=20000 searches longer."""

import gzip
import json
import os
import random
import re
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import squeal
from squeal.formats.archives.records import Record
from squeal.formats.archives.salvage import salvage_archive
from squeal.formats.archives.wat import read_wat
from squeal.formats.markup.files import scan
from squeal.formats.sitemaps import read_sitemap
from tests.cluster.archives import response, wat

CASES = int(os.environ.get("FUZZ_CASES", 300))
ROOT = Path(__file__).parents[1]
ODD = [
    *"\0\t\n\r \"'`\\%&;,#?()[]{}<>=+-*/.:@$é\u202e\ufeff\U0001f9a6",
    *("null", "true", "[]", "{}", "-1", "1e999", "NaN", "9" * 30, '"\\ud800"', "&#xD800;", "&#99999999999;", "]]>"),
    *("<!--", "http://", "http://[", "x" * 300),
]


def mutants(samples):
    """Pieces are dropped, doubled, swapped, borrowed from another sample, or replaced by odd ones."""
    chance = random.Random(0)
    split = [re.findall(r'"[^"\n]*"|\w+|.' if n % 2 else r"\w+|.", text, re.DOTALL) for n in (0, 1) for text in samples]
    for _ in range(CASES):
        pieces = list(chance.choice(split))
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(pieces) + 1)
            end = start + chance.choice([0, 1, 1, 1, 2, 8, 1000])
            other = chance.choice(split)
            borrowed = other[chance.randrange(len(other)) :][: chance.randint(1, 6)]
            pieces[start:end] = chance.choice([[], pieces[start:end] * 2, borrowed, [chance.choice(ODD)]])
        yield "".join(pieces)


def survives(samples, read):
    """Also checks that the damage is light enough for some inputs to be read."""
    accepted = 0
    for text in mutants(samples):
        try:
            read(text)
            accepted += 1
        except squeal.Error as error:
            assert not isinstance(error, squeal.InternalError), text
        except Exception as error:
            error.add_note(f"input: {text!r}")
            raise
    assert accepted > CASES // 50


def test_the_language(connect):
    manual = (ROOT / "docs/queries.md").read_text()
    programs = [path.read_text() for path in (ROOT / "examples").iterdir()]
    programs += re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    web = connect(offline=True, allow_partial=True, confined=True)

    def run(program):
        endless = threading.Timer(1, web.cancel)
        endless.start()
        try:
            web.execute(program)
        finally:
            endless.cancel()

    survives([re.sub(r"(?m)^\s*(--|//).*\n", "", program) for program in programs], run)


def test_bookmarks(web, tmp_path):
    item = {"name": "A", "type": "url", "url": "http://a.test/", "date_added": "13244473600000000"}
    leaf = {
        "title": "A",
        "typeCode": 1,
        "type": "text/x-moz-place",
        "uri": "http://a.test/",
        "tags": "x",
        "dateAdded": 1,
    }
    samples = [
        """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3 ADD_DATE="1600000000">F</H3><DL><p>
        <DT><A HREF="http://a.test/?a=1&b=2#c" ADD_DATE="1600000000" TAGS="x,y" PRIVATE="1">A &amp; B</A>
        <DD>Note</DL></DL>""",
        json.dumps({"roots": {"other": {"name": "F", "type": "folder", "children": [item, item]}}, "version": 1}),
        json.dumps({"guid": "root________", "typeCode": 2, "type": "text/x-moz-place-container", "children": [leaf]}),
        json.dumps([{"href": "http://a.test/", "description": "A", "time": "2020-09-13T12:26:40Z", "tags": "x y"}]),
        '<xbel><folder><title>F</title><bookmark href="http://a.test/" added="2020-09-13"/></folder></xbel>',
        'title,url,time_added,tags,status\nA,http://a.test/,1600000000,x|y,unread\n"B, C",http://b.test/,,,archive\n',
    ]

    def round_trip(text):
        (tmp_path / "in").write_text(text)
        web.import_bookmarks(tmp_path / "in", replace=True)
        for ending in ("html", "json", "xbel"):
            written = web.export_bookmarks(tmp_path / f"out.{ending}").bookmarks
            assert web.import_bookmarks(tmp_path / f"out.{ending}", owner="copy", replace=True).imported == written

    survives(samples, round_trip)


def test_sitemaps():
    samples = [
        '<?xml version="1.0"?><urlset xmlns="x"><url><loc>http://a.test/?a&amp;b</loc><lastmod>2020</lastmod></url></urlset>',
        "<sitemapindex><sitemap><loc><![CDATA[/more.xml]]></loc></sitemap></sitemapindex>",
        '<feed><entry><link rel="alternate" href="/a"/><updated>2020</updated></entry></feed>',
        "http://a.test/1\nhttp://a.test/2\n",
    ]

    def read(text):
        for body in (text.encode(), text.encode("utf-16"), gzip.compress(text.encode())[:-9]):
            repr(read_sitemap(body, "http://a.test/sitemap.xml")).encode()

    survives(samples, read)


def test_tables(web, tmp_path):
    def load(text):
        (tmp_path / "in").write_text(text)
        web.import_table(tmp_path / "in", "t", if_exists="replace")

    survives(
        ['Old URL,n\r\n"http://a.test/,x",1\r\nb.test,"1,234.5"\r\n', "sep=;\na;b\n0,25;1e5\n", "a.test\n# b\n"], load
    )


@pytest.mark.parametrize("format", ["markdown", "rst", "html", None])
def test_files_with_links(format):
    samples = [
        '# Top\n[a](b.md#c "t") ![d][e] <http://f.test> http://g.test/(h).\n\n[e]: <i j.png>\n```\n[k](l)\n```\n',
        "`a <http://b.test>`_ and ``c``\n\n.. _d: e.rst\n.. image:: f.png\n",
        '<base href="/a/"><a href="b?c&amp;d#e" id=f>g</a><img srcset="h.png 1x, i,j.png 2x">',
    ]
    survives(samples, lambda text: scan(text, format, for_repair=True))


def test_archives(web, tmp_path):
    page = response("http://a.test/", "<a href=b>c</a>") + response("http://a.test/x", "", "301 M", "Location: /")
    described = wat("http://a.test/", [{"path": "A@/href", "url": "/b", "text": "c"}], {"Title": "T", "Metas": [{}]})
    path = tmp_path / "in"

    def load(text):
        path.write_bytes(text.encode())
        with suppress(squeal.Error):
            web.import_archive(path)
        for record in salvage_archive(path, 10_000):
            if isinstance(record, Record):
                read_wat(record, 2**62)

    survives([page.decode(), described.decode()], load)
