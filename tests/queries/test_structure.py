"""The relations that read a page's structure."""

import gzip

import pytest

import squeal
from tests.server import Reply

HTML = """<title>Tea</title><meta name="Description" content="About tea">\r
<H1>Drinks</H1><h2>Hot</h2><ul><li><a HREF="\n  /green " class="x">Green  tea</a></ul>
<table><tr><td rowspan=2>North<td>3<tr><td>4<tfoot><tr><td>Sum<td>7</table>"""


@pytest.fixture
def rows(server, web):
    server.pages["http://a.test/"] = HTML
    return lambda sql, *parameters: web.execute(sql, parameters).fetchall()


def test_tags_point_into_the_contents(rows):
    sql = """SELECT substr(contents, startOffset + 1, endOffset - startOffset) FROM tag JOIN page USING (url_id)
        WHERE tag.url = 'a.test' AND name = 'h1' AND name IN ('H1')"""
    assert rows(sql) == [("<H1>Drinks</H1>",)]


def test_attributes_by_tag_by_url_or_both(rows):
    expected = [("href", "\n  /green "), ("class", "x"), ("anchor", "Green tea")]
    sql = """SELECT a.name, v.vcvalue FROM tag t, att a, valstring v
        WHERE t.url = 'a.test' AND t.name = 'a' AND a.tag_id = t.tag_id AND v.value_id = a.value_id"""
    assert sorted(rows(sql)) == sorted(expected)
    ((tag_id,),) = rows("SELECT tag_id FROM att WHERE url = 'a.test' AND name = 'HREF'")
    assert rows("SELECT name, value FROM att WHERE tag_id = ?", tag_id) == expected
    assert rows("SELECT count(*) FROM att WHERE (tag_id = ? OR url = 'a.test') AND name = 'href'", tag_id) == [(1,)]


def test_headers_and_lists_agree_with_links(rows):
    assert rows("SELECT ord, struct, level, text FROM header WHERE url = 'a.test'") == [
        (1, "1.0.0.0.0.0", 1, "Drinks"),
        (2, "1.1.0.0.0.0", 2, "Hot"),
    ]
    sql = """SELECT h.text, s.ord FROM link JOIN header h ON h.url = source_url AND h.struct = hstruct
        JOIN list s ON s.url = source_url AND s.struct = lstruct WHERE source_url = 'a.test'"""
    assert rows(sql) == [("Hot", 1)]


def test_elements_cells_and_metadata(rows, server):
    sql = "SELECT selector, text, attrs ->> 'class' FROM element WHERE url = 'a.test' AND selector IN ('li a', 'h2')"
    assert sorted(rows(sql)) == [("h2", "Hot", None), ("li a", "Green tea", "x")]
    sql = "SELECT group_concat(text, ' ' ORDER BY col_no) FROM cell WHERE url = 'a.test' GROUP BY row_no"
    assert rows(sql) == [("North 3",), ("North 4",), ("Sum 7",)]
    assert rows("SELECT source, key, value FROM metadata WHERE url = 'a.test'") == [
        ("meta", "description", "About tea")
    ]
    assert server.requested == ["http://a.test/"]


def test_a_bad_selector_is_refused_before_any_fetch(rows, server):
    with pytest.raises(squeal.ProgrammingError, match="selector"):
        rows("SELECT * FROM element WHERE url = 'a.test' AND selector = 'a[['")
    assert server.log == []


def test_unbound_they_read_the_stored_pages(rows):
    assert rows("SELECT text FROM header") == []
    rows("FETCH page(url = 'a.test')")
    assert rows("SELECT text FROM header") == [("Drinks",), ("Hot",)]
    assert rows("SELECT count(*) FROM (SELECT 'a.test' AS u) FULL JOIN header ON url = u") == [(2,)]


def test_parse_splits_a_url(rows):
    sql = "SELECT component, value, depth FROM parse WHERE url_value_id = value_id('https://A.test/x/y/?q=1#top')"
    assert rows(sql) == [
        ("scheme", "https", 0),
        ("host", "a.test", 0),
        ("port", "443", 0),
        ("path", "", 1),
        ("path", "y", 2),
        ("path", "x", 3),
        ("query", "q=1", 1),
        ("ref", "top", 0),
    ]


def test_insert_into_parse_makes_a_url(rows):
    rows("""LET known = url_id('a.test:81/x/'); LET old = url_id('a.test:81/x/y.html?q'); LET new = value_id();
        INSERT INTO parse SELECT new, component, value, depth FROM parse WHERE url_value_id = old AND depth <> 1;
        INSERT INTO parse (url_value_id, component, value, depth) VALUES (new, 'path', '', 1)""")
    assert rows("SELECT url_id = known, url FROM urls WHERE value_id = new") == [(1, "http://a.test:81/x/")]
    assert rows("SELECT vcvalue, value(new) FROM valstring WHERE value_id = new") == [("http://a.test:81/x/",) * 2]
    assert rows("SELECT count(*) FROM urls WHERE url_id = known") == [(1,)]
    assert rows("SELECT count(*) FROM parse WHERE url_value_id = new") == [(5,)]
    with pytest.raises(squeal.IntegrityError, match="fresh value_id"):
        rows("INSERT INTO parse VALUES (old, 'host', 'b.test', 0)")


def test_sitemaps_through_robots_txt_and_an_index(rows, server, connect):
    server.pages.update(
        {
            "http://a.test/robots.txt": "Sitemap: http://a.test/index.xml",
            "http://a.test/index.xml": """<sitemapindex><sitemap><loc>http://a.test/index.xml</loc></sitemap>
                <sitemap><loc>http://a.test/1.xml.gz</loc></sitemap></sitemapindex>""",
            "http://a.test/1.xml.gz": Reply(
                gzip.compress(b"<urlset><url><loc>http://a.test/</loc><lastmod>2026-01-02</lastmod></url></urlset>")
            ),
            "http://b.test/sitemap.xml": "<urlset><url><loc>http://b.test/1</loc></url></urlset>",
        }
    )
    sql = "SELECT site, url, lastmod FROM sitemap WHERE site IN ('a.test/any/page', 'b.test', 'c.test') ORDER BY 1"
    expected = [("http://a.test/any/page", "http://a.test/", "2026-01-02"), ("http://b.test/", "http://b.test/1", None)]
    assert rows(sql) == expected
    assert connect(offline=True).execute(sql).fetchall() == expected
    assert rows("SELECT count(*) FROM page") == [(0,)]


@pytest.mark.parametrize("path", ["robots.txt", "sitemap.xml"])
def test_a_sitemap_that_cannot_be_read_is_not_an_empty_one(path, rows, server):
    server.pages[f"http://a.test/{path}"] = Reply(status=429, headers={"Retry-After": 3600})
    with pytest.raises(squeal.PartialAnswer, match="429"):
        rows("SELECT url FROM sitemap WHERE site = 'a.test'")
