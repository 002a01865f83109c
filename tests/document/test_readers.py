import sqlite3

import pytest

from squeal.document import Document, html, read_response
from squeal.document.robots import nofollow_sql, says_nofollow
from tests.document import URL, stored

PAGE = b"""<title>Tea</title><nav><a href=/>Home</a></nav><main><h1 id=t>Tea</h1><p style=display:none>unseen
<table><tr><td>1<table><td>2</table></table><ul><li><a href=x>x</a><img src=i></ul><script>1</script></main>"""
TEMPLATE = b"<template><a id=inert href=y>y</a><meta name=a content=b></template>"

ATTRIBUTES = ("title", "lang", "links", "facts", "contents", "text", "main_text", "markdown")
METHODS = ("lines", "hidden_text", "link_contexts", "fragment_names", "cells", "metadata", "headings", "lists")
PARTS = [
    *(lambda document, name=name: getattr(document, name) for name in ATTRIBUTES),
    *(lambda document, name=name: getattr(document, name)() for name in (*METHODS, "tags", "attributes")),
    lambda document: document.select("a"),
    lambda document: document.link_occurrences(for_repair=True),
]


@pytest.mark.parametrize("body", [PAGE, PAGE + TEMPLATE])
def test_no_part_changes_the_shared_tree(body):
    shared = stored(body)
    before = shared.tree.html
    for part in PARTS:
        assert part(shared) == part(stored(body))
        assert shared.tree.html == before


def test_all_parts_share_one_parse_and_one_with_source_locations(monkeypatch):
    parses, parse = [], html.parse_html
    monkeypatch.setattr(html, "parse_html", lambda *a, **k: parses.append(k) or parse(*a, **k))
    document = stored(PAGE)
    for part in PARTS:
        part(document)
    assert parses == [{}, {"source_locations": True}]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [(PAGE, "text/html"), (PAGE, None), (PAGE, "text/plain"), (b"\x89PNG", "text/html"), (b"PK\x03\x04", "text/html")],
)
def test_a_stored_body_gets_the_reader_that_its_response_got(body, content_type):
    first = read_response(URL, body, content_type)
    again = stored(body, first.facts.encoding, first.facts.is_html)
    assert (type(again), again.facts, again.text) == (type(first), first.facts, first.text)


def test_a_type_without_a_reader_has_no_parts():
    image = read_response(URL, b"\x89PNG", "image/png")
    assert type(image) is Document
    assert not image.has_text
    assert [value for part in PARTS if (value := part(image))] == [image.facts, ("", 0, [])]


@pytest.mark.parametrize(
    ("rel", "nofollow", "or_sponsored"),
    [
        (None, False, False),
        ("", False, False),
        ("nofollow", True, True),
        ("ugc,NoFollow;me", True, True),
        ("x-nofollow nofollowing", False, False),
        ("sponsored", False, True),
    ],
)
def test_python_and_sql_agree_on_nofollow(rel, nofollow, or_sponsored):
    sql = f"SELECT {nofollow_sql('rel')}, {nofollow_sql('rel', or_sponsored=True)} FROM (SELECT ? AS rel)"
    assert says_nofollow(rel) is nofollow
    assert sqlite3.connect(":memory:").execute(sql, (rel,)).fetchone() == (nofollow, or_sponsored)
