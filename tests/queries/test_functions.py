import pytest


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("host('HTTP://WWW.A.test:8080/x')", "www.a.test"),
        ("host('mailto:x@a.test')", None),
        ("host(NULL)", None),
        ("site('www.alpha.ac.jp')", "alpha.ac.jp"),
        ("site('one.github.io')", "one.github.io"),
        ("site('www.org')", "www.org"),
        ("directory('a.test/x/y.html?q=/')", "http://a.test/x/"),
        ("dirparent('a.test/x/y/')", "http://a.test/x/"),
        ("dirparent('a.test/')", None),
        ("url(url_id('localhost:8000/x#y'))", "http://localhost:8000/x"),
        ("url_id('A.test') = url_id(value_id('http://a.test/'))", 1),
        ("host(url_id('a.test/x'))", "a.test"),
        ("value(value_id('some text'))", "some text"),
        ("value_id() <> value_id()", 1),
        ("strcat('a', 1, 'b')", "a1b"),
        ("strcat('a', NULL)", None),
        ("'crab' REGEXP '^c.a'", 1),
        ("NULL REGEXP 'a'", None),
    ],
)
def test_function(expression, value, web):
    assert web.execute(f"SELECT {expression}").fetchall() == [(value,)]


def test_ids_join_the_1998_way_and_last(server, connect):
    long = "x" * 300
    server.pages["http://a.test/"] = f'<a href="b">short</a><a href="c">{long}</a>'
    sql = """SELECT d.vcvalue, a.vcvalue, a.textvalue FROM valstring a, valstring d, urls u, link l
        WHERE l.source_url_id = url_id('a.test') AND l.dest_url_id = u.url_id AND u.value_id = d.value_id
        AND a.value_id = l.anchor_value_id ORDER BY 1"""
    assert connect().execute(sql).fetchall() == [("http://a.test/b", "short", None), ("http://a.test/c", None, long)]
    (number,) = connect().execute("SELECT url_id('a.test/b')").fetchone()
    assert connect().execute("SELECT url FROM page WHERE url_id = ?", [number]).fetchall() == [("http://a.test/b",)]


def test_a_string_that_is_not_stored_yet_does_not_rule_out_the_fetch(server, web):
    server.pages["http://a.test/"] = '<a href="b">wanted</a><a href="c">other</a>'
    sql = """SELECT dest_url FROM valstring v, link WHERE v.vcvalue = 'wanted' AND anchor_value_id = v.value_id
        AND source_url = 'a.test'"""
    assert web.execute(sql).fetchall() == [("http://a.test/b",)]
