import pytest

from squeal import ProgrammingError
from squeal.document.fragments import parse_fragment

CARD = '<li class="card new"><h3><a href="/a">Arc <b>lamp</b></a></h3><a name="x">Tall</a><a href="/b">More</a></li>'
PAGE = (
    '<!-- hi --><!DOCTYPE html><html lang="sv"><title>Lamps</title><body class="shop"><p>One<template><p>No</template>'
)


@pytest.mark.parametrize(
    ("call", "html", "expected"),
    [
        ("css(?, 'h3')", CARD, "Arc lamp"),
        ("css(?, 'a', 'href')", CARD, "/a"),
        ("css(?, '.card', 'class')", CARD, "card new"),
        ("css(?, ':scope > a')", CARD, "Tall"),
        ("css(?, '.price')", CARD, None),
        ("css(?, 'h3', 'title')", CARD, None),
        ("css(?, 'a')", None, None),
        ("css(?, 'a')", "", None),
        ("css(?, 'tr > td:nth-child(2)')", "<tr><td>a<td>b</tr>", "b"),
        ("css(?, 'td', 'id')", "<td id=x>a</td>", "x"),
        ("css(?, 'dt + dd')", "<dt>a</dt><dd>b</dd>", "b"),
        ("css(?, 'html', 'lang')", PAGE, "sv"),
        ("css(?, 'head > title')", PAGE, "Lamps"),
        ("css_all(?, 'body.shop p')", PAGE, '["One"]'),
        ("css_all(?, 'a')", CARD, '["Arc lamp","Tall","More"]'),
        ("css_all(?, 'a', 'href')", CARD, '["/a","/b"]'),
        ("css_all(?, 'img')", CARD, "[]"),
        ("xpath(?, '//h3')", CARD, "Arc lamp"),
        ("xpath(?, '//li/a/@href')", CARD, "/b"),
        ("xpath(?, 'td[2]/text()')", "<tr><td>a<td>b</tr>", "b"),
        ("xpath(?, 'count(//a)')", CARD, 3),
        ("xpath(?, 'number(//h3)')", CARD, None),
        ("xpath(?, '//img')", CARD, None),
        ("xpath(?, '/html/@lang')", PAGE, "sv"),
    ],
)
def test_values_are_taken_from_a_piece_of_html(web, call, html, expected):
    assert web.execute(f"SELECT {call}", [html]).fetchall() == [(expected,)]


def test_several_calls_on_a_row_parse_it_once(web, server):
    server.pages["http://a.test/"] = "<table><tr><td>a<td>1<tr><td>b<td>2</table>"
    parse_fragment.cache_clear()
    rows = web.execute(
        "SELECT css(html, 'td'), number(xpath(html, 'td[2]')) FROM element WHERE url = 'a.test' AND selector = 'tr'"
    )
    assert rows.fetchall() == [("a", 1), ("b", 2)]
    assert parse_fragment.cache_info().misses == 2


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("css('<p>', 'p >')", "'p >' is not a CSS selector"),
        ("css_all('', 'a::text')", "'a::text' is not a CSS selector"),
        ("xpath('<p>', '//p[')", r"'//p\[' is not an XPath expression"),
        ("xpath('<p>', 'nope()')", "unknown function 'nope'"),
        ("number('1', ';')", "not ';'"),
    ],
)
def test_a_bad_argument_is_named(web, call, named):
    with pytest.raises(ProgrammingError, match=named):
        web.execute(f"SELECT {call}")


NUMBERS = {
    "$1,234.50": 1234.5, "1.234,50 €": 1234.5, "(12)": -12, "−3": -3, "12%": 12, "4,5": 4.5, ".5": 0.5,
    "1,250": 1250, "1.250": 1.25, "0,125": 0.125, "1.234.567": 1234567, "1\u202f234,5": 1234.5,
    "12,34,567": 1234567, "CHF 1’234.50": 1234.5, "-$5": -5, "$-5": -5, "($1,200)": -1200, "+7": 7, "12,- €": 12,
    "Rs.500": 500, "Price: £4.50": 4.5, "In stock (22 available)": 22, "Lamp - 5": 5, "12 km²": 12, "5 m": 5,
    "1.5e3": 1500.0, "１２３円": 123, "٣٫٥": 3.5, "EUR12": 12, "12 kg": 12, "3 items.": 3, "60 km/h": 60,
}  # fmt: skip
UNSURE = [
    *("", "-", "free", "3 to 5", "3–5", "2024-03-15", "12:30", "1.2.3", "1,23,4", "1.234 €", "1.2M", "3k", "5 million"),
    *(
        "A4",
        "COVID-19",
        "<5",
        "10^4",
        "10⁴",
        "1½",
        "1/2",
        "2 for $5",
        "12 34",
        "1e999",
        "5-",
        "100+",
    ),
]


def test_number_reads_what_pages_write(web):
    read = {text: web.execute("SELECT number(?)", [text]).fetchone()[0] for text in [*NUMBERS, *UNSURE]}
    assert read == NUMBERS | dict.fromkeys(UNSURE)


def test_number_takes_a_decimal_mark_and_keeps_numbers(web):
    sql = "SELECT number('1.234 €', ','), number('4,5', '.'), number(1.234, ','), typeof(number('12')), number(NULL)"
    assert web.execute(sql).fetchall() == [(1234, None, 1.234, "integer", None)]


def test_xpath_all_gives_every_node(web):
    html = "<p><b>Tags:</b>tide pools<a href=/1>ebb</a><a href=/2>flow</a></p>"
    sql = "SELECT xpath_all(?1, '//a'), xpath_all(?1, '//a/@href'), xpath_all(?1, '//p/text()'), xpath_all(?1, '//i')"
    assert web.execute(sql, [html]).fetchone() == ('["ebb","flow"]', '["/1","/2"]', '["tide pools"]', "[]")
    with pytest.raises(ProgrammingError, match="not a set of nodes"):
        web.execute("SELECT xpath_all(?, 'count(//a)')", [html])


def test_expect_says_when_a_value_is_missing(web, caplog):
    sql = "SELECT expect(0, 'stock', 'a'), expect('', 'price', 'a'), expect('[]', 'price', 'b')"
    assert web.execute(sql).fetchone() == (0, None, None)
    assert caplog.messages == ["2 pages (a, b): nothing matched the field 'price'"]


def test_a_stored_version_of_a_page_can_be_searched(web, server):
    server.pages["http://a.test/"] = "<!doctype html><title>Lamp</title><p class=price>$4.50"
    web.execute("SELECT title FROM page WHERE url = 'a.test'")
    assert web.execute("SELECT number(css(contents, '.price')) FROM page_version").fetchall() == [(4.5,)]
