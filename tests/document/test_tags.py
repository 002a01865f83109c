import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from squeal.document import elements, limits
from squeal.document.decoding import decode, parse_html
from squeal.document.visible import one_line
from tests.document import stored


def slices(markup, encoding="UTF-8"):
    body = markup.encode(encoding)
    contents = decode(body, encoding)
    return [contents[start:end] for _, start, end in stored(body, encoding).tags() if start is not None]


def attributes(markup):
    body = markup.encode()
    names = [name for name, _, _ in stored(body).tags()]
    return [(names[index], name, value) for index, name, value in stored(body).attributes()]


def test_implied_elements_have_no_offsets():
    assert stored(b"<table><tr></table>").tags() == [
        ("html", None, None),
        ("head", None, None),
        ("body", None, None),
        ("table", 0, 19),
        ("tbody", None, None),
        ("tr", 7, 11),
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<P>one<br>two</P >three", ["<P>one<br>two</P >", "<br>"]),
        ("<p>one<p>two", ["<p>one", "<p>two"]),
        ("<p>one</i>two<hr>", ["<p>one</i>two", "<hr>"]),
        ("<b><i>one</b>two", ["<b><i>one</b>", "<i>one"]),
        ("<h1>one</h2>two", ["<h1>one"]),
        ("<head><title>T</title>words", ["<head><title>T</title>", "<title>T</title>"]),
        ("<head></head><meta>", ["<head></head><meta>", "<meta>"]),
        ("x<noscript><p>one<p>two</p></noscript>", ["<noscript><p>one<p>two</p></noscript>", "<p>one", "<p>two</p>"]),
        ("<p>cut <a href='x", ["<p>cut <a href='x"]),
        ("<p>cut <!-- off", ["<p>cut <!-- off"]),
        ("<p>a<script>'<p>'", ["<p>a<script>'<p>'", "<script>'<p>'"]),
        ("<svg><g/>text</svg>", ["<svg><g/>text</svg>", "<g/>"]),
        ("<template><p>inert</template>", ["<template><p>inert</template>"]),
        (
            "<ul><li>Tea<div></li><li>Milk (<2 l)</li></ul>",
            ["<ul><li>Tea<div></li><li>Milk (<2 l)</li></ul>", "<li>Tea<div></li>", "<div>", "<li>Milk (<2 l)</li>"],
        ),
    ],
)
def test_offsets_slice_to_the_element(markup, expected):
    assert slices(markup) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16LE"])
def test_offsets_count_characters(newline, encoding):
    first, second = f"<p{newline}id=é>😀{newline}", f"<p>{newline}</p>"
    assert slices(f"\ufeff{newline * 2}{first}{second}{newline}", encoding) == [first, second]


def test_attributes_are_raw():
    rows = attributes('<a href="\n  /x?a=1&copy=2 " CLASS=" b  c" title=&lt; download> The\n <b>pot</b></a><br id=n>')
    assert [row for row in rows if row[0] in ("a", "br")] == [
        ("a", "href", "\n  /x?a=1&copy=2 "),
        ("a", "class", " b  c"),
        ("a", "title", "<"),
        ("a", "download", ""),
        ("a", "anchor", "The pot"),
        ("br", "id", "n"),
    ]


def test_a_script_is_only_its_own_text():
    rows = attributes("<title>T</title><div>one<script>go()</script><p>two")
    anchors = {tag: value for tag, _, value in rows}
    assert (anchors["title"], anchors["script"], anchors["html"]) == ("T", "go()", "one two")


def test_deep_nesting_cuts_only_the_longest_anchors(monkeypatch):
    monkeypatch.setattr(elements, "MAX_ANCHOR_CHARACTERS", 100_000)
    heading = "long " * 150 + "heading"
    rows = attributes("<div>" * 100 + "word " * 5000 + f"<h1>{heading}</h1>")
    assert 90_000 < sum(len(value) for _, _, value in rows) <= 100_000
    assert rows[-1] == ("h1", "anchor", heading)


def test_a_reopened_element_cannot_repeat_its_attributes_for_ever(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 10_500)
    rows = attributes(f"<p><b title={'t' * 1000}>" + "<p>x" * 30)
    assert [name for _, name, _ in rows].count("title") == 10


def test_tag_soup_gives_a_browsers_tree():
    names = ["p", "b", "a", "ul", "li", "table", "tr", "td", "h1", "pre", "div", "script", "noscript"]
    pieces = [f"<{slash}{name}>" for name in names for slash in ("", "/")] + ["x", " y\r\n", "<!--", "-->", "<"]
    generator = random.Random(1)
    for _ in range(500):
        markup = "".join(generator.choices(pieces, k=15))
        body = markup.encode()
        rows = stored(body).tags()
        assert [name for name, _, _ in rows] == [node.tag for node in LexborHTMLParser(markup).css("*")]
        assert all(markup[start:end].startswith(f"<{name}") for name, start, end in rows if end)
        anchors = [value for _, name, value in stored(body).attributes() if name == "anchor"]
        assert anchors == list(map(one_line, parse_html(body, "UTF-8").iter_elements()))
