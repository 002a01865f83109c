"""The parts of pages: the same rows and notices on a lake and over archives as in the embedded engine."""

import gzip
from collections import Counter
from contextlib import closing

import pytest

from squeal import cluster
from squeal.apps import RELATIONS
from squeal.cluster import unusable
from squeal.connection import base
from squeal.plugins import Column, page_part
from tests.cluster import ON_SPARK
from tests.cluster.archives import record, response
from tests.server import Reply, redirect

pytestmark = ON_SPARK

ITEMS = "".join(f'<li><a href="/{n}">Kettle {n}</a> <span class="price">€{n}.50</span></li>' for n in range(5))
SHOP = f"""<title>Kettles</title><meta name="author" content="Zoë"><h1>Kettles</h1><p>We sell kettles, and nothing else.
    <script type="application/ld+json">{{"@context": "https://schema.org", "@type": "Product", "name": "K"}}</script>
    <h2>Stock</h2><ul>{ITEMS}</ul><table><tr><th>Size<th>Litres<tr><td>small<td>1<tr><td>large<td>2</table>"""
SHELL = '<div id="root"></div><script src="/app.js"></script><noscript>You need to enable JavaScript.</noscript>'
LATIN = "<title>Café</title><meta charset=windows-1252><h1>Café crème</h1>".encode("cp1252")

WORD = page_part(
    "word",
    "Each word of a page's title.",
    [Column("position", "INTEGER", ""), Column("text", "TEXT", "")],
    lambda document: enumerate((document.title or "").split()),
)
PARTS = [relation for relation in (*RELATIONS, WORD) if relation.page_part]


@pytest.fixture(autouse=True)
def plug_in(monkeypatch):
    monkeypatch.setattr(base, "RELATIONS", [*RELATIONS, WORD])


def every_part():
    """Return one statement for the rows of all the parts, since each statement costs Spark some seconds."""

    def select(relation):
        values = ", ".join(f'"{column.name}"' for column in relation.columns if column.name != "url_id")
        where = " WHERE selector IN ('h1', 'li a')" * bool(relation.page_part.keys)
        return f"SELECT '{relation.name}', json_array({values}) FROM {relation.name}{where}"

    return " UNION ALL ".join(map(select, PARTS))


def answer(connection, sql):
    cursor = connection.execute(sql)
    return Counter(cursor.fetchall()), cursor.notices


def test_over_archives(spark, web, tmp_path):
    old, new = tmp_path / "old.warc", tmp_path / "new.warc"
    old.write_bytes(
        response("http://a.test/", "<h1>Opening soon</h1>", date="2020-01-01T00:00:00Z")
        + response("http://a.test/shop", status="301 Moved", header="Location: /")
        + response("http://a.test/twice", "<h1>First</h1>")
        + response("http://a.test/twice", "<h1>Second</h1>")
        + response("http://a.test/gone", "<h1>Not found</h1>", status="404 Not Found")
        + response("http://a.test/data", "size,litres\nsmäll,1\nlarge,2\n", header="Content-Type: text/csv")
        + record("conversion", "http://a.test/", "text")
    )
    new.write_bytes(response("http://a.test/", SHOP))
    (tmp_path / "both.warc").write_bytes(new.read_bytes() + old.read_bytes())
    web.import_archive(tmp_path / "both.warc")
    with closing(cluster.connect(warc=[new, old], db=tmp_path / "own.db")) as archives:
        rows, notices = answer(archives, every_part())
        assert rows == answer(web, every_part())[0]
        assert {name for name, _ in rows} == {relation.name for relation in PARTS}
        assert "1 record skipped: extracted text, as in a WET file" in notices
        bound = """SELECT l.anchor, p.text, h.text, r.to_url FROM redirect r JOIN link l ON l.source_url = r.url
            JOIN page p ON p.url = r.url JOIN header h ON h.url = p.final_url WHERE r.url = 'a.test/shop'"""
        assert answer(archives, bound)[0] == answer(web, bound)[0] != Counter()


def test_a_damaged_archive_and_json_that_sorts_as_text_are_reported(spark, tmp_path):
    whole = response("http://a.test/", SHOP)
    (tmp_path / "cut.warc.gz").write_bytes(gzip.compress(whole) + gzip.compress(whole)[:200])
    with closing(
        cluster.connect(warc=tmp_path / "cut.warc.gz", db=tmp_path / "own.db", allow_partial=True)
    ) as archives:
        cursor = archives.execute("SELECT data ->> 'name' FROM entity ORDER BY 1")
        assert cursor.fetchall() == [("K",)]
    assert "cut.warc.gz: damaged" in str(cursor.partial) and "9 sorts after 10" in str(cursor.notices)


def test_on_a_lake(server, web, lake, monkeypatch):
    server.pages |= {
        "http://a.test/": SHOP,
        "http://a.test/0": redirect("/"),
        "http://a.test/1": SHELL,
        "http://a.test/2": Reply(LATIN, headers={"Content-Type": "text/html"}),
        "http://a.test/3": Reply(b"\x89PNG\0", headers={"Content-Type": "image/png"}),
    }
    bound = """SELECT r.position, e.url, e.text FROM record r LEFT JOIN element e ON e.url = r.link_url
        AND e.selector = 'h1' WHERE r.url = 'a.test'"""
    (rows, notices), (expected, embedded) = answer(lake, bound), answer(web, bound)
    assert rows == expected and (3, "http://a.test/2", "Café crème") in rows
    no_body = "http://a.test/3: a lake keeps only bodies that are text, not this image/png; the store reads more"
    assert set(notices) - set(embedded) == {f"the lake at {lake.settings.lake} is new", no_body}
    assert [notice.partition(": ")[0] for notice in set(embedded) - set(notices)] == ["http://a.test/3"]

    unbound = "MSELECT url, count(*) FROM record GROUP BY url"
    rows, notices = answer(lake, unbound)
    expected, embedded = answer(web, unbound)
    assert (rows, set(notices)) == (expected, {*embedded, no_body}) and embedded

    monkeypatch.setattr(unusable, "_MOST_COLLECTED", 0)
    assert "1 page (such as http://a.test/1): empty until JavaScript" in "".join(answer(lake, unbound)[1])
